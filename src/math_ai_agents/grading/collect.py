"""Bring the handed-in files into nbgrader's `submitted/`. No file is lost, and none overwritten."""

import re
import shutil
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from math_ai_agents.grading.course import Course, save
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.hand_ins import HandIn, hand_ins
from math_ai_agents.grading.owners import Owner, Owners
from math_ai_agents.grading.roster import Student
from math_ai_agents.grading.submission import (
    TIMESTAMP,
    Receipt,
    digest_of,
    parse_timestamp,
    read_submission,
)
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest

_UNSAFE = re.compile(r'[\\/:*?"<>|\x00-\x1f]')


@dataclass
class Collected:
    """Students by what became of their files, and the files that found no student."""

    new: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    undated: list[str] = field(default_factory=list)
    unmatched: list[Path] = field(default_factory=list)


def collect(
    course: Course,
    book: Gradebook,
    name: str,
    source: Path,
    *,
    student: str | None = None,
    when: datetime | Literal["file"] | None = None,
) -> Collected:
    """`student` owns every file, if given. `when` dates the files that carry no timestamp."""
    course.released(name)
    roster, due = book.students(), book.due(name)
    if student is not None and student not in roster:
        found = f"{quote(student)} is not on the roster"
        raise InputError(Fault("--student", found, suggest(student, list(roster))))
    owners, collected = Owners(roster.values(), name), Collected()
    with hand_ins(source) as files:
        if not files:
            raise InputError(Fault(str(source), "holds no files", "Check the name."))
        stamps = {each.path.parent: each for each in files if each.path.name == TIMESTAMP}
        by_student: dict[str, list[tuple[Owner, HandIn]]] = defaultdict(list)
        unmatched = []
        for file in files:
            owner = Owner(student, file.path.name) if student else owners.find(file)
            if file.path.name == TIMESTAMP or _elsewhere(course, name, file, owner):
                continue
            if owner:
                owner = replace(owner, file=file.packed_as or owner.file)
                by_student[owner.student].append((owner, file))
            else:
                unmatched.append(file)
        unmatched += _take_contested(by_student)
        if not source.resolve().is_relative_to(course.unmatched(name)):
            for file in unmatched:
                path, content = _unmatched_path(course, name, file), file.read()
                if not _settled_mark(path, content).exists():
                    save(path, content)
        book.enrol(map(Student, by_student.keys() - roster.keys()))
        for owned in by_student.values():
            owned = [pair for pair in owned if pair[1].path.suffix.lower() == ".ipynb"] or owned
            owner, file = owned[0]
            # In an LMS's download, a timestamp.txt is one that the student uploaded.
            stamp = _stamp(None if owner.from_lms else stamps.get(file.path.parent), file, when)
            if not stamp and due and any(each.note == "late" for each, _ in owned):
                stamp = f"{due + timedelta(seconds=1)} UTC".encode()
            chosen = student is not None
            _store(course, name, owned, stamp, collected, chosen=chosen, redate=when == "file")
        matched = [file for owned in by_student.values() for _, file in owned]
        _forget_unmatched(course, name, source, matched)
    collected.undated = collected.undated if due else []
    collected.unmatched = course.unmatched_files(name)
    return collected


def _elsewhere(course: Course, name: str, file: HandIn, owner: Owner | None) -> bool:
    """In another assignment's folder, as when a whole `submitted/` is collected."""
    folder = file.path.parent.name
    if owner and (owner.from_lms or owner.student == folder):
        return False
    misplaced = name in file.path.name and folder not in file.path.name
    return folder != name and folder in course.names and not misplaced


def _take_contested(by_student: dict[str, list[tuple[Owner, HandIn]]]) -> list[HandIn]:
    """Two senders who typed one id: giving both files to it would leave the other with a 0."""
    contested = []
    for student, owned in list(by_student.items()):
        if len({owner.claimed_by for owner, _ in owned}) > 1:
            contested += [file for owner, file in owned if owner.claimed_by]
            owned[:] = [pair for pair in owned if not pair[0].claimed_by]
        if not owned:
            del by_student[student]
    return contested


