"""What a student handed in, read without trusting any of it."""

import json
import re
from dataclasses import asdict, dataclass, field
from datetime import datetime
from hashlib import sha256
from pathlib import Path
from typing import BinaryIO

from nbgrader.utils import parse_utc

from math_ai_agents.grading.course import Course, save_json
from math_ai_agents.grading.notebooks import ID_VARIABLE, Cell, plain_cell
from math_ai_agents.grading.sandbox.limits import MEGABYTE
from math_ai_agents.grading.words import Note
from math_ai_agents.inputs.errors import Fault, InputError, quote

MOST_MEGABYTES = 100
TIMESTAMP = "timestamp.txt"
_MOST_CELLS = 5000
_LISTED_NUMBER = re.compile(r"`my\.(\w+) = ([-\d.e]+)`")
_TYPED_ID = re.compile(rf"""^{ID_VARIABLE}[ \t]*=[ \t]*["']?([^"'\n#]{{0,200}})""", re.MULTILINE)


class Held(Exception):
    """The submission cannot be marked until the instructor has looked at it."""

    def __init__(self, code: str, **details: object) -> None:
        super().__init__(code)
        self.note: Note = {"code": code, **details}


@dataclass
class Receipt:
    """What we know of one file. It is kept out of `submitted/`, where students' files land."""

    digest: str
    notes: list[Note] = field(default_factory=list)
    accepted: str | None = None
    """The numbers to mark on after the instructor reviewed a hold: `own` or `typed`."""

    def save(self, course: Course, assignment: str, student: str) -> None:
        save_json(_receipt_path(course, assignment, student), asdict(self))


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes]
    timestamp: datetime | None
    receipt: Receipt

    def cells(self, assignment: str) -> tuple[list[Cell], list[Note]]:
        """Raises Held unless there is one notebook to mark."""
        if not self.files:
            raise Held("no-file")
        if len(set(self.files.values())) > 1:
            raise Held("several", files=", ".join(self.files))
        name, content = next(iter(self.files.items()))
        renamed = [] if name == f"{assignment}.ipynb" else [{"code": "renamed", "file": name}]
        return read_cells(content), renamed


def read_submission(course: Course, assignment: str, student: str) -> Submission:
    folder = course.folder("submitted", assignment, student)
    # A link could point at the solutions, or at a classmate's work.
    paths = [
        path for path in sorted(folder.glob("[!.]*")) if path.is_file() and not path.is_symlink()
    ]
    paths = [path for path in paths if path.name != TIMESTAMP]
    files = {}
    for path in [path for path in paths if path.suffix.lower() == ".ipynb"] or paths:
        with path.open("rb") as file:
            files[path.name] = read_capped(file)
    receipt = Receipt(digest_of(list(files.values())))
    if (path := _receipt_path(course, assignment, student)).exists():
        saved = Receipt(**json.loads(path.read_bytes()))
        receipt = saved if saved.digest == receipt.digest else receipt
    stamp = folder / TIMESTAMP
    timestamp = parse_timestamp(stamp.read_bytes(), str(stamp)) if stamp.exists() else None
    return Submission(student, files, timestamp, receipt)


def read_capped(file: BinaryIO) -> bytes:
    """Enough to tell that a file is too large, however far it would unpack."""
    pieces = (file.read(MEGABYTE) for _ in range(MOST_MEGABYTES + 1))
    return b"".join(pieces)


def digest_of(contents: list[bytes]) -> str:
    return sha256(b"".join(sorted({sha256(each).digest() for each in contents}))).hexdigest()


def parse_timestamp(content: bytes, place: str) -> datetime | None:
    """nbgrader's own record of when a notebook came, in UTC."""
    text = content.decode(errors="replace").strip()
    try:
        return parse_utc(text) if text else None
    except ValueError, OverflowError:
        remedy = "Write it like 2027-03-01 18:00:00 UTC."
        raise InputError(Fault(place, f"found {quote(text)}", remedy)) from None


def read_cells(content: bytes) -> list[Cell]:
    """Each cell's type, id, source and metadata. Of saved outputs, only the sheet's `numbers`."""
    if len(content) > MOST_MEGABYTES * MEGABYTE:
        raise Held("too-large", megabytes=MOST_MEGABYTES)
    if not content.strip():
        raise Held("empty")
    try:
        notebook = json.loads(content)
    except ValueError, RecursionError:
        raise Held("unreadable") from None
    match notebook:
        case {"cells": list(cells)} if len(cells) <= _MOST_CELLS:
            return list(map(_cell, cells))
    raise Held("unreadable")


def numbers_in(sheet: str) -> dict[str, str]:
    """The plain numbers that a sheet lists."""
    return dict(_LISTED_NUMBER.findall(sheet))


def typed_id(content: bytes) -> str:
    """The id in a notebook, as far as it can be seen without running anything."""
    try:
        found = _TYPED_ID.findall("\n".join(cell["source"] for cell in read_cells(content)))
    except Held:
        return ""
    return str(found[0]).strip() if found else ""


def _cell(saved: object) -> Cell:
    match saved:
        case {"cell_type": "code" | "markdown" | "raw" as kind, "source": str() | list() as lines}:
            assert isinstance(saved, dict)
            cell = plain_cell(kind, _text(lines), str(saved.get("id")))
            metadata = saved.get("metadata")
            if "Sheet(" in cell["source"] and (shown := numbers_in(str(saved.get("outputs")))):
                cell["numbers"] = shown
            return cell | {"metadata": metadata if isinstance(metadata, dict) else {}}
    raise Held("unreadable")


def _receipt_path(course: Course, assignment: str, student: str) -> Path:
    return course.root / "receipts" / assignment / f"{student}.json"


def _text(lines: str | list[object]) -> str:
    return lines if isinstance(lines, str) else "".join(map(str, lines))
