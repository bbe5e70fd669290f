"""Rows that divide one axis into labelled stretches, such as the best action at each belief."""

from matplotlib.patches import Patch

from math_ai_agents.plotting.cell import (
    Cell,
    fill_look,
    legend_height,
    name_rows,
    text_width,
    wrap,
)
from math_ai_agents.report.panels import Panel

_ROW = 0.32


def height(panel: Panel, width: float) -> float:
    return 0.7 + _ROW * max(3, len(panel["rows"])) + legend_height(_key(panel), width)


def paint(panel: Panel, cell: Cell) -> None:
    names = [wrap(name, 0.3 * cell.width, most_lines=1) for name in panel["rows"]]
    key = _key(panel)
    axes = cell.axes(left=text_width(names) + 0.4, top=0.1 + legend_height(key, cell.width))
    looks = {label: fill_look(n) for n, label in enumerate(key)}
    for row, stretches in enumerate(panel["rows"].values()):
        for label, start, end in stretches:
            axes.broken_barh([(start, end - start)], (row - 0.4, 0.8), linewidth=0, **looks[label])
    axes.margins(x=0)
    axes.set_ylim(len(names) - 0.5, -0.5)
    name_rows(axes, range(len(names)), names)
    axes.set_xlabel(wrap(panel["x_label"], cell.width - 1.2, most_lines=1))
    cell.legend([Patch(**look) for look in looks.values()], key)


def _key(panel: Panel) -> list[str]:
    """In order of appearance, so that the colours match those of a line plot's regions."""
    return list(dict.fromkeys(label for row in panel["rows"].values() for label, _, _ in row))
