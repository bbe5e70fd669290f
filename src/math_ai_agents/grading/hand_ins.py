"""The files in a folder or a zip, as paths and contents. Nothing is ever unpacked to disk."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from math_ai_agents.grading.sandbox.limits import MEGABYTE
from math_ai_agents.grading.submission import MOST_MEGABYTES, read_capped
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.report.wording import counted

MOST_FILES, MOST_UNPACKED_MEGABYTES = 20_000, 4096
_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class HandIn:
    """`modified` is in UTC. `packed_as` is a notebook's name in the student's own zip."""

    path: PurePosixPath
    modified: datetime | None
    opener: Callable[[], Any]
    packed_as: str = ""

    def read(self) -> bytes:
        try:
            with self.opener() as file:
                return read_capped(file)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            remedy = "Download the zip again, or unpack it and collect the folder."
            raise InputError(
                Fault(str(self.path), f"cannot be unpacked: {error}", remedy)
            ) from None


@contextmanager
def hand_ins(source: Path) -> Iterator[list[HandIn]]:
    if source.is_dir():
        paths = [path for path in source.rglob("*") if path.is_file() and not path.is_symlink()]
        yield list(map(_unwrapped, _tidy([_on_disk(path, source) for path in paths])))
    elif source.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(source)
        except zipfile.BadZipFile, UnicodeDecodeError:
            fault = Fault(str(source), "is cut short, or is not a zip", "Download it again.")
            raise InputError(fault) from None
        with archive:
            yield list(map(_unwrapped, _members(archive, MOST_UNPACKED_MEGABYTES)))
    else:
        yield [_on_disk(source, source.parent)]


def _members(archive: zipfile.ZipFile, most_megabytes: int) -> list[HandIn]:
    """The sizes that a zip declares can be trusted: `zipfile` never reads past them."""
    members = [each for each in archive.infolist() if not each.is_dir()]
    megabytes = sum(each.file_size for each in members) / MEGABYTE
    if len(members) > MOST_FILES or megabytes > most_megabytes:
        found = f"holds {counted(len(members), 'file')}, which unpack to {megabytes:,.0f} MB"
        remedy = f"The limits are {MOST_FILES:,} files and {most_megabytes:,} MB. Split it."
        raise InputError(Fault(str(archive.filename), found, remedy))
    return _tidy([_zipped(archive, each) for each in members])


def _unwrapped(file: HandIn) -> HandIn:
    """A student's own zip stands for the one notebook in it. Any other stays, and will be held."""

    def notebooks() -> list[HandIn]:
        members = _members(zipfile.ZipFile(io.BytesIO(file.read())), MOST_MEGABYTES)
        return [each for each in members if each.path.suffix.lower() == ".ipynb"]

    if file.path.suffix.lower() == ".zip":
        with suppress(Exception):  # a damaged zip fails in many ways, and must not stop the class
            (notebook,) = notebooks()
            notebook.read()
            path, name = file.path.with_suffix(".ipynb"), notebook.path.name
            # Opened anew when it is read, so that a class's zips are not all in memory.
            return HandIn(path, file.modified, lambda: notebooks()[0].opener(), name)
    return file


def _on_disk(path: Path, root: Path) -> HandIn:
    modified = datetime.fromtimestamp(path.stat().st_mtime, UTC).replace(tzinfo=None)
    return HandIn(PurePosixPath(*path.relative_to(root).parts), modified, partial(path.open, "rb"))


def _zipped(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> HandIn:
    try:  # a zip's times have no zone, so this machine's is assumed
        modified = datetime(*member.date_time).astimezone(UTC).replace(tzinfo=None)
    except ValueError:
        modified = None
    path = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
    return HandIn(path, modified, partial(archive.open, member))


def _tidy(found: list[HandIn]) -> list[HandIn]:
    def litter(part: str) -> bool:
        return part in _LITTER or (part.startswith(".") and part != "..")

    kept = [each for each in found if each.path.parts and not any(map(litter, each.path.parts))]
    return sorted(kept, key=lambda each: each.path)
