"""An instructor's own questions, and the outline of one that goes into the students' notebook."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import product
from operator import getitem
from typing import Any

import numpy as np

from math_ai_agents.core import analyze, with_changes
from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.choices import Choice, Policy
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.near_ties import near_tie
from math_ai_agents.exercises.own_file import as_python, metric_path
from math_ai_agents.exercises.phrases import in_each_language
from math_ai_agents.exercises.questions import Numbers, Part, Question, Recipe
from math_ai_agents.exercises.self_check import key_for
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest

# An answer that is 0 on paper comes out of floating point as about this share of the inputs.
_ROUNDING_ERROR = 1e-13


@dataclass(frozen=True)
class OwnQuestion:
    """`outline` is just enough to draw a student's numbers and to check an answer's form."""

    question: Question
    recipe: Recipe
    outline: Mapping[str, Any]


def from_file(fields: Mapping[str, Any]) -> OwnQuestion:
    """Solves every combination of the numbers now, so that none can fail during marking."""
    numbers, parts = fields.get("numbers", {}), fields.get("parts", {})
    combinations = _combinations(numbers)
    keys = [_keys(fields, my) if parts else {} for my in combinations]
    unfair = [n for n, each in enumerate(keys) if not all(key.clear for key in each.values())]
    if len(unfair) == len(keys):
        name, key = next((name, key) for name, key in keys[0].items() if not key.clear)
        rival = "the next best option" if isinstance(key, Choice | Policy) else "a mistake"
        remedy = "Choose numbers that set them further apart, or a smaller tolerance."
        found = f"{rival} cannot be told from the right answer"
        raise InputError(Fault(f"parts.{name}", found, remedy))
    outline = {
        "id": fields["id"],
        "story": fields.get("story", ""),
        "numbers": numbers,
        "skip": unfair,
        "parts": {
            name: [_blank(keys[0][name]), part.get("options")] for name, part in parts.items()
        },
    }
    asked = [
        Part(name, part.get("points", 1), in_each_language(part.get("label", "")))
        for name, part in parts.items()
    ]
    question = Question(
        fields["id"],
        sum(part.points for part in asked) or fields["points"],
        in_each_language(fields["prompt"]),
        in_each_language(_solution(fields) if parts else fields["solution"]),
        asked,
    )
    return OwnQuestion(question, _recipe(outline, lambda my: keys[combinations.index(my)]), outline)


def from_outline(outline: Mapping[str, Any]) -> OwnQuestion:
    """The question as a student's machine knows it. Its keys hold no answers."""
    nothing = in_each_language("")
    parts = [Part(name, 0, nothing) for name in outline["parts"]]
    keys = {
        name: key_for(blank, {}, options=options)
        for name, (blank, options) in outline["parts"].items()
    }
    question = Question(outline["id"], 0, nothing, nothing, parts)
    return OwnQuestion(question, _recipe(outline, lambda _: keys), outline)


def _recipe(outline: Mapping[str, Any], keys: Callable[[Numbers], Mapping[str, Key]]) -> Recipe:
    combinations = _combinations(outline["numbers"])
    fair = [my for n, my in enumerate(combinations) if n not in outline["skip"]]

    def candidates(dice: Dice) -> Iterator[Numbers]:
        yield dice.pick(fair)

    story = in_each_language(outline["story"])
    return Recipe(f"own {outline['id']}", story, combinations[0], candidates, keys)


def _combinations(numbers: Mapping[str, Sequence[float]]) -> list[Numbers]:
    """In an order that does not depend on that of the names."""
    names = sorted(numbers)
    values = product(*(numbers[name] for name in names))
    return [Numbers(**dict(zip(names, each, strict=True))) for each in values]


def _keys(fields: Mapping[str, Any], my: Numbers) -> dict[str, Key]:
    chapter = fields["chapter"]
    try:
        inputs = _evaluate(fields["inputs"], my)
        metrics = analyze(chapter, inputs)["metrics"]

        def mistaken(rule: Any, metric: str) -> Any:
            if not isinstance(rule, dict):
                return _evaluate(rule, my)
            changed = with_changes(chapter, inputs, _evaluate(rule, my))
            return _look_up(analyze(chapter, changed)["metrics"], metric)

        return {
            name: _key(
                name,
                part,
                _look_up(metrics, part["metric"]),
                {
                    hint: mistaken(rule, part["metric"])
                    for hint, rule in part.get("mistakes", {}).items()
                },
                near_tie(part["metric"], metrics, inputs, part.get("tolerance")),
                _ROUNDING_ERROR * _largest(inputs),
            )
            for name, part in fields["parts"].items()
        }
    except InputError as error:
        case = ", ".join(f"{name} = {value}" for name, value in vars(my).items())
        where = f" (with {case})" * bool(case)
        faults = (Fault(each.path, each.found + where, each.remedy) for each in error.faults)
        raise InputError(*faults) from None


def _key(
    name: str,
    part: Mapping[str, Any],
    expected: Any,
    mistakes: Mapping[str, Any],
    near: bool,
    least_tolerance: float,
) -> Key:
    options = part.get("options")
    if options is not None:
        expected = _as_names(expected)
    tolerance = max(part.get("tolerance", 0), least_tolerance)
    key = key_for(expected, mistakes, (), options, tolerance, part.get("exact", False))
    if isinstance(key, Choice | Policy):
        right = np.hstack(key.expected).tolist()
        if missing := [each for each in right if each not in (options or ())]:
            remedy = "List every name that the student may choose from."
            raise InputError(Fault(f"parts.{name}.options", f"lacks {quote(missing[0])}", remedy))
        return replace(key, close_call=near)
    return key


def _largest(value: Any) -> float:
    if isinstance(value, dict | list):
        return max(map(_largest, value.values() if isinstance(value, dict) else value), default=0)
    return abs(value) if isinstance(value, int | float) else 0


def _as_names(value: Any) -> Any:
    """Where a chapter's inputs give no names, it reports indices."""
    return [_as_names(each) for each in value] if isinstance(value, list) else str(value)


def _evaluate(value: Any, my: Numbers) -> Any:
    try:
        # `as_python` writes only literals, and arithmetic on the question's numbers.
        return eval(as_python(value, vars(my)), {"__builtins__": {}, "my": my})
    except ZeroDivisionError:
        raise InputError(Fault("formula", "divides by 0", "Change the numbers.")) from None


def _look_up(metrics: Mapping[str, Any], metric: str) -> Any:
    first, *rest = metric_path(metric)
    if first not in metrics:
        raise InputError(Fault("metric", f"found {quote(metric)}", suggest(first, list(metrics))))
    try:
        return reduce(getitem, rest, metrics[str(first)])
    except LookupError, TypeError:
        remedy = f"{first} is {quote(metrics[str(first)])}."
        raise InputError(Fault("metric", f"{quote(metric)} is not there", remedy)) from None


def _blank(key: Key) -> Any:
    """Something of the same form as the right answer."""
    if isinstance(key, Choice):
        return "?"
    if isinstance(key, Policy):
        return [["?"]] * len(key.expected)
    return np.zeros(np.shape(key.expected), int).tolist()


def _solution(fields: Mapping[str, Any]) -> str:
    inputs = as_python(fields["inputs"], fields.get("numbers", {}))
    lines = [
        "from math_ai_agents.core import analyze\n",
        f"metrics = analyze({fields['chapter']!r}, {inputs})['metrics']",
    ]
    for name, part in fields["parts"].items():
        lines.append(f"{name} = metrics" + "".join(f"[{x!r}]" for x in metric_path(part["metric"])))
    return "\n".join(lines)
