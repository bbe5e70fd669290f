"""The parts from which every chapter's JSON Schema is built.

Keys that start with an underscore are notes for this package, and `publish` leaves them out:
`_kind` is the shape in words, `_axes` names a table's axes, and `_bulk` marks a field that may be
large. jsonschema needs seconds for what NumPy checks in milliseconds, so at run time a bulk field
is checked by the code that reads it. The published schema describes it in full.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from math_ai_agents.inputs.limits import MAX_ITEMS, MAX_MAGNITUDE, MAX_SECONDS, ROW_TOLERANCE
from math_ai_agents.inputs.numbers import NUMBER_PATTERN

type Schema = dict[str, Any]

BOUNDS = {
    "minimum": "at least",
    "maximum": "at most",
    "exclusiveMinimum": "greater than",
    "exclusiveMaximum": "less than",
}
_NUMBER: Schema = {
    "type": ["number", "string"],
    "pattern": NUMBER_PATTERN,
    "minimum": -MAX_MAGNITUDE,
    "maximum": MAX_MAGNITUDE,
}
_NAME: Schema = {"type": "string", "minLength": 1}
_SHARED: dict[str, Schema] = {
    "number": _NUMBER,
    "probability": {"$ref": "#/$defs/number", "minimum": 0, "maximum": 1 + ROW_TOLERANCE},
    "names": {
        "type": "array",
        "items": _NAME,
        "minItems": 1,
        "maxItems": MAX_ITEMS,
        "uniqueItems": True,
    },
    "item": _NAME | {"type": ["string", "integer"], "minimum": 0},
}


def record(properties: Mapping[str, Schema], required: Sequence[str] = ()) -> Schema:
    """An object with these fields and no others."""
    return {
        "type": "object",
        "properties": dict(properties),
        "required": list(required),
        "additionalProperties": False,
        "_kind": "object",
    }


def number(description: str, **keywords: float) -> Schema:
    """A number. The keywords are JSON Schema's: `minimum`, `exclusiveMaximum`, `default`."""
    return _shared("number", description, "number") | {"_scalar": "number", **keywords}


def integer(description: str, **keywords: int) -> Schema:
    whole = {"multipleOf": 1, "_scalar": "integer"}
    return _shared("number", description, "whole number") | whole | keywords


def fraction(description: str, **keywords: float) -> Schema:
    """A number from 0 to 1, such as a chance or a discount."""
    return number(description, minimum=0, maximum=1, **keywords)


def discount(default: float) -> Schema:
    """The discount of a built-in model."""
    return fraction("What a reward is worth one step later.", default=default)


def time_limit(description: str, default: float) -> Schema:
    """A number of seconds."""
    return number(description, exclusiveMinimum=0, maximum=MAX_SECONDS, default=default)


def flag(description: str, *, default: bool) -> Schema:
    kind = "true or false"
    return {"description": description, "type": "boolean", "default": default, "_kind": kind}


def text(description: str) -> Schema:
    return {"description": description, "type": "string", "maxLength": 200, "_kind": "text"}


def choice(description: str, *options: str) -> Schema:
    """One of a few words. The first is the default."""
    return {"description": description, "enum": list(options), "default": options[0]}


def bulk(schema: Schema, description: str, kind: str) -> Schema:
    """A field that may be large. Whoever reads it must check everything that `schema` says."""
    return {"description": description, **schema, "_kind": kind, "_bulk": True}


def names(description: str) -> Schema:
    return bulk(_reference("names"), description, "list of names")


def item(description: str) -> Schema:
    """One state, action or observation, by name or by 0-based index."""
    return bulk(_reference("item"), description, "name or index")


def items(description: str) -> Schema:
    """A list of items. One alone needs no brackets."""
    one = _reference("item")
    either = {"anyOf": [one, {"type": "array", "items": one}]}
    return bulk(either, description, "names or indices")


