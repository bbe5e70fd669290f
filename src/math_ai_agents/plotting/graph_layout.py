"""Where a graph's vertices, arrows and labels go. Points are complex numbers, in inches."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import ceil, sqrt

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from math_ai_agents.models.arrays import Floats

type Points = NDArray[np.complex128]
type Links = tuple[tuple[int, int], ...]

_ALONG = np.linspace(0, 1, 41)
_BENDS = (0, 0.14, -0.14, 0.28, -0.28, 0.45, -0.45, 0.65)
_LABEL_PLACES = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.12)
_SIDES = np.array([1j, -1j, -1, 1])
_TALLEST = 9.0


@lru_cache(maxsize=8)  # a slider changes the labels, but seldom the links
def arrange(count: int, links: Links, slot: complex, width: float) -> tuple[Points, float]:
    """A centre for each vertex, each with a `slot` of its own, and the height that they need.

    Kamada and Kawai's springs are used as they are if they leave room, and else moved to the
    nearest slots of a grid. A long path does better as a snake, so that is tried too.
    """
    graph = nx.Graph(link for link in links if link[0] != link[1])
    graph.add_nodes_from(range(count))
    springs = _springs(graph)
    across = max(np.ptp(springs.real), 1e-9)
    roomy = max(1.0, len(links) / count / 2.5)  # many arrows need space for their labels
    scale = min((width - slot.real) / across, 1.5 * roomy * slot.real)
    tall = max(slot.imag * 1.1 * (sqrt(count) - 1), 0.6 * scale * np.ptp(springs.imag))
    tall = min(tall, _TALLEST) if np.ptp(springs.imag) > 0.2 else 0.0
    points = _stretch(springs.real, scale * across) + 1j * _stretch(springs.imag, tall)
    gaps = clearance(points[:, None], points, slot * 0.85) + np.eye(count)
    if gaps.min() < 1:
        columns = max(1, int(width / slot.real))
        pitch = width / columns + 1j * slot.imag
        rows = max(ceil(1.5 * count / columns), round(tall / slot.imag) + 1)
        row, column = np.divmod(np.arange(rows * columns), columns)
        column = np.where(row % 2, columns - 1 - column, column)
        grid = column * pitch.real - 1j * row * pitch.imag
        wanted = _stretch(springs.real, np.ptp(grid.real))
        wanted = wanted + 1j * (_stretch(springs.imag, np.ptp(grid.imag)) + grid.imag.min())
        nearest = grid[linear_sum_assignment(np.abs(wanted[:, None] - grid) ** 2)[1]]
        snake = grid[np.argsort(_from_an_end(graph))]
        points = min(nearest, snake, key=lambda at: sum(abs(at[a] - at[b]) for a, b in links))
    return centred(points, slot, width)


def centred(points: Points, slot: complex, width: float) -> tuple[Points, float]:
    corner = points.real.min() + 1j * points.imag.min()
    margin = (width - np.ptp(points.real)) / 2 + 0.5j * slot.imag
    return points - corner + margin, float(np.ptp(points.imag) + slot.imag)


def _from_an_end(graph: nx.Graph[int]) -> list[int]:
    """The vertices in depth-first order, starting where there are fewest neighbours."""
    order: dict[int, None] = {}
    for start in sorted(graph, key=lambda vertex: (len(graph[vertex]), vertex)):
        if start not in order:
            order |= dict.fromkeys(nx.dfs_preorder_nodes(graph, start))
    return list(order)


def _springs(graph: nx.Graph[int]) -> Points:
    """Positions with links about 1 long, lying along the page, and the first vertex to the left."""
    count = len(graph)
    if count < 3:
        return np.arange(count).astype(np.complex128)
    distance = nx.floyd_warshall_numpy(graph, range(count))
    distance[np.isinf(distance)] = distance[np.isfinite(distance)].max() / 2 + 1
    # Classical scaling starts the springs untangled; the small circle parts equal vertices.
    centring = np.eye(count) - 1 / count
    spread, directions = np.linalg.eigh(-0.5 * centring @ distance**2 @ centring)
    guess = (directions[:, -2:] * np.sqrt(spread[-2:].clip(min=0))) @ [1j, 1]
    guess += 0.05 * np.exp(2j * np.pi * np.arange(count) / count)
    found = nx.kamada_kawai_layout(
        graph,
        dist={vertex: dict(enumerate(row)) for vertex, row in enumerate(distance.tolist())},
        pos={vertex: (z.real, z.imag) for vertex, z in enumerate(guess)},
    )
    points = np.array([complex(*found[vertex]) for vertex in range(count)])
    points *= distance.sum() / np.abs(points[:, None] - points).sum()
    # A round layout has no long axis, so the second term lays its first two vertices level.
    axis = (points**2).sum() + 0.05 * (points[1] - points[0]) ** 2
    points *= np.exp(-0.5j * np.angle(axis))
    points = -points if points[0].real > 0 else points
    return np.asarray(points.conj() if points[0].imag < 0 else points)


def _stretch(values: Floats, length: float) -> Floats:
    return np.asarray((values - values.min()) * length / max(np.ptp(values), 1e-9))


def clearance(points: Points, centres: Points, reach: Points | complex) -> Floats:
    """Below 1 where a point lies in the rectangle that extends `reach` from a centre."""
    offset = points - centres
    return np.asarray(np.maximum(abs(offset.real) / reach.real, abs(offset.imag) / reach.imag))


def route(links: Links, centres: Points, reach: Points, roundness: Floats) -> list[Points]:
    """A curve for each link, from outline to outline, that bends round other vertices.

    A vertex's outline is |x / reach.real|ᵖ + |y / reach.imag|ᵖ = 1, where p is its `roundness`.
    """
    taken: dict[tuple[int, int], list[float]] = {}
    curves: dict[int, Points] = {}
    both_ways = set(links)

    def trimmed(curve: Points, *ends: int) -> Points:
        curve = np.interp(np.linspace(0, 1, 161), _ALONG, curve)
        outside = np.ones(len(curve), dtype=bool)
        for end in ends:
            offset, size, power = curve - centres[end], reach[end] + 0.02 + 0.02j, roundness[end]
            outside &= (
                abs(offset.real / size.real) ** power + abs(offset.imag / size.imag) ** power > 1
            )
        return curve[outside] if outside.sum() > 1 else curve

    for n, (source, target) in enumerate(links):
        if source == target:
            continue
        start, span = centres[source], centres[target] - centres[source]
        used = taken.setdefault((source, target), [])
        twin = taken.get((target, source), [])
        # A bend is to the left of travel, so a twin's bend of -b would be the very same curve.
        bends = [b for b in _BENDS if b not in used and -b not in twin]
        bends = [b for b in bends if b or (target, source) not in both_ways] or [0.8]
        sideways = 1j * span / abs(span) * min(max(abs(span), 1.6), 2.6) * np.array(bends)[:, None]
        options = start + span * _ALONG + 2 * _ALONG * (1 - _ALONG) * sideways
        hits = clearance(options[..., None], centres, reach + 0.06 + 0.06j) < 1
        hits[..., [source, target]] = False
        best = int(hits.sum(axis=(1, 2)).argmin())
        used.append(bends[best])
        curves[n] = trimmed(options[best], source, target)

    for n, (source, target) in enumerate(links):
        if source == target:
            options = _loops(centres[source], reach[source])
            others = np.concatenate([centres[:0], *(curve[::6] for curve in curves.values())])
            crowding = (np.abs(options[:, 20, None] - others) < 0.3).sum(axis=1)
            curves[n] = trimmed(options[crowding.argmin()], source)
    return [curves[n] for n in range(len(links))]


def _loops(centre: complex, reach: complex) -> Points:
    """A small loop above, below, left and right of a vertex."""
    directions = _SIDES[:, None]
    depth = np.array([reach.imag, reach.imag, reach.real, reach.real])[:, None]
    circle = -0.14 * np.cos(2 * np.pi * _ALONG) + 0.14j * np.sin(2 * np.pi * _ALONG)
    return np.asarray(centre + directions * (depth + 0.08 + circle))


def place_labels(
    curves: Sequence[Points],
    sizes: Iterable[complex],
    centres: Points,
    reach: Points,
    page: complex,
) -> list[complex | None]:
    """A point on each curve for a label that extends `size` each way, or None if none is free."""
    places: list[complex | None] = []
    samples = [curve[::4] for curve in curves]
    for n, size in enumerate(sizes):
        if not size:
            places.append(None)
            continue
        curve = curves[n]
        on_curve = curve[(np.array(_LABEL_PLACES) * len(curve)).astype(int)]
        beside = on_curve[0] + _SIDES.real * size.real + 1j * _SIDES.imag * size.imag
        options = np.concatenate((on_curve, beside))
        if abs(curve[-1] - curve[0]) < 0.6 * np.abs(np.diff(curve)).sum():
            # A label would hide most of a loop, so it goes outside if it can.
            outward = on_curve[0] - curve[[0, -1]].mean()
            options = np.append(beside[(outward.conjugate() * _SIDES).real.argmax()], options)
        free = clearance(options[:, None], centres, reach + size).min(axis=1) >= 1
        free &= clearance(options, np.array(page / 2), page / 2 - size) <= 1
        others = np.concatenate([curve[-1:], *samples[:n], *samples[n + 1 :]])
        covered = (clearance(options[:, None], others, size) < 1).sum(axis=1)
        best = np.where(free, covered, np.inf).argmin()
        places.append(complex(options[best]) if free[best] else None)
        if free[best]:
            centres, reach = np.append(centres, options[best]), np.append(reach, size)
    return places
