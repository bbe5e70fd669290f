"""The shipped assignments. Each is a module for its numbers and a TOML file for its words."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, reduce
from importlib import import_module
from pathlib import Path
from typing import Any

from math_ai_agents.exercises.own import OwnQuestion, from_file, from_outline
from math_ai_agents.exercises.own_file import read_question_file
from math_ai_agents.exercises.phrases import LANGUAGES, in_each_language, phrase, shipped
from math_ai_agents.exercises.questions import Assignment, Part, Question, Recipe
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest

NAMES = ("used-car", "bay-bridge", "three-state", "four-square", "tiger", "beliefs")


def find_assignment(name: str, own: Sequence[Mapping[str, Any]] = ()) -> Assignment:
    """An assignment as a student's machine knows it, given the outlines of any own questions."""
    if name not in NAMES and not own:
        raise InputError(Fault("assignment", f"found {quote(name)}", suggest(name, NAMES)))
    return reduce(_adding, map(from_outline, own), _starting_point(name))


def load_assignments(folder: Path | None = None) -> dict[str, Assignment]:
    """Every assignment, with the instructor's own questions from the TOML files in `folder`."""
    assignments = {name: _shipped_assignment(name) for name in NAMES}
    files = folder.glob("[!.]*.[tT][oO][mM][lL]") if folder else ()
    for path in sorted(files, key=lambda path: path.name):
        try:
            fields = read_question_file(path)
            name = fields["assignment"].lower()
            assignments[name] = _adding(
                assignments.get(name) or _starting_point(name), from_file(fields)
            )
        except InputError as error:
            faults = (replace(fault, path=f"{path.name}: {fault.path}") for fault in error.faults)
            raise InputError(*faults) from None
    return assignments


def _starting_point(name: str) -> Assignment:
    if name in NAMES:
        return _shipped_assignment(name)
    instructions = {each: phrase("instructions", each) for each in LANGUAGES}
    return Assignment(name, in_each_language(name), instructions, [], [])


def _adding(assignment: Assignment, own: OwnQuestion) -> Assignment:
    questions, recipes = assignment.questions, assignment.recipes
    for field, ours, taken in (
        ("the file's name", [own.question.id], [question.id for question in questions]),
        ("parts", own.question.names, [name for each in questions for name in each.names]),
        (
            "numbers",
            vars(own.recipe.original),
            [n for each in recipes for n in vars(each.original)],
        ),
    ):
        if shared := sorted({*ours} & {*taken}):
            found = f"{quote(shared[0])} is already used in {assignment.name}"
            raise InputError(Fault(field, found, "Choose another name."))
    return replace(
        assignment,
        questions=[*questions, own.question],
        recipes=[*recipes, own.recipe],
        own=[*assignment.own, own.outline],
    )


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
