"""Whose file is this? The path decides, because the LMS writes it and a student cannot."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from unicodedata import normalize

from math_ai_agents.exercises import normal_id
from math_ai_agents.grading.hand_ins import HandIn
from math_ai_agents.grading.roster import Student, plain, usable_id
from math_ai_agents.grading.submission import typed_id

_MOODLE = re.compile(r"(?P<name>.+?)_\d+_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<name>.*?)_(?P<late>late_)?(?P<user>\d+)_\d+_(?P<file>.+)", re.I)


@dataclass(frozen=True)
class Owner:
    """`file` is the name that the student gave it; `note` is the code of a note, if one is due.

    `claimed_by` is the file or the LMS's folder, if only the id typed in it says whose it is.
    """

    student: str
    file: str
    note: str | None = None
    from_lms: bool = False
    claimed_by: str | None = None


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
            names = [student.name, student.last_name + student.first_name, student.email]
            for name in names + [student.id] * (not student.id.isascii()):
                for spelling in filter(None, map(plain, _spellings(name))):
                    self._names[spelling].add(student.id)

    def find(self, hand_in: HandIn) -> Owner | None:
        path = hand_in.path
        for part in path.parts:
            if moodle := _MOODLE.fullmatch(part):
                file = moodle["file"] if part == path.name else path.name
                owner = self._named(moodle["name"], hand_in, file, part[: moodle.start("file")])
                return owner and replace(owner, from_lms=True)
        for folder in path.parts[:-1]:
            if owner := self._known(folder, hand_in, path.name):
                return owner
        if canvas := _CANVAS.fullmatch(path.name):
            user, file = canvas["user"], canvas["file"]
            owner = Owner(self._canvas_ids[user], file) if user in self._canvas_ids else None
            owner = owner or self._named(canvas["name"], hand_in, file, user)
            owner = owner or self._known(user, hand_in, file)
            return owner and replace(owner, note="late" if canvas["late"] else None, from_lms=True)
        rest = re.sub(re.escape(self._assignment), "", path.stem, flags=re.I).strip("-_ ")
        for word in (path.stem, rest, re.sub(r" ?\(\d+\)$", "", rest).strip("-_ ")):
            if owner := self._known(word, hand_in, f"{self._assignment}{path.suffix}"):
                return owner
        return self._guess(hand_in, anonymous=not any(map(str.isalpha, rest)))

    def _known(self, word: str, hand_in: HandIn, file: str) -> Owner | None:
        student = self._ids.get(normal_id(word))
        return Owner(student, file) if student else self._named(word, hand_in, file)

    def _named(self, name: str, hand_in: HandIn, file: str, sender: str = "") -> Owner | None:
        """Between namesakes, the typed id decides."""
        namesakes = self._names.get(plain(name), set())
        if len(namesakes) < 2:
            return Owner(min(namesakes), file) if namesakes else None
        student = self._ids.get(normal_id(typed_id(hand_in.read())), "")
        sender = sender or str(hand_in.path)
        return Owner(student, file, claimed_by=sender) if student in namesakes else None

    def _guess(self, hand_in: HandIn, *, anonymous: bool) -> Owner | None:
        path: PurePosixPath = hand_in.path
        folders = [part for part in path.parts[:-1] if part != self._assignment]
        if not self._ids and folders:
            return Owner(folders[-1], path.name) if usable_id(folders[-1]) else None
        if folders or not (anonymous or not self._ids):
            return None  # it bears a name that we do not know
        typed = normal_id(typed_id(hand_in.read()))
        student = self._ids.get(typed) if self._ids else typed
        if not student or not usable_id(student):
            return None
        return Owner(student, path.name, "owner-typed", claimed_by=str(path))


def _spellings(name: str) -> list[str]:
    """A name, and what it turns into in a zip made on macOS or in Windows's Explorer.

    Those do not say how their names are encoded, so they are read as cp437, the format's default.
    """
    written = [normalize(form, name).encode() for form in ("NFC", "NFD")]
    written += [name.encode(page, errors="replace") for page in ("cp852", "cp850")]
    return [name, *(each.decode("cp437") for each in written)]
