"""What an experiment returns, and how its settings are checked."""

from collections.abc import Mapping, Sequence
from typing import Any

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.errors import InputError
from math_ai_agents.inputs.numbers import to_number
from math_ai_agents.inputs.validation import Validator, is_list
from math_ai_agents.report.markdown import blocks_markdown
from math_ai_agents.report.outline import cell_text
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.report import to_json
from math_ai_agents.report.steps import Step, step, table
from math_ai_agents.report.text import section_text

type Rows = list[dict[str, Any]]


class Experiment(dict[str, Any]):
    """Plain JSON: `title`, `setting`, `tables` (each a list of rows), `captions` and `figure`."""

    def __str__(self) -> str:
        return section_text(self._outline())

    def _repr_markdown_(self) -> str:
        return f"**{self['title']}**\n\n{blocks_markdown(self._outline()['blocks'])}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _outline(self) -> Step:
        tables = [
            table(self["captions"][name], list(rows[0]), map(_cells, rows))
            for name, rows in self["tables"].items()
            if rows
        ]
        return step(self["title"], self["setting"], *tables)


def _cells(row: dict[str, Any]) -> list[str]:
    return [cell_text(value, infinities=("inf", "-inf")) for value in row.values()]


def experiment(
    title: str, setting: str, tables: Mapping[str, tuple[str, Rows]], figure: Sequence[Panel]
) -> Experiment:
    """`tables` gives a caption and the rows under each table's name."""
    return Experiment(
        title=title,
        setting=setting,
        tables={name: to_json(rows) for name, (_, rows) in tables.items()},
        captions={name: caption for name, (caption, _) in tables.items()},
        figure=to_json(list(figure)),
    )


def _several(entry: schema.Schema) -> schema.Schema:
    return {"type": "array", "items": entry, "minItems": 1, "maxItems": 1000}


_CHANCE = schema.number("", minimum=0, maximum=1)
_LOOKAHEAD = schema.integer("", minimum=0)
_SETTINGS = schema.record(
    {
        "accuracy": _CHANCE,
        "discount": _CHANCE,
        "accuracies": _several(_CHANCE),
        "discounts": _several(_CHANCE),
        "horizons": _several(schema.integer("", minimum=1, maximum=100)),
        "lookahead": _LOOKAHEAD,
        "lookaheads": _several(_LOOKAHEAD),
    }
)
_VALIDATOR = Validator(_SETTINGS)


def checked(**settings: Any) -> list[Any]:
    """The settings as floats or sorted lists of them. A bad one raises InputError."""
    given = {key: list(x) if isinstance(x, range) else x for key, x in settings.items()}
    if faults := _VALIDATOR.faults(given):
        raise InputError(*faults.values())
    return [sorted(set(map(to_number, x))) if is_list(x) else to_number(x) for x in given.values()]


def column(rows: Rows, key: str) -> list[float]:
    """One column as floats, with NaN for a value that does not exist."""
    return [float("nan" if row[key] is None else row[key]) for row in rows]