def _stamp(
    given: HandIn | None, file: HandIn, when: datetime | Literal["file"] | None
) -> bytes | None:
    if given and when is None and parse_timestamp(given.read(), str(given.path)):
        return given.read()
    time = file.modified if when == "file" else when
    return f"{time} UTC".encode() if time else None


def _store(
    course: Course,
    name: str,
    owned: list[tuple[Owner, HandIn]],
    stamp: bytes | None,
    collected: Collected,
    *,
    chosen: bool,
    redate: bool,
) -> None:
    """`chosen` files are the ones that the instructor named for this student."""
    student = owned[0][0].student
    contents = {file.read(): owner for owner, file in owned}
    folder, digest = course.folder("submitted", name, student), digest_of(list(contents))
    earlier = read_submission(course, name, student) if folder.exists() else None
    if earlier and earlier.receipt.digest == digest:
        # A second download of the whole class must not make the punctual late.
        collected.unchanged.append(student)
        if stamp and (chosen or redate):
            save(folder / TIMESTAMP, stamp)
        return
    replaced = course.root / "replaced" / name / student
    if earlier and not chosen and (replaced / digest[:8]).exists():
        collected.superseded.append(student)  # the old download, collected once more
        return
    staged = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(staged, ignore_errors=True)
    receipt = Receipt(digest)
    for number, (content, owner) in enumerate(contents.items(), 1):
        several = len(contents) > 1
        save(staged / (f"{number}-{_safe(owner.file)}" if several else f"{name}.ipynb"), content)
        if owner.file != f"{name}.ipynb" and not several:
            receipt.notes.append({"code": "renamed", "file": owner.file})
        if owner.note and {"code": owner.note} not in receipt.notes:
            receipt.notes.append({"code": owner.note})
    if not stamp:
        collected.undated.append(student)
        if earlier and earlier.timestamp:  # handing in again must not undo being late
            stamp = (folder / TIMESTAMP).read_bytes()
    if stamp:
        save(staged / TIMESTAMP, stamp)
    if earlier:
        kept = replaced / earlier.receipt.digest[:8]
        shutil.copytree(folder, kept, symlinks=True, dirs_exist_ok=True)
        shutil.rmtree(folder)
    receipt.save(course, name, student)
    staged.rename(folder)
    (collected.replaced if earlier else collected.new).append(student)


def _unmatched_path(course: Course, name: str, file: HandIn) -> Path:
    """Named so that it can be collected again once the roster knows its owner."""
    parts = [_safe(part).lstrip(".") or "_" for part in file.path.parts[-5:]]
    path = course.unmatched(name).joinpath(*parts)
    if path.exists() and path.read_bytes() != (content := file.read()):
        return path.with_stem(f"{path.stem}-{digest_of([content])[:8]}")
    return path


def _settled_mark(path: Path, content: bytes) -> Path:
    """Left where an unmatched file was, so that collecting again does not bring it back."""
    return path.with_name(f".{digest_of([content, path.name.encode(errors='replace')])[:16]}")


def _forget_unmatched(course: Course, name: str, source: Path, found: list[HandIn]) -> None:
    """Drop our copies of files that have now found their owner."""
    folder = course.unmatched(name)
    root = source.resolve() if source.is_dir() else source.resolve().parent
    for file in found if folder.exists() else ():
        ours = root.is_relative_to(folder) and source.suffix.lower() != ".zip"
        path = root / file.path if ours else _unmatched_path(course, name, file)
        if path.exists():
            if ours:
                _settled_mark(path, path.read_bytes()).touch()
            path.unlink()


def _safe(name: str) -> str:
    return _UNSAFE.sub("_", name).encode(errors="replace")[-200:].decode(errors="ignore")
