"""The space that one panel is painted in, and the look that all panels share."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from matplotlib.transforms import ScaledTranslation

from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.text import display_width

# Lengths are in inches.
COLUMN = 4.6
LETTER = 0.074  # a generous mean width
LINE = 0.17

# Okabe and Ito's palette. Hatches and dashes repeat each distinction without colour.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#000000")
HATCHES = ("", "////", "....", "xxxx", "\\\\\\\\", "----", "||||")
DASHES = ("-", "--", "-.", ":")
MARKERS = "osD^vPX"
INK, GREY = "#222222", "#999999"

STYLE: dict[str, Any] = {
    "font.size": 9,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "math-ai-agents",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 6),
    "hatch.linewidth": 0.5,
    "legend.frameon": False,
}


@dataclass(frozen=True)
class Cell:
    figure: Figure
    x: float
    y: float
    width: float
    height: float

    def axes(
        self, left: float = 0.85, bottom: float = 0.55, right: float = 0.25, top: float = 0.15
    ) -> Axes:
        """Axes that leave these margins for their labels."""
        across, up = self.figure.get_size_inches()
        width, height = self.width - left - right, self.height - bottom - top
        axes = self.figure.add_axes(
            ((self.x + left) / across, (self.y + bottom) / up, width / across, height / up)
        )
        # Fixed label positions spare Matplotlib from measuring every tick label.
        axes.xaxis.set_label_coords(0.5, -0.28 / height)
        axes.yaxis.set_label_coords((0.25 - left) / width, 0.5)
        axes.locator_params(nbins=5)
        return axes

    def canvas(self) -> Axes:
        """Bare axes that fill the cell and count in inches from its lower left corner."""
        axes = self.axes(0, 0, 0, 0)
        axes.set(xlim=(0, self.width), ylim=(0, self.height))
        axes.set_axis_off()
        return axes

    def legend(self, handles: Sequence[Artist], labels: Sequence[str]) -> None:
        """A legend along the top of the cell, `legend_height` high."""
        if labels:
            self.figure.legend(
                handles,
                [wrap(label, self.width - 0.9, most_lines=1) for label in labels],
                ncols=_legend_columns(labels, self.width),
                loc="upper left",
                bbox_to_anchor=(self.x + 0.1, self.y + self.height),
                bbox_transform=self.figure.dpi_scale_trans,
                borderaxespad=0,
                borderpad=0.1,
                columnspacing=1.2,
                labelspacing=0.3,
            )


def fill_look(n: int) -> dict[str, Any]:
    """How the n-th kind of bar or band is filled."""
    n %= len(COLOURS)
    return {"facecolor": COLOURS[n], "hatch": HATCHES[n], "edgecolor": "white"}


def tint(colour: str, strength: float) -> str:
    """A colour mixed with white. In SVG, a translucent fill would hide its hatching."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour))
    return to_hex((red, green, blue))


def name_rows(axes: Axes, rows: Iterable[float], names: Iterable[str]) -> None:
    """Names down the left side. Plain texts cost a third of what Matplotlib's ticks do."""
    axes.set_yticks([])
    beside = axes.get_yaxis_transform() + ScaledTranslation(-0.05, 0, axes.figure.dpi_scale_trans)
    for row, name in zip(rows, names, strict=True):
        axes.text(0, row, name, transform=beside, ha="right", va="center_baseline")


def legend_height(labels: Sequence[str], width: float) -> float:
    return 0.18 * ceil(len(labels) / _legend_columns(labels, width)) if labels else 0.0


def _legend_columns(labels: Sequence[str], width: float) -> int:
    return max(1, min(len(labels), int((width - 0.1) / (text_width(labels) + 0.5))))


def text_width(texts: Iterable[str]) -> float:
    """The width of the longest line."""
    return max((_line_width(line) for text in texts for line in text.split("\n")), default=0.0)


def _line_width(line: str) -> float:
    return LETTER * (display_width(line) + 0.3 * sum(map(str.isupper, line)))


def wrap(text: str, width: float, most_lines: int = 2) -> str:
    """Break text to fit a width, and cut it short if it takes too many lines."""
    if (needed := _line_width(text)) <= width:
        return text
    lines = textwrap.wrap(text, letters := max(2, int(len(text) * width / needed)))
    if len(lines) > most_lines:
        # Long names often differ only at the end, so the cut is made in the middle.
        rest, kept = " ".join(lines[most_lines - 1 :]), (letters - 1) // 2
        lines[most_lines - 1 :] = [f"{rest[: letters - 1 - kept]}…{rest[len(rest) - kept :]}"]
    return "\n".join(lines)


def floats(values: Sequence[Any]) -> Floats:
    """Numbers from a report, with a gap (NaN) for each that is infinite or undefined."""
    array = np.array(values, float)
    return np.where(np.isfinite(array), array, np.nan)
