"""Horizontal bars, so that long names have room, each with its value written beside it."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from math_ai_agents.plotting.cell import (
    LINE,
    Cell,
    fill_look,
    floats,
    legend_height,
    name_rows,
    text_width,
    wrap,
)
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.wording import number

_MOST_VALUES_WRITTEN = 30


def height(panel: Panel, width: float) -> float:
    lines = max(name.count("\n") + 1 for name in _names(panel, width))
    bar = 0.17 if _writes_values(panel) else 0.07
    group = max(LINE * lines + 0.04, bar * len(panel["series"]) + 0.08)
    return max(2.0, 0.7 + group * len(panel["categories"])) + legend_height(_key(panel), width)


def paint(panel: Panel, cell: Cell) -> None:
    names, key = _names(panel, cell.width), _key(panel)
    left = text_width(names) + 0.5
    axes = cell.axes(left=left, top=0.1 + legend_height(key, cell.width))
    rows, thickness = np.arange(len(names)), 0.8 / len(panel["series"])
    handles, texts = [], [""]
    for n, values in enumerate(panel["series"].values()):
        look = fill_look(n)
        handles.append(Patch(**look))
        ends, tops = np.nan_to_num(floats(values)), rows - 0.4 + n * thickness
        corners = [
            [(0, y), (x, y), (x, y + thickness), (0, y + thickness)]
            for x, y in zip(ends, tops, strict=True)
        ]
        axes.add_collection(PolyCollection(corners, **look))
        for value, x, y in zip(values, ends, tops, strict=True) if _writes_values(panel) else ():
            texts.append("\N{NO-BREAK SPACE}" + ("-" if value is None else number(float(value), 3)))
            axes.text(max(x, 0), y + thickness / 2, texts[-1], va="center_baseline", size=8)
    everything = np.nan_to_num(floats(list(panel["series"].values())))
    low, high = min(everything.min(), 0), max(everything.max(), 0)
    room = min(0.6, (text_width(texts) + 0.05) / (cell.width - left - 0.25))
    axes.set_xlim(low, low + ((high - low) or 1) / (1 - room))
    axes.set_ylim(len(names) - 0.5, -0.5)
    name_rows(axes, rows, names)
    axes.locator_params(axis="x", nbins=4)
    axes.set_xlabel(wrap(panel["value_label"], cell.width - left, most_lines=1))
    axes.set_ylabel(panel["category_label"])
    if low < 0:
        axes.axvline(0, color="black", linewidth=0.8)
    cell.legend(handles, key)


def _names(panel: Panel, width: float) -> list[str]:
    return [wrap(name, 0.36 * width) for name in panel["categories"]]


def _key(panel: Panel) -> list[str]:
    return list(panel["series"]) if len(panel["series"]) > 1 else []


def _writes_values(panel: Panel) -> bool:
    return len(panel["categories"]) * len(panel["series"]) <= _MOST_VALUES_WRITTEN
