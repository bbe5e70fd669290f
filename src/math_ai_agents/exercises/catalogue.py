"""The shipped assignments. Each is a module for its numbers and a TOML file for its words."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from math_ai_agents.exercises.phrases import LANGUAGES, in_each_language, phrase, shipped
from math_ai_agents.exercises.questions import Assignment, Part, Question, Recipe
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest

NAMES = ("used-car", "bay-bridge", "three-state", "four-square", "tiger", "beliefs")


def find_assignment(name: str, own: Sequence[Mapping[str, Any]] = ()) -> Assignment:
    """A shipped assignment by its name."""
    if name not in NAMES:
        raise InputError(Fault("assignment", f"found {quote(name)}", suggest(name, NAMES)))
    return _shipped_assignment(name)


def load_assignments(folder: Path | None = None) -> dict[str, Assignment]:
    """Every assignment, with the instructor's own questions from the TOML files in `folder`."""
    return {name: find_assignment(name) for name in NAMES}


@cache
def _shipped_assignment(name: str) -> Assignment:
    stem = name.replace("-", "_")
    module = import_module(f"math_ai_agents.exercises.assignments.{stem}")
    words = shipped(f"assignments/{stem}.toml")
    credit, story = in_each_language(words["credit"]), in_each_language(words["story"])
    return Assignment(
        name,
        words["title"],
        {each: f"{credit[each]}\n\n{phrase('instructions', each)}" for each in LANGUAGES},
        [_question(entry) for entry in words["questions"]],
        [Recipe(name, story, module.ORIGINAL, module.candidates, module.keys, module.TASKS)],
    )


def _question(entry: Mapping[str, Any]) -> Question:
    parts = [
        Part(name, part.get("points", 1), {x: part[x] for x in LANGUAGES}, part.get("arguments"))
        for name, part in entry.get("parts", {}).items()
    ]
    return Question(
        entry["id"],
        sum(part.points for part in parts) or entry["points"],
        in_each_language(entry["prompt"]),
        in_each_language(entry["solution"]),
        parts,
    )
