"""Probabilities as shades, state by time, with a path through them."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Patch

from math_ai_agents.plotting.cell import (
    COLOURS,
    GREY,
    INK,
    LINE,
    Cell,
    floats,
    legend_height,
    name_rows,
    text_width,
    wrap,
)
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.selection import evenly_spaced
from math_ai_agents.report.wording import number

_SHADES = LinearSegmentedColormap.from_list("belief", ["white", "#08467A"])
_PATH = "most likely path"
_MOST_OUTLINED = 40
_MOST_VALUES_WRITTEN = 60


def height(panel: Panel, width: float) -> float:
    lines = max(name.count("\n") + 1 for name in _names(panel, width))
    rows = max(1.2, len(panel["states"]) * (LINE * lines + 0.03))
    return rows + _bottom(panel) + _top(width)


def paint(panel: Panel, cell: Cell) -> None:
    names, shades = _names(panel, cell.width), floats(panel["probabilities"])
    left = text_width(names) + 0.5
    axes = cell.axes(left=left, bottom=_bottom(panel), top=_top(cell.width))
    column = (cell.width - left - 0.25) / shades.shape[1]
    darkest = min(1.0, float(f"{shades.max() * 1.05:.2g}")) if shades.max() < 0.5 else 1.0
    axes.imshow(shades, _SHADES, vmin=0, vmax=darkest, aspect="auto", interpolation="none")
    if shades.size <= _MOST_VALUES_WRITTEN and column > 0.6:
        for (row, time), value in np.ndenumerate(shades):
            ink = "white" if value > 0.55 * darkest else INK
            text = ">0.999" if 0.9995 <= value < 1 - 1e-12 else number(value, 3)
            axes.text(time, row, text, ha="center", va="center_baseline", size=8, color=ink)
    name_rows(axes, range(len(names)), names)
    axes.set_ylabel("state")
    _label_times(axes, panel, column)
    axes.xaxis.set_label_coords(
        0.5, (0.27 - _bottom(panel)) / (cell.height - _bottom(panel) - _top(cell.width))
    )
    axes.tick_params(length=0)
    axes.spines[:].set(visible=True, color=GREY)
    key: dict[str, Artist] = {
        label: Patch(facecolor=_SHADES(share), edgecolor=GREY)
        for label, share in (("probability 0", 0.0), (f"probability {number(darkest)}", 1.0))
    }
    if panel["path"]:
        key[_PATH] = _draw_path(axes, panel["path"])
    cell.legend(list(key.values()), list(key))


def _label_times(axes: Axes, panel: Panel, column: float) -> None:
    times = panel["times"]
    if panel["events"]:
        labels = [
            "\n".join([str(time), *(wrap(word, column - 0.08, most_lines=1) for word in event)])
            for time, event in zip(times, panel["events"], strict=True)
        ]
        axes.set_xticks(range(len(times)), labels)
        axes.set_xlabel("time, action and observation")
    else:
        ticks = evenly_spaced(len(times), 6)
        axes.set_xticks(ticks, [str(times[tick]) for tick in ticks])
        axes.set_xlabel("time")


def _draw_path(axes: Axes, path: list[int | None]) -> Artist:
    if len(path) > _MOST_OUTLINED:
        (dots,) = axes.plot(floats(path), ".", color=COLOURS[1], markersize=3)
        return dots
    box = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.47
    boxes = [np.add(box, (time, row)) for time, row in enumerate(path) if row is not None]
    outlines = PolyCollection(boxes, facecolor="none", edgecolor=COLOURS[1], linewidth=2)
    axes.add_collection(outlines, autolim=False)
    return Patch(facecolor="none", edgecolor=COLOURS[1], linewidth=2)


def _names(panel: Panel, width: float) -> list[str]:
    return [wrap(name, min(0.3 * width, 2.2)) for name in panel["states"]]


def _top(width: float) -> float:
    return 0.12 + legend_height([_PATH] * 3, width)


def _bottom(panel: Panel) -> float:
    return 0.55 + (2 * LINE if panel["events"] else 0)
