"""A decision or game tree that grows to the right, with a row for each leaf."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate, count
from typing import Any

from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from math_ai_agents.plotting.cell import COLOURS, GREY, INK, Cell, legend_height, text_width, wrap
from math_ai_agents.report.panels import Panel

_ROW = 0.3
_MARKER = {"square": "s", "circle": "o", "up": "^", "down": "v", "leaf": "|"}
_NODE = {"color": INK, "markerfacecolor": "white", "markersize": 8, "linestyle": ""}
_BRANCH: dict[bool, dict[str, Any]] = {
    False: {"color": GREY, "linewidth": 0.9},
    True: {"color": COLOURS[0], "linewidth": 2.4},
}


def height(panel: Panel, width: float) -> float:
    leaves = sum(not node["children"] for node, _ in _walk(panel["root"]))
    return _ROW * leaves + 0.3 + legend_height(list(panel["key"].values()), width)


def paint(panel: Panel, cell: Cell) -> None:
    axes = cell.canvas()
    key = panel["key"]
    edges = _column_edges(panel["root"], cell.width)
    rows = count(cell.height - legend_height(list(key.values()), cell.width) - 0.3, -_ROW)
    branches, spots = defaultdict(list), defaultdict(list)

    def place(node: dict[str, Any], depth: int) -> float:
        """Draw a node and all that follows it, and return its height on the page."""
        start, x = edges[depth], edges[depth + 1]
        below = [place(child, depth + 1) for child in node["children"]]
        y = (below[0] + below[-1]) / 2 if below else next(rows)
        for child, child_y in zip(node["children"], below, strict=True):
            branches[child["best"]].append(
                [(x, y), (x + 0.2, child_y), (edges[depth + 2], child_y)]
            )
        spots[node["shape"]].append((x, y))
        if node["branch"]:
            axes.text(start + 0.25, y + 0.05, wrap(node["branch"], x - start - 0.3, 1), size=8.5)
        where = (x - 0.09, y - 0.1) if below else (x + 0.08, y)
        align = "right" if below else "left"
        axes.text(*where, node["value"], ha=align, va="center", size=8.5, weight="bold")
        return y

    place(panel["root"], 0)
    for best in sorted(branches):
        axes.add_collection(LineCollection(branches[best], **_BRANCH[best]), autolim=False)
    for shape, points in spots.items():
        axes.plot(*zip(*points, strict=True), marker=_MARKER[shape], **_NODE)  # type: ignore[arg-type]
    looks: dict[str, Any] = {"best": _BRANCH[True]}
    looks |= {shape: _NODE | {"marker": marker} for shape, marker in _MARKER.items()}
    cell.legend([Line2D([], [], **looks[name]) for name in key], list(key.values()))


def _walk(node: dict[str, Any], depth: int = 0) -> Iterator[tuple[dict[str, Any], int]]:
    yield node, depth
    for child in node["children"]:
        yield from _walk(child, depth + 1)


def _column_edges(root: dict[str, Any], width: float) -> list[float]:
    """Where each depth's column starts. If the texts do not all fit, the longest give way."""
    needs: dict[int, float] = defaultdict(float)
    for node, depth in _walk(root):
        needs[depth] = max(
            needs[depth], 0.35 + min(3.0, text_width([node["branch"], node["value"]]))
        )
    first = needs.pop(0)
    last = 0.25 + 1.15 * text_width(
        node["value"] for node, _ in _walk(root) if not node["children"]
    )
    room, ordered = width - first - last, sorted(needs.values())
    widest = max(
        ((room - sum(ordered[:whole])) / (len(ordered) - whole) for whole in range(len(ordered))),
        default=room,
    )
    shares = [min(need, widest) for need in needs.values()]
    stretch = room / (sum(shares) or 1)
    return list(accumulate([0, first, *(share * stretch for share in shares)]))
