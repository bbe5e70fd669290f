"""A report as plain text."""

import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from math_ai_agents.report.outline import heading, sections
from math_ai_agents.report.steps import Block, Step

WIDTH = 96


def report_text(report: Mapping[str, Any], *, steps: bool = False) -> str:
    """The report for a terminal, with the worked solution if `steps` is set."""
    parts = [
        f"{heading(report)}\nQuestion: {report['question']}\nEvidence: {report['evidence_kind']}"
    ]
    if steps:
        parts += [section_text(each, f"Step {n}. ") for n, each in enumerate(report["steps"], 1)]
    return "\n\n".join([*parts, *map(section_text, sections(report))])


def section_text(section: Step, prefix: str = "") -> str:
    body = "\n\n".join(filter(None, ("\n".join(_lines(block)) for block in section["blocks"])))
    return f"{prefix}{section['title']}\n{textwrap.indent(body, '  ')}"


def _lines(block: Block) -> Iterator[str]:
    if "text" in block:
        yield from _wrap(block["text"])
    if "plain" in block:
        yield f"    {block['plain']}"
    if block.get("caption"):
        yield block["caption"]
    if "rows" in block:
        yield from columns([block["header"], *block["rows"]])
    yield from block.get("lines", ())
    yield from (f"{name}: {value}" for name, value in block.get("pairs", ()))
    for bullet in block.get("bullets", ()):
        yield "- " + "\n  ".join(_wrap(bullet))
    if block.get("note"):
        yield block["note"]


def _wrap(paragraph: str) -> list[str]:
    return textwrap.wrap(paragraph, WIDTH, break_long_words=False, break_on_hyphens=False)


def columns(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Align cells: the first column to the left and the others to the right."""
    widths = [max(map(display_width, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        gaps = [
            " " * (width - display_width(cell)) for width, cell in zip(widths, row, strict=True)
        ]
        cells = [gap + cell for gap, cell in zip(gaps[1:], row[1:], strict=True)]
        yield "  " + "  ".join([row[0] + gaps[0], *cells]).rstrip()


def display_width(text: str) -> int:
    """The width of text in letters, where a Chinese character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(letter) in "WF" for letter in text)
