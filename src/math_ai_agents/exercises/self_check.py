"""The marker's verdict on one answer, at once and without the right answer."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np

from math_ai_agents.exercises.data import plain
from math_ai_agents.exercises.keys.choices import Choice, Options, Policy
from math_ai_agents.exercises.keys.key import FORM_FAULTS, Key, Verdict
from math_ai_agents.exercises.keys.numeric import Number, Vector
from math_ai_agents.exercises.phrases import check_language, feedback
from math_ai_agents.inputs.errors import Fault, InputError, quote

_SIGNS = {
    "right": ("✓", "#009e73"),
    "wrong": ("✗", "#d55e00"),
    "ask": ("?", "#e69f00"),
    "neutral": ("•", "#888888"),
}


@dataclass(frozen=True)
class Line:
    name: str
    verdict: Verdict
    language: str

    @property
    def sign(self) -> tuple[str, str]:
        if self.verdict.code in ("blank", "received"):
            return _SIGNS["neutral"]
        if self.verdict.code in FORM_FAULTS:
            return _SIGNS["ask"]
        return _SIGNS["right" if self.verdict.credit == 1 else "wrong"]

    @property
    def words(self) -> str:
        return ": ".join(filter(None, [self.name, feedback(self.verdict, self.language)]))


@dataclass(frozen=True, repr=False)
class Checked:
    """Shows as a verdict in Jupyter and at the prompt, and is true if all of it is right."""

    lines: Sequence[Line]

    def __bool__(self) -> bool:
        return bool(self.lines) and all(line.verdict.credit == 1 for line in self.lines)

    def __repr__(self) -> str:
        return "\n".join(f"{line.sign[0]} {line.words}" for line in self.lines)

    def _repr_html_(self) -> str:
        return "".join(
            f'<div class="tex2jax_ignore mathjax_ignore" style="border-left: 4px solid '
            f'{line.sign[1]}; padding: 0.3em 0.7em; margin: 0.2em 0">'
            f"<b>{line.sign[0]}</b> {escape(line.words)}</div>"
            for line in self.lines
        )


def check(
    answer: object,
    expected: object,
    mistakes: Mapping[str, Any] | None = None,
    *,
    names: Sequence[str] = (),
    options: Iterable[str] | None = None,
    tolerance: float = 0.0,
    exact: bool = False,
    language: str = "en",
) -> Checked:
    """Say whether the answer is right and, if it is not, what probably went wrong.

    >>> check("84.2 %", 16 / 19)
    ✓ Correct.
    >>> check(0.8, 16 / 19, {"Did you use the prior?": 0.8})
    ✗ That is not right. Did you use the prior?

    Args:
        answer: The student's answer. `...` and None mean that there is none yet.
        expected: A metric of a report: a number, a list or table of numbers, a name, a list of tied
            names (`best_actions`), or such a list for each state (`policy`).
        mistakes: What each mistake would give, keyed by a hint or by a label of `phrases.toml`.
        names: The names of a list's entries, so that a dict may stand for it.
        options: The names on offer, so that a misspelt one is pointed out.
        tolerance: How far a number may be off, beyond the rounding of the result itself.
        exact: Allow no rounding, as for a count.
        language: "en" or "cs".
    """
    key = key_for(expected, mistakes or {}, names, options, tolerance, exact)
    return Checked([Line("", key.judge(plain(answer)), check_language(language))])


def key_for(
    expected: object,
    mistakes: Mapping[str, Any],
    names: Sequence[str] = (),
    options: Iterable[str] | None = None,
    tolerance: float = 0.0,
    exact: bool = False,
) -> Key:
    """The kind of key that suits the expected value."""
    right = plain(expected)
    wrong = {label: plain(value) for label, value in mistakes.items()}
    leaves = _leaves(right)
    if leaves and all(type(leaf) in (int, float) or leaf in ("inf", "-inf") for leaf in leaves):
        right = _numbers("expected", right)
        numbers = {
            hint: _numbers("mistakes", value, np.shape(right)) for hint, value in wrong.items()
        }
        if isinstance(right, list):
            return Vector(right, numbers, names, tolerance, exact)
        return Number(right, numbers, tolerance, exact)
    if not leaves or not all(isinstance(leaf, str) for leaf in leaves):
        remedy = "Give a number, a name, or a list of either."
        raise InputError(Fault("expected", f"found {quote(expected)}", remedy))
    known = [*leaves, *_leaves(list(wrong.values()))]
    offered = Options(map(str, known), closed=False) if options is None else Options(options)
    if isinstance(right, str) or all(isinstance(entry, str) for entry in right):
        return Choice(leaves, offered, {label: _leaves(value) for label, value in wrong.items()})
    # A terminal state has no action, and is left out.
    acting = [n for n, best in enumerate(right) if best]
    policies = {
        hint: [best for best in map(_leaves, value) if best]
        for hint, value in wrong.items()
        if isinstance(value, list | tuple)
    }
    states = [names[n] for n in acting] if len(names) == len(right) else names
    return Policy([_leaves(right[n]) for n in acting], offered, policies, states)


def _numbers(field: str, value: Any, shape: tuple[int, ...] | None = None) -> Any:
    with suppress(TypeError, ValueError):
        numbers = np.asarray(value, dtype=float)
        if shape in (None, numbers.shape) and not (shape is None and np.isnan(numbers).any()):
            return numbers.tolist()
    remedy = "Give numbers, in the same shape for the right answer and for each mistake."
    raise InputError(Fault(field, f"found {quote(value)}", remedy))


def _leaves(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return [leaf for entry in value for leaf in _leaves(entry)]
    return [value]
