"""A chapter's inputs and metrics as Markdown tables, for the docs, the skills and the notebooks."""

import json
from collections.abc import Iterator

from math_ai_agents.chapters.chapter import Chapter
from math_ai_agents.inputs.schema import BOUNDS, Schema
from math_ai_agents.report.markdown import markdown_table


def input_table(chapter: Chapter) -> str:
    """Every field, with the parameters of each built-in model in a table of their own."""
    parts = [_table(chapter.schema, "")]
    for key, field in chapter.schema["properties"].items():
        for name, builtin in field.get("_builtins", {}).items():
            parts.append(f'`"{key}": {{"builtin": "{name}"}}`. {builtin["description"]}')
            if len(builtin["properties"]) > 1:
                parts.append(_table(builtin, f"{key}."))
    return "\n\n".join(parts)


def metric_table(chapter: Chapter) -> str:
    rows = [
        [f"`{name}`", " by ".join(metric.axes), _cell(metric.description)]
        for name, metric in chapter.metrics.items()
    ]
    return markdown_table(["Metric", "Runs along", "Meaning"], rows, align=":--")


def case_table(chapter: Chapter) -> str:
    rows = [[f"`{name}`", _cell(case["story"])] for name, case in chapter.cases.items()]
    return markdown_table(["Case", "Story"], rows, align=":--")


def _table(record: Schema, prefix: str) -> str:
    return markdown_table(["Field", "Form", "Meaning"], list(_rows(record, prefix)), align=":--")


def _rows(record: Schema, prefix: str) -> Iterator[list[str]]:
    aliases = []
    for key, field in record["properties"].items():
        if field.get("_alias"):
            aliases.append(f"`{key}`")
        elif key != "builtin":
            form = _form(field, required=key in record["required"])
            yield [f"`{prefix}{key}`", form, _cell(field["description"])]
            inner = field.get("else", field)
            if "properties" in inner:
                yield from _rows(inner, f"{prefix}{key}.")
    if aliases:
        yield [", ".join(aliases), "as above", "May stand beside the model instead of inside it."]


def _form(field: Schema, *, required: bool) -> str:
    options = " or ".join(f"`{option}`" for option in field.get("enum", ()))
    parts = [options or field.get("_kind") or str(field.get("type", ""))]
    parts += [f"{words} {field[rule]:.16g}" for rule, words in BOUNDS.items() if rule in field]
    if "default" in field:
        parts.append(f"default `{json.dumps(field['default']).strip(chr(34))}`")
    return ", ".join([*parts, *["**required**"] * required])


def _cell(text: str) -> str:
    return text.replace("|", r"\|").replace("<", "&lt;")
