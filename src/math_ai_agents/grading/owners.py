"""Whose file is this? The path decides, because the LMS writes it and a student cannot."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePosixPath

from math_ai_agents.exercises import normal_id
from math_ai_agents.grading.hand_ins import HandIn
from math_ai_agents.grading.roster import Student, plain, usable_id
from math_ai_agents.grading.submission import typed_id

_MOODLE = re.compile(r"(?P<name>.+?)_\d+_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<name>.*?)_(?P<late>late_)?(?P<user>\d+)_\d+_(?P<file>.+)", re.I)


@dataclass(frozen=True)
class Owner:
    """`file` is the name that the student gave it; `note` is the code of a note, if one is due."""

    student: str
    file: str
    note: str | None = None
    from_lms: bool = False


class Owners:
    """With nobody on the roster, a folder's name or else the typed id makes a new student."""

    def __init__(self, students: Iterable[Student], assignment: str) -> None:
        self._assignment = assignment
        self._ids: dict[str, str] = {}
        self._canvas_ids: dict[str, str] = {}
        self._names: dict[str, set[str]] = defaultdict(set)
        for student in students:
            self._ids[normal_id(student.id)] = student.id
            self._canvas_ids[student.lms_user_id] = student.id
            for name in (student.name, student.last_name + student.first_name, student.email):
                if plain(name):
                    self._names[plain(name)].add(student.id)

    def find(self, hand_in: HandIn) -> Owner | None:
        path = hand_in.path
        for part in path.parts:
            if moodle := _MOODLE.fullmatch(part):
                student = self._named(moodle["name"], hand_in)
                file = moodle["file"] if part == path.name else path.name
                return Owner(student, file, from_lms=True) if student else None
        for folder in path.parts[:-1]:
            if student := self._known(folder, hand_in):
                return Owner(student, path.name)
        if canvas := _CANVAS.fullmatch(path.name):
            student = self._canvas_ids.get(canvas["user"]) or self._ids.get(canvas["user"])
            if student := student or self._named(canvas["name"], hand_in):
                return Owner(student, canvas["file"], "late" if canvas["late"] else None, True)
            return None
        rest = re.sub(re.escape(self._assignment), "", path.stem, flags=re.I).strip("-_ ")
        for word in (path.stem, rest, re.sub(r" ?\(\d+\)$", "", rest).strip("-_ ")):
            if student := self._known(word, hand_in):
                return Owner(student, f"{self._assignment}{path.suffix}")
        return self._guess(hand_in, anonymous=not any(map(str.isalpha, rest)))

    def _known(self, word: str, hand_in: HandIn) -> str | None:
        return self._ids.get(normal_id(word)) or self._named(word, hand_in)

    def _named(self, name: str, hand_in: HandIn) -> str | None:
        """Between namesakes, the typed id decides."""
        namesakes = self._names.get(plain(name), set())
        if len(namesakes) > 1:
            namesakes = namesakes & {self._ids.get(normal_id(typed_id(hand_in.read())))}
        return next(iter(namesakes), None)

    def _guess(self, hand_in: HandIn, *, anonymous: bool) -> Owner | None:
        path: PurePosixPath = hand_in.path
        folders = [part for part in path.parts[:-1] if part != self._assignment]
        if not self._ids and folders:
            return Owner(folders[-1], path.name) if usable_id(folders[-1]) else None
        if folders or not (anonymous or not self._ids):
            return None  # it bears a name that we do not know
        typed = normal_id(typed_id(hand_in.read()))
        student = self._ids.get(typed) if self._ids else typed
        return Owner(student, path.name, "owner-typed") if student and usable_id(student) else None
