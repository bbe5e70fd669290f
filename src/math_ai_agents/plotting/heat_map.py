"""Cells coloured by value, with words or arrows in them."""

from math import ceil, floor, log10
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, Normalize

from math_ai_agents.models.arrays import Floats
from math_ai_agents.plotting.cell import INK, LINE, Cell, floats, name_rows, text_width, wrap
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.wording import number

# Only the light part of the map, so that dark text reads on every cell and walls stand out.
_COLOURS = ListedColormap(colormaps["YlGnBu"](np.linspace(0.02, 0.52, 128)))
_WALL = "#555555"
_BOTTOM, _TOP = 0.6, 0.1
_KEY = 0.12  # the width of the colour bar, and of the gap before it
_DIRECTIONS = np.array([(0, -1), (1, 0), (0, 1), (-1, 0)])  # rows count downwards


def height(panel: Panel, width: float) -> float:
    return _BOTTOM + _TOP + max(1.5, len(panel["rows"]) * _cell_size(panel, width)[1])


def paint(panel: Panel, cell: Cell) -> None:
    names, columns = _row_names(panel, cell.width), panel["columns"]
    across, up = _cell_size(panel, cell.width)
    left, tall = _left(panel, cell.width), cell.height - _TOP - _BOTTOM
    right, bottom = cell.width - left - across * len(columns), _BOTTOM + tall - up * len(names)
    axes = cell.axes(left, bottom, right, _TOP)

    finite = floats(panel["values"])
    low, high = _limits(panel)
    mesh = axes.pcolormesh(
        np.arange(len(columns) + 1) - 0.5,
        np.arange(len(names) + 1) - 0.5,
        np.array(panel["values"], float).clip(low, high),
        cmap=_COLOURS.with_extremes(bad=_WALL),
        norm=Normalize(low, high),
        edgecolors="white",
        linewidth=0.5 if across > 0.3 else 0,
        rasterized=finite.size > 200,
    )
    axes.set_ylim(len(names) - 0.5, -0.5)
    every = ceil(LINE * 1.4 / up)
    name_rows(axes, range(0, len(names), every), names[::every])
    every = ceil((text_width(columns) + 0.1) / across)
    axes.set_xticks(range(0, len(columns), every), columns[::every])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(xlabel=panel["column_label"], ylabel=panel["row_label"])

    written = _write(axes, panel, across)
    if panel["arrows"] is not None:
        _draw_arrows(axes, np.array(panel["arrows"]), beside_text=written)
        if not written:  # a square with nowhere to go is an exit
            y, x = np.nonzero((np.array(panel["arrows"]) == 0) & ~np.isnan(finite))
            axes.plot(x, y, "o", color=INK, markerfacecolor="none", markersize=40 * across)

    key_height = min(tall, max(1.5, up * len(names)))
    key = cell.axes(cell.width - right + _KEY, _BOTTOM + tall - key_height, right - 2 * _KEY, _TOP)
    ticks = _ticks(panel)
    cell.figure.colorbar(mesh, cax=key).set_ticks(list(ticks), labels=list(ticks.values()))
    key.set_ylabel(wrap(panel["value_label"], key_height + 0.1, most_lines=1))
    key.yaxis.set_label_coords(_key_width(panel) / _KEY, 0.5)


def _limits(panel: Panel) -> tuple[float, float]:
    """The values at the ends of the colour bar, kept apart so that noise shows no colour."""
    finite = floats(panel["values"])
    known = finite[~np.isnan(finite)].tolist() or [0.0]
    low, high = min(known), max(known)
    if high - low <= 0.01 * abs(high):
        return low - (abs(low) or 100) / 100, high + (abs(high) or 100) / 100
    return low, high


def _ticks(panel: Panel) -> dict[float, str]:
    """The ends and the middle of the colour bar, written to three digits of its length."""
    low, high = _limits(panel)
    decimals = 2 - floor(log10(high - low or 1))
    return {tick: number(round(tick, decimals)) for tick in (low, (low + high) / 2, high)}


def _key_width(panel: Panel) -> float:
    """The colour bar with its numbers. Digits are wider than the mean letter."""
    return _KEY + 0.18 + 1.1 * text_width(_ticks(panel).values())


def _write(axes: Axes, panel: Panel, across: float) -> bool:
    """Write the texts if they fit. In a square, the middle is left for the arrows."""
    squares = panel["arrows"] is not None
    if squares and across < max(0.5, 0.9 * text_width(t for row in panel["texts"] for t in row)):
        return False
    for y, row in enumerate(panel["texts"]):
        for x, text in enumerate(row):
            parts = zip((-0.36, 0.36), text.split("\n"), strict=False)
            for offset, part in parts if squares else [(0.0, wrap(text, across))]:
                if part:
                    axes.text(x, y + offset, part, ha="center", va="center", size=8, color=INK)
    return True


def _draw_arrows(axes: Axes, arrows: Floats, *, beside_text: bool) -> None:
    """One arrow is centred in its square; tied ones fan out from the middle."""
    y, x, direction = np.nonzero(arrows.astype(int)[..., None] >> np.arange(4) & 1)
    if not len(x):
        return
    alone = np.isin(arrows[y, x], (1, 2, 4, 8))[:, None]
    reach = _DIRECTIONS[direction] * (0.22 if beside_text else 0.38)
    tails, shafts = np.column_stack((x, y)) - reach * alone, reach * (1 + alone)
    width = 0.03 if beside_text else 0.07
    look: dict[str, Any] = {
        "headwidth": 4.5,
        "headlength": 4,
        "headaxislength": 3.6,
        "minshaft": 0.5,
    }
    axes.quiver(
        *tails.T, *shafts.T, angles="xy", scale_units="xy", scale=1, units="x", width=width, **look
    )


def _row_names(panel: Panel, width: float) -> list[str]:
    return [wrap(name, 0.22 * width) for name in panel["rows"]]


def _left(panel: Panel, width: float) -> float:
    return text_width(_row_names(panel, width)) + 0.5


def _cell_size(panel: Panel, width: float) -> tuple[float, float]:
    right = max(1.25, _KEY + _key_width(panel) + LINE + 0.05)
    across = (width - _left(panel, width) - right) / len(panel["columns"])
    if panel["arrows"] is None:
        return min(across, 1.8), 0.4
    side = min(across, 0.9, 6 / len(panel["rows"]))
    return side, side
