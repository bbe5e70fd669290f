"""Curves with marked points and shaded regions."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from math_ai_agents.plotting.cell import (
    COLOURS,
    DASHES,
    GREY,
    HATCHES,
    INK,
    MARKERS,
    Cell,
    floats,
    legend_height,
    tint,
    wrap,
)
from math_ai_agents.report.panels import Panel

_PLOT_HEIGHT = 2.7


def height(panel: Panel, width: float) -> float:
    return _PLOT_HEIGHT + legend_height(_labels(panel), width)


def paint(panel: Panel, cell: Cell) -> None:
    labels = _labels(panel)
    axes = cell.axes(left=0.95, top=0.2 + legend_height(labels, cell.width))
    handles: dict[str, Artist] = {}
    if panel["zero_line"]:
        axes.axhline(0, color=GREY, linewidth=0.8)
    coloured = 0
    for curve in panel["curves"]:
        look = _look(curve["style"], coloured)
        coloured += curve["style"] not in ("faint", "bold")
        (handles[curve["label"]],) = axes.plot(floats(curve["x"]), floats(curve["y"]), **look)
    for n, (label, *place) in enumerate(panel["points"]):
        look = {"marker": MARKERS[n % 7], "color": INK, "markerfacecolor": "white" if n else INK}
        (handles[label],) = axes.plot(*floats(place), linestyle="", clip_on=False, zorder=4, **look)
    kinds = list(dict.fromkeys(label for label, _, _ in panel["regions"]))
    for label, start, end in panel["regions"]:
        n = kinds.index(label) % 7
        look = {
            "facecolor": tint(COLOURS[n], 0.16),
            "edgecolor": tint(COLOURS[n], 0.5),
            "hatch": HATCHES[n][:2],
        }
        handles[label] = axes.axvspan(start, end, linewidth=0, zorder=0, **look)
    lowest, highest = axes.dataLim.minposy, axes.dataLim.y1
    if panel["log_y"] and highest >= 100 * lowest:  # a narrower range may hold just one tick
        axes.set_yscale("log", nonpositive="mask")
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}"))
        axes.yaxis.set_minor_locator(NullLocator())
    if all(isinstance(x, int) for curve in panel["curves"] for x in curve["x"]):
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.set_xlabel(wrap(panel["x_label"], cell.width - 1.2, most_lines=1))
    axes.set_ylabel(wrap(panel["y_label"], _PLOT_HEIGHT - 0.2, most_lines=1))
    cell.legend([handles[label] for label in labels], labels)


def _labels(panel: Panel) -> list[str]:
    marks = [*panel["points"], *panel["regions"]]
    labels = [*(curve["label"] for curve in panel["curves"]), *(mark[0] for mark in marks)]
    return list(dict.fromkeys(filter(None, labels)))


def _look(style: str, n: int) -> dict[str, Any]:
    own = {"color": COLOURS[n % 7], "linestyle": DASHES[n % 4], "linewidth": 1.6}
    looks: dict[str, dict[str, Any]] = {
        "line": own,
        "markers": own | {"marker": MARKERS[n % 7], "markersize": 4},
        "steps": own | {"drawstyle": "steps-post"},
        "faint": {"color": GREY, "linewidth": 0.6, "zorder": 1},
        "bold": {"color": INK, "linewidth": 2.4},
    }
    return looks[style]
