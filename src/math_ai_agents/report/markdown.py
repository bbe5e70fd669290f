"""A report as Markdown with typeset mathematics, for notebooks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from math_ai_agents.report.outline import heading, sections
from math_ai_agents.report.steps import Block, Step

# An underscore inside a word is no markup, and the start of a line can open a list.
_MARKUP = re.compile(
    r"[\\$`*\[\]<>|&~#]|(?<!\w)_|_(?![^\W_])|^[-+=](?= )|(?<=^\d)[.)](?= )|:(?=//)"
)


def escape(text: str) -> str:
    """Make text show as it is, whatever Markdown, HTML or LaTeX it looks like."""

    def entity(match: re.Match[str]) -> str:
        code = f"&#{ord(match[0])};"
        # MathJax runs on the finished page, and does not pair delimiters across elements.
        return f"<span>{code}</span>" if match[0] in "$\\" else code

    return _MARKUP.sub(entity, text)


def report_markdown(report: Mapping[str, Any]) -> str:
    """The report, with its worked solution folded away."""
    title = f"**{heading(report)}.** {report['question']} *({escape(report['evidence_kind'])})*"
    worked = (
        f"<details><summary>Worked solution</summary>\n\n{steps_markdown(report)}\n\n</details>"
    )
    return "\n\n".join([title, *map(_section, sections(report)), worked])


def steps_markdown(report: Mapping[str, Any], only: Sequence[int] = ()) -> str:
    chosen = [(n, each) for n, each in enumerate(report["steps"], 1) if n in only or not only]
    return "\n\n".join(_section(each, f"Step {n}. ") for n, each in chosen)


def blocks_markdown(blocks: Sequence[Block]) -> str:
    return "\n\n".join(paragraph for block in blocks for paragraph in _paragraphs(block))


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str = "--:") -> str:
    """Cells are Markdown already."""
    rule = [":--", *[align] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def _section(section: Step, prefix: str = "") -> str:
    return f"**{prefix}{escape(section['title'])}**\n\n{blocks_markdown(section['blocks'])}"


def _paragraphs(block: Block) -> Iterator[str]:
    if "text" in block:
        yield escape(block["text"])
    if "latex" in block:
        yield f"$${block['latex']}$$"
    if block.get("caption"):
        yield escape(block["caption"])
    if block.get("pairs"):
        block = {"header": ["quantity", "value"], "rows": block["pairs"]}
    if "rows" in block:
        header, *rows = ([*map(escape, row)] for row in [block["header"], *block["rows"]])
        yield markdown_table(header, rows)
    if items := block.get("lines") or block.get("bullets"):
        yield "\n".join(f"- {escape(item.strip())}" for item in items)
    if block.get("note"):
        yield f"*{escape(block['note'])}*"
