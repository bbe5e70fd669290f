"""Draw a report's figure. Matplotlib is imported on the first call, and pyplot never."""

from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

from math_ai_agents.inputs.errors import Fault, InputError
lazy from math_ai_agents.plotting.page import draw

FORMATS = ("svg", "png", "pdf")


def figure_svg(report: Mapping[str, Any]) -> str:
    """The figure as SVG text. The same report always gives the same text."""
    svg = figure_bytes(report, "svg").decode()
    return svg[svg.index("<svg") :]


def figure_bytes(report: Mapping[str, Any], file_format: str, dpi: int = 150) -> bytes:
    """The figure in one of `FORMATS`. Only the report's `figure`, a list of panels, is read."""
    buffer = BytesIO()
    draw(report["figure"], buffer, file_format, dpi)
    return buffer.getvalue()


def save_figure(report: Mapping[str, Any], path: str | Path) -> None:
    """Write the figure in the format that the file's ending names."""
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in FORMATS:
        remedy = "End the name with .svg, .png or .pdf."
        raise InputError(Fault(str(path), "names no figure format", remedy))
    Path(path).write_bytes(figure_bytes(report, file_format))
