"""Each student's own numbers, and the answer keys that go with them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from unicodedata import normalize

from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.questions import Assignment, Recipe


@dataclass(frozen=True)
class Variant:
    numbers: Mapping[str, Any]
    keys: Mapping[str, Key]


def normal_id(student: object) -> str:
    """An id without the differences that typing makes: letter case and surrounding space."""
    return "" if student is None else normalize("NFKC", str(student)).strip().casefold()


def variant(assignment: Assignment, course: str, student: object) -> Variant:
    """The student's numbers and keys. An empty id gives the original numbers."""
    drawn = [_draw(recipe, normal_id(course), normal_id(student)) for recipe in assignment.recipes]
    return Variant(
        {name: value for each in drawn for name, value in each.numbers.items()},
        {name: key for each in drawn for name, key in each.keys.items()},
    )


@lru_cache(maxsize=64)
def _draw(recipe: Recipe, course: str, student: str) -> Variant:
    if not student:
        return Variant(vars(recipe.original), recipe.keys(recipe.original))
    candidates = recipe.candidates(Dice("numbers", recipe.name, course, student))
    variants = (Variant(vars(numbers), recipe.keys(numbers)) for numbers in candidates)
    return next(each for each in variants if all(key.clear for key in each.keys.values()))
