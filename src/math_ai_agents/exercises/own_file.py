"""An instructor's question file: its fields, and the little formulas inside it."""

import ast
import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from keyword import iskeyword
from math import prod
from pathlib import Path
from typing import Any

from math_ai_agents.exercises.phrases import LANGUAGES, in_each_language
from math_ai_agents.inputs import schema
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest
from math_ai_agents.inputs.numbers import to_number
from math_ai_agents.inputs.validation import Validator

MOST_COMBINATIONS = 500
_RESERVED = {"my", "sheet", "Sheet", "STUDENT_ID", "analyze", "metrics", "globals"}
_ARITHMETIC = (
    *(ast.Expression, ast.BinOp, ast.UnaryOp, ast.Name, ast.Load, ast.Constant),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.USub, ast.UAdd),
)


def _field(kind: str | list[str], description: str, **more: Any) -> dict[str, Any]:
    return {"type": kind, "description": description, **more}


def _text(description: str) -> dict[str, Any]:
    languages = {each: _field("string", "The text in this language.") for each in LANGUAGES}
    return schema.record(languages) | _field(["string", "object"], description, minProperties=1)


_PART = schema.record(
    {
        "metric": _field("string", 'The right answer, such as "expected_values[0]".'),
        "points": _field("number", "What the part is worth.", exclusiveMinimum=0, maximum=1000),
        "label": _text("A comment beside the variable."),
        "options": _field("array", "The names to choose from.", items={"type": "string"}),
        "tolerance": _field("number", "What rounded working may add.", minimum=0),
        "exact": _field("boolean", "Whether to allow no rounding."),
        "mistakes": _field("object", "What each mistake gives."),
    },
    required=["metric"],
)
_VALUES = _field("array", "The values to draw from.", minItems=1, items={"type": "number"})
_VALIDATOR = Validator(
    schema.record(
        {
            "assignment": _field("string", "The assignment to add the question to, or a new name."),
            "prompt": _text("The question, in Markdown."),
            "story": _text("Shown to each student, with each {number} filled in."),
            "numbers": _field("object", "Each number's values.", additionalProperties=_VALUES),
            "chapter": _field(["integer", "string"], "The chapter that finds the answers."),
            "inputs": _field("object", "The chapter's inputs."),
            "parts": _field("object", "The variables to set.", additionalProperties=_PART),
            "points": _field(
                "number", "A written answer's points.", exclusiveMinimum=0, maximum=1000
            ),
            "solution": _text("A written answer's model solution."),
        },
        required=["assignment", "prompt"],
    )
)


def read_question_file(path: Path) -> dict[str, Any]:
    """The file's checked fields, with its name as the `id`."""
    try:
        fields = tomllib.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(Fault("TOML", str(error), "Mend it, and save it as UTF-8.")) from None
    faults = list(_VALIDATOR.faults(fields).values())
    fields["id"] = path.stem
    if faults := faults or list(_faults(fields)):
        raise InputError(*faults)
    for values in fields.get("numbers", {}).values():
        values[:] = map(_as_number, values)
    for table in (fields, *fields.get("parts", {}).values()):
        table |= {key: _as_number(table[key]) for key in ("points", "tolerance") if key in table}
    return fields


def _as_number(value: float | str) -> float:
    """As in all inputs, a number may be text such as "1/4". A whole number stays whole."""
    return to_number(value) if isinstance(value, str) else value


def _faults(fields: Mapping[str, Any]) -> Iterator[Fault]:
    numbers, parts = fields.get("numbers", {}), fields.get("parts", {})
    for key in ("assignment", "id"):
        if not re.fullmatch(r"[A-Za-z0-9][\w-]{0,26}", fields[key], re.ASCII):
            remedy = "Use at most 27 letters without accents, digits and hyphens."
            yield Fault(
                key if key != "id" else "the file's name", f"is {quote(fields[key])}", remedy
            )
    needed, unused = ["points", "solution"], ["chapter", "inputs"]
    if parts:
        needed, unused = unused, needed
    kind = f"A question {'with' if parts else 'without'} [parts]"
    yield from (
        Fault(key, "is missing", f"{kind} needs it.") for key in needed if key not in fields
    )
    yield from (Fault(key, "has no use", f"{kind} takes none.") for key in unused if key in fields)
    for table, names in (("numbers", numbers), ("parts", parts)):
        for name in names:
            if not (name.isidentifier() and name.isascii()) or iskeyword(name) or name in _RESERVED:
                yield Fault(table, f"has {quote(name)}", "Choose another name, such as p_rain.")
    if (count := prod(map(len, numbers.values()))) > MOST_COMBINATIONS:
        remedy = f"Each is solved once to check it, so the limit is {MOST_COMBINATIONS}."
        yield Fault("numbers", f"make {count} combinations", remedy)
    for name in numbers:
        if any(f"{{{name}}}" in text for text in in_each_language(fields["prompt"]).values()):
            remedy = "The prompt is the same for everyone. Move that sentence to `story`."
            yield Fault("prompt", f"has {{{name}}}", remedy)
    story = " ".join(in_each_language(fields.get("story", "")).values())
    for name in sorted(set(re.findall(r"\{(\w+)\}", re.sub(r"\$[^$]*\$", "", story))) - {*numbers}):
        yield Fault(
            "story", f"has {{{name}}}, which is not in [numbers]", suggest(name, [*numbers])
        )


def as_python(value: Any, names: Collection[str]) -> str:
    """Python for a value of the file. Text such as "=1 - p_rain" becomes `1 - my.p_rain`."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key!r}: {as_python(x, names)}' for key, x in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(as_python(entry, names) for entry in value)}]"
    if isinstance(value, str) and value.startswith("="):
        return _formula(value, names)
    if not isinstance(value, str | int) and not (isinstance(value, float) and abs(value) < 1e300):
        raise InputError(Fault("inputs", f"has {value}", "Give a finite number or text."))
    return repr(value)


def _formula(text: str, names: Collection[str]) -> str:
    remedy = "A formula may use numbers, the names in [numbers], brackets and + - * /."
    refusal = InputError(Fault("formula", f"found {quote(text)}", remedy))
    try:
        tree = ast.parse(text[1:].strip(), mode="eval")
    except SyntaxError, ValueError:
        raise refusal from None
    for node in ast.walk(tree):
        if not isinstance(node, _ARITHMETIC) or type(getattr(node, "value", 0)) not in (int, float):
            raise refusal
        if isinstance(node, ast.Name):
            if node.id not in names:
                found = f"{quote(text)} has an unknown name"
                raise InputError(Fault("formula", found, suggest(node.id, list(names))))
            node.id = f"my.{node.id}"
    return ast.unparse(tree)


def metric_path(text: str) -> list[str | int]:
    """`comparison[0].return` as its keys."""
    if not re.fullmatch(r"\w+(\[-?\d+\]|\.\w+)*", text):
        raise InputError(Fault("metric", f"found {quote(text)}", 'Write it like "values[0]".'))
    return [int(index) if index else key for index, key in re.findall(r"\[(.+?)\]|(\w+)", text)]
