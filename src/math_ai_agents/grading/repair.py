"""Line a submitted notebook up with the release, whatever has happened to its cells.

Nothing that the student wrote is dropped, and none of their metadata is kept: not a tag that
skips a cell, and not a cell's claim to be worth points.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise

from math_ai_agents.exercises import Assignment
from math_ai_agents.grading.notebooks import ID_VARIABLE, Cell, Role, cell_id, grade_id, plain_cell
from math_ai_agents.grading.submission import Held
from math_ai_agents.grading.words import Note

_SHEET = re.compile(r"""^sheet = Sheet\(["']([\w-]+)["']""", re.MULTILINE)


@dataclass
class Placed:
    """A cell, with the question in whose part of the notebook it stands.

    Attributes:
        role: None for a cell that the student added.
        untouched: It is as it was handed out.
    """

    cell: Cell
    role: Role | None
    question: str | None
    untouched: bool


class Release:
    """The notebook that was handed out, ready to repair any number of submissions."""

    def __init__(self, assignment: Assignment, cells: list[Cell]) -> None:
        self.assignment = assignment
        self.cells = {cell["id"]: cell for cell in cells}
        self._texts = {_squeezed(cell): cell["id"] for cell in cells if _locked(cell)}
        self._parts: dict[str, tuple[Role, str | None]] = {
            cell_id(assignment, role): (role, None) for role in ("title", "student", "setup")
        }
        self._definitions = {cell_id(assignment, "student"): _defining([ID_VARIABLE])}
        for question in assignment.questions:
            for role in ("prompt", "answer", "check"):
                self._parts[cell_id(assignment, role, question)] = (role, question.id)
            if question.names:
                answer = cell_id(assignment, "answer", question)
                self._definitions[answer] = _defining(question.names)

    def blank(self) -> list[Placed]:
        """The notebook with nothing filled in, to stand for a file that cannot be read."""
        return self._place([(name, dict(cell)) for name, cell in self.cells.items()])

    def repair(self, cells: list[Cell]) -> tuple[list[Placed], list[Note]]:
        """Every released cell once, the student's own among them, and what had to be done."""
        faults: dict[str, list[str]] = defaultdict(list)
        names = self._identify(cells)
        sheets = {name for cell in cells for name in _SHEET.findall(cell["source"])}
        if (sheets and self.assignment.name not in sheets) or not any(
            self._parts.get(name or "", (None, None))[1] for name in names
        ):
            raise Held("foreign")
        lined_up: list[tuple[str | None, Cell]] = []
        seen = set()
        for name, cell in zip(names, cells, strict=True):
            if name and name in seen:
                faults["duplicated"].append(name)
            elif name:
                seen.add(name)
                restored = self._restore(name, cell, faults)
                lined_up.append((name, restored))
                if _squeezed(restored) == _squeezed(cell):
                    continue
            lined_up.append((name, plain_cell(cell["cell_type"], cell["source"], "")))
        self._add_missing(lined_up, seen, faults)
        prefix = f"{self.assignment.name}-"
        notes = [
            {"code": code, "cells": _few([name.removeprefix(prefix) for name in found])}
            for code, found in faults.items()
        ]
        return self._place(lined_up), notes

    def _identify(self, cells: list[Cell]) -> list[str | None]:
        """The released cell that each one is: by its id, by its text, or by what it defines."""
        names = [
            next((name for name in (grade_id(cell), cell["id"]) if name in self.cells), None)
            or self._texts.get(_squeezed(cell))
            for cell in cells
        ]
        for name, pattern in self._definitions.items():
            if name not in names:
                free = (n for n, cell in enumerate(cells) if not names[n] and "outputs" in cell)
                if (n := next((n for n in free if pattern.search(cells[n]["source"])), -1)) >= 0:
                    names[n] = name
        for before, name in pairwise(self.cells):  # a written answer follows its prompt
            if (
                name not in names
                and before in names
                and self.cells[name]["cell_type"] == "markdown"
            ):
                n = names.index(before) + 1
                if not _locked(self.cells[name]) and n < len(cells) and not names[n]:
                    names[n] = name
        return names

    def _restore(self, name: str, cell: Cell, faults: dict[str, list[str]]) -> Cell:
        released = self.cells[name]
        if grade_id(cell) != name or cell["cell_type"] != released["cell_type"]:
            faults["recognised"].append(name)
        if not _locked(released):
            return released | {"source": cell["source"]}
        if _squeezed(cell) != _squeezed(released):
            faults["changed"].append(name)
        return dict(released)

    def _add_missing(
        self, lined_up: list[tuple[str | None, Cell]], seen: set[str], faults: dict[str, list[str]]
    ) -> None:
        """Each goes before the next released cell, except that the setup must follow the id."""
        position = len(lined_up)
        student, setup = (cell_id(self.assignment, role) for role in ("student", "setup"))
        for name in reversed(self.cells):
            present = [cell["id"] for _, cell in lined_up]
            if name in seen:
                position = present.index(name)
                continue
            if name == setup:
                position = present.index(student) + 1 if student in seen else 0
            lined_up.insert(position, (name, dict(self.cells[name])))
            faults["missing"].insert(0, name)

    def _place(self, lined_up: list[tuple[str | None, Cell]]) -> list[Placed]:
        placed, question = [], None
        for number, (name, cell) in enumerate(lined_up):
            role, question = self._parts.get(name or "", (None, question))
            untouched = name is not None and _squeezed(cell) == _squeezed(self.cells[name])
            if not cell["id"]:
                cell["id"] = f"added-{number}"
                role = role if role == "answer" or untouched else None
            placed.append(Placed(cell, role, question, untouched))
        return placed


def _defining(names: list[str]) -> re.Pattern[str]:
    either = "|".join(map(re.escape, names))
    return re.compile(
        rf"^(?:def +(?:{either})\b|[\w, ]{{0,200}}\b(?:{either})\b[\w, ]{{0,200}}=)", re.M
    )


def _locked(released: Cell) -> bool:
    return not released["metadata"]["nbgrader"]["solution"]


def _squeezed(cell: Cell) -> str:
    return "".join(cell["source"].split())


def _few(names: list[str]) -> str:
    return ", ".join(names[:4] + ["…"] * (len(names) > 4))
