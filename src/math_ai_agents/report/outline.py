"""A report as titled sections of blocks, which text and Markdown then only have to lay out."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import Any

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.report.steps import (
    MOST_COLUMNS,
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    step,
    table,
    vectors_table,
)
from math_ai_agents.report.wording import number


def heading(report: Mapping[str, Any]) -> str:
    return f"Chapter {report['chapter']}: {report['method']}"


def sections(report: Mapping[str, Any]) -> list[Step]:
    return [
        step("Calculated quantities", *quantities(report)),
        *(_state_section(row, report["labels"]) for row in report.get("at_states", ())),
        step("Interpretation", report["interpretation"]),
        step("Assumptions", {"bullets": report["assumptions"]}),
        step("Limitations", {"bullets": report["limitations"]}),
    ]


def _state_section(row: Mapping[str, Any], labels: Mapping[str, Any]) -> Step:
    text = _metric_writer(labels)
    pairs = [(name, text(value)) for name, value in row.items() if name != "state"]
    return step(f"In state {row['state']}", {"pairs": pairs})


def quantities(report: Mapping[str, Any]) -> list[Block]:
    """Single values first, then the vectors along each axis side by side, then the tables."""
    labels, text = report["labels"], _metric_writer(report["labels"])
    singles: list[tuple[str, str]] = []
    vectors: dict[str, dict[str, Any]] = {}
    tables: list[Block] = []
    for name, value in report["metrics"].items():
        fields = labels["axes"].get(name, ())
        if value is None:
            continue
        if len(fields) == 1:
            cells = [text(entry) for entry in value[:MOST_ROWS]]
            vectors.setdefault(fields[0], {})[name] = cells
        elif len(fields) == 2 and value:
            tables.append(_matrix(name, value, text, *(_axis(labels, field) for field in fields)))
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            rows = ([text(row.get(key)) for key in value[0]] for row in value[:MOST_ROWS])
            tables.append(table(name, list(value[0]), rows, cut_short(row=len(value) - MOST_ROWS)))
        else:
            singles.append((name, text(value)))
    return [
        {"text": f"Values are in {labels['units']}."} if labels["units"] else {},
        {"pairs": singles},
        *(vectors_table("", _axis(labels, field), group) for field, group in vectors.items()),
        *tables,
    ]


def _axis(labels: Mapping[str, Any], field: str) -> Axis:
    """An axis without names, such as "sweeps", is simply counted from 0."""
    return Axis(field, labels["names"].get(field), labels["sizes"][field])


def _matrix(
    name: str, value: Sequence[Any], text: Callable[[Any], str], rows: Axis, columns: Axis
) -> Block:
    shown = columns.labels(range(min(columns.size, MOST_COLUMNS)))
    body = []
    for index, row in enumerate(value[:MOST_ROWS]):
        if isinstance(row, dict):
            row = [row.get(str(columns.item(column)), 0) for column in range(len(shown))]
        body.append([rows.label(index), *map(text, (row or [None] * len(shown))[: len(shown)])])
    note = cut_short(row=len(value) - MOST_ROWS, column=columns.size - MOST_COLUMNS)
    return table(name, [rows.noun, *shown], body, note)


def _metric_writer(labels: Mapping[str, Any]) -> Callable[[Any], str]:
    """JSON holds an infinite metric as the text "inf", unless that is the name of something."""
    named = [names for names in labels["names"].values() if names]
    infinities = [word for word in ("inf", "-inf") if not any(word in names for names in named)]
    return partial(cell_text, infinities=infinities)


def cell_text(value: Any, depth: int = 0, infinities: Collection[str] = ()) -> str:
    """Any JSON value on one line. The texts in `infinities` are written as numbers."""
    if value is None:
        return "-"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float) or (isinstance(value, str) and value in infinities):
        return number(float(value))
    if isinstance(value, str | int):
        return str(value)
    if depth > 2:
        return "..."
    if isinstance(value, dict):
        parts = [
            f"{key}: {cell_text(value[key], depth + 1, infinities)}"
            for key in islice(value, MOST_COLUMNS)
        ]
    else:
        parts = [cell_text(entry, depth + 1, infinities) for entry in value[:MOST_COLUMNS]]
    if len(value) > MOST_COLUMNS:
        parts.append(f"and {len(value) - MOST_COLUMNS} more")
    return f"({', '.join(parts)})" if depth else ", ".join(parts) or "none"
