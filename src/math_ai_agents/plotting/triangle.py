"""Beliefs over three states as a triangle, divided into labelled regions.

A panel has the three `corners`' names, `regions` (each a `label` and an `outline` of beliefs), and
a `belief` to mark or None. Regions that share a label share a look.
"""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from math_ai_agents.plotting.cell import COLOURS, HATCHES, INK, Cell, legend_height, tint, wrap
from math_ai_agents.report.panels import Panel

_SIDE = 2.7
_MARGIN = 0.3
_CORNERS = _SIDE * np.array([[-0.5, 0], [0.5, 0], [0, 0.75**0.5]])


def height(panel: Panel, width: float) -> float:
    return float(_CORNERS[2, 1]) + 2 * _MARGIN + legend_height(_labels(panel), width)


def paint(panel: Panel, cell: Cell) -> None:
    axes, labels = cell.canvas(), _labels(panel)
    corners = _CORNERS + np.array([cell.width / 2, _MARGIN])
    handles: list[Artist] = []
    for n, label in enumerate(_kinds(panel)):
        outlines = [one["outline"] @ corners for one in panel["regions"] if one["label"] == label]
        ink, hatch = COLOURS[n % 7], HATCHES[n % 7][:2]
        fill = tint(ink, 0.25)
        axes.add_collection(PolyCollection(outlines, fc=fill, ec=ink, hatch=hatch, lw=0.6))
        handles.append(Patch(facecolor=fill, edgecolor=ink, hatch=hatch))
    axes.fill(*corners.T, fill=False, edgecolor=INK, linewidth=1)
    if panel["belief"]:
        handles += axes.plot(*(panel["belief"] @ corners), "o", color=INK, markeredgecolor="white")
    for name, (x, y), lift in zip(panel["corners"], corners, (-0.15, -0.15, 0.12), strict=True):
        axes.text(x, y + lift, wrap(name, 1.7, most_lines=1), ha="center", va="center")
    cell.legend(handles, labels)


def _kinds(panel: Panel) -> list[str]:
    return list(dict.fromkeys(region["label"] for region in panel["regions"]))


def _labels(panel: Panel) -> list[str]:
    return [*_kinds(panel), *["your belief"] * bool(panel["belief"])]
