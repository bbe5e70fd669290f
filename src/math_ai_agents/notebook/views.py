"""Parts of a report, and of the package, made ready for display."""

import inspect
import json
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from math_ai_agents.chapters import find_chapter
from math_ai_agents.chapters.reference import input_table
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest
from math_ai_agents.plotting import figure_bytes, figure_svg
from math_ai_agents.report import steps as blocks
from math_ai_agents.report.markdown import blocks_markdown, escape, steps_markdown
from math_ai_agents.report.outline import cell_text, quantities
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.report import to_json


@dataclass(frozen=True, repr=False)
class Markdown:
    text: str

    def __repr__(self) -> str:
        return self.text

    def _repr_markdown_(self) -> str:
        return self.text


@dataclass(frozen=True, repr=False)
class Picture:
    """Shows as SVG, and as PNG in a notebook that Jupyter does not trust yet."""

    panels: Sequence[Panel]

    def __repr__(self) -> str:
        return f"Figure: {'; '.join(panel['title'] for panel in self.panels)}"

    def _repr_svg_(self) -> str:
        return figure_svg({"figure": self.panels})

    def _repr_png_(self) -> tuple[bytes, dict[str, str]]:
        """The hash tells a stale picture from one that another Matplotlib drew differently."""
        rounded = json.loads(
            json.dumps(self.panels), parse_float=lambda x: f"{round(float(x), 7) + 0:.5g}"
        )
        digest = sha256(json.dumps(rounded).encode()).hexdigest()[:16]
        return figure_bytes({"figure": self.panels}, "png", dpi=96), {
            "alt": repr(self),
            "panels": digest,
        }


def figure(*parts: Mapping[str, Any]) -> Picture:
    """The figures of reports, and any panels of your own (see `report.panels`), on one page."""
    return Picture(
        [panel for part in parts for panel in part.get("figure") or [to_json(dict(part))]]
    )


def steps(report: Mapping[str, Any], *numbers: int) -> Markdown:
    """The worked solution, or only the steps with these numbers."""
    return Markdown(steps_markdown(report, numbers))


def summary(report: Mapping[str, Any], *metrics: str) -> Markdown:
    """These metrics, and the interpretation."""
    chosen = {name: metric(report, name) for name in metrics}
    tables = blocks_markdown(quantities({**report, "metrics": chosen})) if chosen else ""
    return Markdown(f"{tables}\n\n{escape(report['interpretation'])}".strip())


def metric(report: Mapping[str, Any], name: str) -> Any:
    if name not in report["metrics"]:
        remedy = suggest(name, list(report["metrics"]))
        raise InputError(Fault("metric", f"found {quote(name)}", remedy))
    return report["metrics"][name]


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Markdown:
    """A table of your own, with numbers and lists written as in a report."""
    cells = ([cell_text(to_json(cell), infinities=("inf", "-inf")) for cell in row] for row in rows)
    return Markdown(blocks_markdown([blocks.table("", header, cells)]))


def field_table(chapter: int | str) -> Markdown:
    """The fields of a chapter's input."""
    return Markdown(input_table(find_chapter(chapter)))


def source(*functions: Callable[..., Any]) -> Markdown:
    """The code that really runs."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    return Markdown(f"```python\n{code}```")