def probabilities(description: str, *axes: str, gaps: bool = False) -> Schema:
    """A table whose last axis sums to 1. With `gaps`, null stands for a row that is left out.

    Each axis is the field that names its items, such as "states".
    """
    table = _reference("probability")
    for depth in range(len(axes)):
        table = _level(_or_null(table) if gaps and depth else table)
    kind = "probabilities, " + " by ".join(axes)
    return bulk(table, description, kind) | {"_axes": axes, "_gaps": gaps, "_sums_to_one": True}


def state_or_belief(description: str) -> Schema:
    belief = probabilities(description, "states")
    either = {"anyOf": [_reference("item"), _level(_reference("probability"))]}
    notes = {key: value for key, value in belief.items() if key.startswith("_")}
    return notes | bulk(either, description, "probabilities by state, or one state")


def rewards(description: str, *axes: str, gaps: bool = False) -> Schema:
    """A table of numbers, in which one number may stand for a whole row."""
    table = _reference("number")
    for _ in axes:
        table = {"anyOf": [_reference("number"), _level(_or_null(table) if gaps else table)]}
    return bulk(table, description, "numbers, " + " by ".join(axes)) | {
        "_axes": axes,
        "_gaps": gaps,
    }


def with_builtins(description: str, written_out: Schema, builtins: Mapping[str, Schema]) -> Schema:
    """A record that is either written out or names a classic: {"builtin": NAME, parameters}."""
    which = {"builtin": {"description": "The name of a classic problem.", "enum": list(builtins)}}
    variants = {
        name: schema | {"properties": which | schema["properties"]}
        for name, schema in builtins.items()
    }
    cases = [
        {"if": {"properties": {"builtin": {"enum": [name]}}}, "then": schema}
        for name, schema in variants.items()
    ]
    return {
        "description": description,
        "type": "object",
        "if": {"required": ["builtin"]},
        "then": {"properties": which, "allOf": cases or [{}]},
        "else": written_out,
        "_kind": "object",
        "_builtins": variants,
    }


def resolve(schema: Schema, value: object) -> Schema:
    """The record that describes `value`, where the schema offers built-ins."""
    if "_builtins" not in schema or not isinstance(value, dict):
        return schema
    if "builtin" not in value:
        return dict(schema["else"])
    name = match_option(value["builtin"], list(schema["_builtins"]))
    return dict(schema["_builtins"].get(name, schema["then"]))


def match_option(word: object, options: Sequence[Any]) -> Any:
    """The option that `word` spells, in any letter case and with -ise or -ize. Else None."""
    if not isinstance(word, str):
        return None
    spelling = word.strip().casefold()
    spellings = (spelling, spelling.replace("mise", "mize"))
    return next((option for option in options if str(option).casefold() in spellings), None)


def publish(schema: Schema, title: str, description: str) -> Schema:
    """The complete, standard schema, for editors and outside validators."""
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": title}
    return dict(_without_notes(head | {"description": description} | schema | {"$defs": _SHARED}))


def _without_notes(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _without_notes(node[key]) for key in node if not key.startswith("_")}
    return [_without_notes(child) for child in node] if isinstance(node, list) else node


def _level(entry: Schema) -> Schema:
    """One axis of a table: a list in axis order, or an object keyed by name."""
    return {"type": ["array", "object"], "items": entry, "additionalProperties": entry}


def _or_null(schema: Schema) -> Schema:
    return {"anyOf": [{"type": "null"}, schema]}


def _reference(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _shared(name: str, description: str, kind: str) -> Schema:
    return {"description": description, **_reference(name), "_kind": kind}


STATES = names("Names for the states, in order. Needed to key a table by state.")
ACTIONS = names("Names for the actions, in order. Needed to key a table by action.")
OBSERVATIONS = names("Names for the observations, in order. Needed to key a table by observation.")
SCALE = {
    "units": text('A label for the rewards, such as "minutes".'),
    "objective": choice(
        "Whether the numbers are rewards to maximize or costs to minimize. Values keep your sign.",
        "maximize",
        "minimize",
    ),
}
