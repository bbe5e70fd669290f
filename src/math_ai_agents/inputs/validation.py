"""Check inputs against a schema with jsonschema, and word what it finds."""

import sys
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

import numpy as np
lazy from jsonschema import ValidationError

from math_ai_agents.inputs.errors import Fault, Path, path_text, suggest, value_fault
from math_ai_agents.inputs.numbers import NotANumberError, to_number
from math_ai_agents.inputs.schema import BOUNDS, Schema, match_option

_SIZES = {
    "minItems": "at least {} entries",
    "maxItems": "at most {} entries",
    "minProperties": "at least {} entries",
    "minLength": "at least {} characters",
    "maxLength": "at most {} characters",
}
_TYPES = {
    "object": 'an object: {"key": value, ...}',
    "array": "a list in square brackets",
    "string": "text in double quotes",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "null": "null",
}


class Validator:
    """Checks everything in a schema but its bulk fields (see `schema.py`)."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self._validator = _validator_class()(_for_run_time(schema))

    def faults(self, inputs: object) -> dict[Path, Fault]:
        """Every fault, under the path of the field that it spoils."""
        try:
            errors = list(self._validator.iter_errors(inputs))
        except RecursionError:
            return {(): Fault("inputs", "nests hundreds of levels deep", "Remove the extra ones.")}
        # Unknown keys come last, so that a misspelling replaces the "missing" that it causes.
        errors.sort(key=lambda error: error.validator == "additionalProperties")
        return {path: fault for error in errors for path, fault in _word(error)}


def _for_run_time(node: Any) -> Any:
    if isinstance(node, list):
        return [_for_run_time(child) for child in node]
    if not isinstance(node, dict):
        return node
    if node.get("_bulk"):
        return True
    if "_scalar" in node:
        kept = {key: node[key] for key in ("description", *BOUNDS) if key in node}
        return {"type": node["_scalar"], **kept}
    kept = {key: _for_run_time(child) for key, child in node.items() if not key.startswith("_")}
    if "_builtins" in node:  # to tell someone who left out "builtin" which one they mean
        kept["else"]["_owners"] = {
            key: name for name, record in node["_builtins"].items() for key in record["properties"]
        }
    return kept | {"_described": node["properties"]} if "properties" in node else kept


def _word(error: ValidationError) -> Iterator[tuple[Path, Fault]]:
    path: Path = tuple(error.absolute_path)
    value: Any = error.instance
    schema: Any = error.schema
    rule, wanted = str(error.validator), schema[error.validator]
    fields = schema.get("_described", {})
    if rule == "required":
        for key in (key for key in wanted if key not in value):
            remedy = f"Add it. {fields.get(key, {}).get('description', '')}".strip()
            yield (*path, key), Fault(path_text((*path, key)), "is missing", remedy)
    elif rule == "additionalProperties":
        for key in (key for key in value if key not in fields):
            remedy = suggest(key, list(fields))
            if owner := schema.get("_owners", {}).get(key):
                remedy = f'It is a field of a classic problem, such as "builtin": "{owner}".'
            absent = (f for f in fields if f not in value and remedy == suggest(f, [f]))
            fault = Fault(path_text((*path, str(key))), "is not a known field", remedy)
            yield (*path, next(absent, key)), fault
    else:
        remedy = _remedy(rule, wanted, value) or error.message
        yield path, value_fault(path, value, remedy)


def _remedy(rule: str, wanted: Any, value: object) -> str | None:
    if rule == "enum":
        return suggest(value, wanted)
    if rule in BOUNDS:
        return f"Write a number that is {BOUNDS[rule]} {wanted}."
    if rule in _SIZES:
        return f"Give {_SIZES[rule].format(wanted)}."
    if rule != "type":
        return None
    if wanted == "number":
        try:
            to_number(value)
        except NotANumberError as error:
            return str(error)
    kinds = [wanted] if isinstance(wanted, str) else wanted
    return f"Write {' or '.join(_TYPES[kind] for kind in kinds)}."


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _number_or_none(value: object) -> float | None:
    try:
        return to_number(value)
    except NotANumberError:
        return None


@cache
def _validator_class() -> Any:
    """Draft 2020-12, taught our notation: numbers as text, tuples, NumPy types, any letter case."""
    jsonschema = import_jsonschema()
    standard = jsonschema.Draft202012Validator

    def bound(rule: str) -> Callable[..., Iterator[ValidationError]]:
        def check(validator: object, limit: float, value: object, schema: Schema) -> Iterator[Any]:
            yield from standard.VALIDATORS[rule](validator, limit, _number_or_none(value), schema)

        return check

    def enum(validator: object, options: list[str], value: object, _: Schema) -> Iterator[Any]:
        if match_option(value, options) is None:
            yield jsonschema.ValidationError("not one of the options")

    types = standard.TYPE_CHECKER.redefine_many(
        {
            "array": lambda _, value: is_list(value),
            "boolean": lambda _, value: isinstance(value, bool | np.bool_),
            "number": lambda _, value: _number_or_none(value) is not None,
            "integer": lambda _, value: (x := _number_or_none(value)) is not None and x % 1 == 0,
        }
    )
    keywords = {"enum": enum} | {rule: bound(rule) for rule in BOUNDS}
    return jsonschema.validators.extend(standard, keywords, type_checker=types)


def import_jsonschema() -> ModuleType:
    """Import jsonschema without the 1.5 s that rfc3987-syntax spends on building a parser.

    Jupyter installs that package, and jsonschema then imports it to check the "iri" format, which
    we never use. A stand-in puts the import off until someone else in this process does use it.
    """
    slow = "rfc3987_syntax"
    if slow in sys.modules or find_spec(slow) is None:
        return import_module("jsonschema")
    stand_in = ModuleType(slow)
    vars(stand_in)["is_valid_syntax"] = lambda *args: import_module(slow).is_valid_syntax(*args)
    sys.modules[slow] = stand_in
    try:
        return import_module("jsonschema")
    finally:
        del sys.modules[slow]
