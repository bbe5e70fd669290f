"""The files in a folder or a zip, as paths and contents. Nothing is ever unpacked to disk."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from math_ai_agents.grading.submission import read_capped
from math_ai_agents.inputs.errors import Fault, InputError

_LITTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class HandIn:
    """`modified` is in UTC."""

    path: PurePosixPath
    modified: datetime | None
    opener: Callable[[], Any]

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
        yield _tidy([_on_disk(path, source) for path in paths])
    elif source.suffix.lower() == ".zip":
        try:
            archive = zipfile.ZipFile(source)
        except zipfile.BadZipFile:
            fault = Fault(str(source), "is cut short, or is not a zip", "Download it again.")
            raise InputError(fault) from None
        with archive:
            yield _tidy(
                [_zipped(archive, each) for each in archive.infolist() if not each.is_dir()]
            )
    else:
        yield [_on_disk(source, source.parent)]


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
