"""A directed graph with labelled vertices and arrows."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D

from math_ai_agents.models.arrays import Floats
from math_ai_agents.plotting import graph_layout
from math_ai_agents.plotting.cell import COLOURS, INK, Cell, legend_height, text_width, wrap
from math_ai_agents.plotting.graph_layout import Points
from math_ai_agents.report.panels import SHADES, Panel

_LINE = 0.15
_FOOT = 0.25  # holds a loop's label, or the note on labels that did not fit
_FILL = {"white": "white", "grey": "#DDDDDD"} | dict(
    zip(SHADES, ("#B9DAEE", "#F9DFA5", "#B5E3D3", "#EFCFE0"), strict=True)
)
_MARKER = {"oval": "o", "box": "s", "hexagon": "H"}
_ROUNDNESS = {"oval": 2.6, "box": 40.0, "hexagon": 2.2}
_ARROW: dict[str, dict[str, Any]] = {
    "solid": {"color": "#666666", "linewidth": 0.9, "linestyle": "-"},
    "dashed": {"color": "#666666", "linewidth": 0.9, "linestyle": (0, (4, 2.5))},
    "heavy": {"color": COLOURS[0], "linewidth": 2.2, "linestyle": "-"},
    "heavy dashed": {"color": COLOURS[4], "linewidth": 2.2, "linestyle": (0, (2.2, 1.2))},
}


def height(panel: Panel, width: float) -> float:
    tall = _centres(panel, _reach(panel, _labels(panel)), width)[1]
    return tall + _FOOT + 0.1 + legend_height(list(panel["key"].values()), width)


def paint(panel: Panel, cell: Cell) -> None:
    axes, vertices, edges = cell.canvas(), panel["vertices"], panel["edges"]
    labels = _labels(panel)
    reach = _reach(panel, labels)
    centres, tall = _centres(panel, reach, cell.width)
    room = cell.height - legend_height(list(panel["key"].values()), cell.width)
    centres = centres + 0.5j * (room + _FOOT - 0.1 - tall)

    outlines = PolyCollection(
        [
            _xy(at + _outline(one["shape"], size))
            for one, at, size in zip(vertices, centres, reach, strict=True)
        ],
        facecolors=[_FILL[one["shade"]] for one in vertices],
        linewidths=[2.4 if one["start"] else 0.9 for one in vertices],
        edgecolors=INK,
        zorder=2.5,
    )
    axes.add_collection(outlines, autolim=False)
    for label, at in zip(labels, centres, strict=True):
        axes.text(at.real, at.imag, label, ha="center", va="center", size=8.5)

    roundness = np.array([_ROUNDNESS[one["shape"]] for one in vertices])
    curves = graph_layout.route(_links(panel), centres, reach, roundness)
    for style, look in _ARROW.items():
        if own := [
            curve for curve, one in zip(curves, edges, strict=True) if one["style"] == style
        ]:
            shafts, heads = zip(*(_arrow(curve, look["linewidth"]) for curve in own), strict=True)
            axes.add_collection(LineCollection(shafts, **look), autolim=False)
            axes.add_collection(PolyCollection(heads, color=look["color"], lw=0), autolim=False)

    texts = [wrap(one["label"], 1.1) for one in edges]
    sizes = [0.92 * _extent(text) + 0.02 + 0.01j if text else 0j for text in texts]
    places = graph_layout.place_labels(
        curves,
        sizes,
        np.append(centres, cell.width / 2),
        np.append(reach, cell.width + 0.17j),
        cell.width + 1j * room,
    )
    shown = [(text, at, size) for text, at, size in zip(texts, places, sizes, strict=True) if at]
    # One collection behind all the labels is far quicker than a box for each text. The gap at the
    # sides keeps an arrow's shaft from reading as a minus sign.
    backs = [_xy(at + _outline("box", 0.85 * size + 0.035)) for _, at, size in shown]
    axes.add_collection(PolyCollection(backs, color="white", lw=0, zorder=2.2), autolim=False)
    for text, at, _ in shown:
        axes.text(at.real, at.imag, text, ha="center", va="center", size=8)
    if left_out := sum(map(bool, texts)) - len(shown):
        axes.text(0.1, 0.05, f"No room for {left_out} of the arrows' labels.", size=8)
    cell.legend([_sample(look) for look in panel["key"]], list(panel["key"].values()))


def _labels(panel: Panel) -> list[str]:
    widest = 1.25 if len(panel["vertices"]) <= 12 else 0.9
    return [
        "\n".join(wrap(line, widest) for line in one["label"].split("\n"))
        for one in panel["vertices"]
    ]


def _extent(text: str) -> complex:
    """How far a text extends from its centre."""
    return complex(text_width([text]), _LINE * (text.count("\n") + 1)) / 2


def _reach(panel: Panel, labels: list[str]) -> Points:
    """How far each vertex extends from its centre. A box needs less room round its text."""
    extents = np.array([_extent(label) for label in labels])
    slack = np.array([1.0 if one["shape"] == "box" else 1.13 for one in panel["vertices"]])
    reach = extents * slack + 0.06 + 0.07j
    return np.asarray(np.maximum(reach.real, reach.imag) + 1j * reach.imag)


def _links(panel: Panel) -> graph_layout.Links:
    return tuple((one["source"], one["target"]) for one in panel["edges"])


def _centres(panel: Panel, reach: Points, width: float) -> tuple[Points, float]:
    links = _links(panel)
    label = min(text_width(one["label"] for one in panel["edges"]), 1.1)
    tall_gap = 0.75 if label or any(source == target for source, target in links) else 0.45
    slot = complex(2 * reach.real.max() + 0.45 + label, 2 * reach.imag.max() + tall_gap)
    if all(one["at"] for one in panel["vertices"]):
        column, row = np.array([one["at"] for one in panel["vertices"]]).T
        pitch = min(width / (np.ptp(column) + 1), 1.6 * slot.real)
        return graph_layout.centred(column * pitch - 1j * row * slot.imag, slot, width)
    # Rounding up keeps the layout still while a slider changes the length of a number.
    slot = complex(np.ceil(slot.real * 5) / 5, slot.imag)
    return graph_layout.arrange(len(reach), links, slot, width)


def _outline(shape: str, reach: complex) -> Points:
    if shape == "oval":
        circle = np.exp(2j * np.pi * np.arange(40) / 40)
        power = _ROUNDNESS[shape]
        unit = circle / (abs(circle.real) ** power + abs(circle.imag) ** power) ** (1 / power)
    elif shape == "box":
        unit = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    else:
        unit = np.array([1.05, 0.7 + 1j, -0.7 + 1j, -1.05, -0.7 - 1j, 0.7 - 1j])
    return np.asarray(unit.real * reach.real + 1j * unit.imag * reach.imag)


def _arrow(curve: Points, weight: float) -> tuple[Floats, Floats]:
    """The shaft, which stops short of the tip, and the head."""
    tip, length = curve[-1], 0.07 + 0.02 * weight
    near = np.abs(curve - tip) <= length
    base = min(len(curve) - int(near[::-1].argmin()), len(curve) - 2) if not near.all() else 0
    back = (curve[base] - tip) / abs(curve[base] - tip) * length
    shaft = np.append(curve[:base:5], curve[base])
    return _xy(shaft), _xy(tip + back * np.array([0, 1 + 0.38j, 1 - 0.38j]))


def _xy(points: Points) -> Floats:
    return np.column_stack((points.real, points.imag))


def _sample(look: str) -> Line2D:
    if look in _ARROW:
        return Line2D([], [], **_ARROW[look])
    return Line2D(
        [],
        [],
        linestyle="",
        marker=_MARKER.get(look, "o"),
        markersize=8,
        color=INK,
        markerfacecolor=_FILL.get(look, "white"),
        markeredgewidth=2.4 if look == "start" else 0.9,
    )
