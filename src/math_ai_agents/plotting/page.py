"""Arrange panels in two columns and render them."""

import gc
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from typing import BinaryIO, Protocol, cast

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from math_ai_agents.plotting.cell import COLUMN, STYLE, Cell, wrap
from math_ai_agents.report.panels import Panel

_TITLE_LINE = 0.19  # inches
_CJK_FONTS = ("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK JP")


class Painter(Protocol):
    """What the module named after a panel's kind provides. Lengths are in inches."""

    def height(self, panel: Panel, width: float) -> float: ...

    def paint(self, panel: Panel, cell: Cell) -> None: ...


def draw(panels: Sequence[Panel], file: BinaryIO, file_format: str, dpi: int) -> None:
    style = matplotlib.style.context(STYLE, after_reset=True)
    with _collecting_afterwards(), style, warnings.catch_warnings():
        # SVG text stays text, which the reader's own fonts draw. Elsewhere, ours have to.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        if file_format != "svg":
            installed = {font.name for font in fontManager.ttflist}
            fallbacks = [name for name in _CJK_FONTS if name in installed]
            matplotlib.rcParams["font.family"] = ["DejaVu Sans", *fallbacks]
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(file_format)
        arrange(panels).savefig(file, format=file_format, dpi=dpi, metadata=undated)


@contextmanager
def _collecting_afterwards() -> Iterator[None]:
    """Put off garbage collection until the figure is garbage.

    A figure that survives a collection is promoted, and every few of those set off a full one,
    which stalls a slider for a tenth of a second.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def arrange(panels: Sequence[Panel]) -> Figure:
    """Margins are worked out from the text, since Matplotlib's own layout doubles the time."""
    rows: list[list[Panel]] = []
    for panel in panels:
        if rows and len(rows[-1]) == 1 and not (panel.get("wide") or rows[-1][0].get("wide")):
            rows[-1].append(panel)
        else:
            rows.append([panel])
    page_width = COLUMN * (1.4 if len(panels) == 1 and not panels[0].get("wide") else 2)
    layout = []
    for row in rows:
        width = page_width / len(row)
        titles = [wrap(panel["title"], width * 0.74, most_lines=3) for panel in row]
        head = 0.16 + _TITLE_LINE * max(title.count("\n") + 1 for title in titles)
        body = max(_painter(panel).height(panel, width) for panel in row)
        layout.append((row, titles, width, head, body))
    top = sum(head + body for *_, head, body in layout)
    figure = Figure((page_width, top))
    for row, titles, width, head, body in layout:
        for column, (panel, title) in enumerate(zip(row, titles, strict=True)):
            x, inches = column * width, figure.dpi_scale_trans
            figure.text(
                x + 0.1, top - 0.1, title, transform=inches, va="top", size=10.5, weight="bold"
            )
            _painter(panel).paint(panel, Cell(figure, x, top - head - body, width, body))
        top -= head + body
    return figure


def _painter(panel: Panel) -> Painter:
    return cast(Painter, import_module(f"{__package__}.{panel['kind']}"))
