"""Hide the file system from this process, for good, with Linux's Landlock.

The structures and bits are those of landlock(7). Landlock needs no privilege and binds root too.
"""

import ctypes
import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446  # the same on every architecture
_ASK_VERSION = _PATH_BENEATH = 1
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_FOLDER = 1, 2, 4, 8
_REMOVE, _MAKE_FOLDER, _MAKE_FILE, _MOVE, _TRUNCATE = 3 << 4, 1 << 7, 1 << 8, 1 << 13, 1 << 14
_RIGHTS_BY_VERSION = {1: 13, 2: 14}  # later versions have at least 15

_READ = _READ_FILE | _READ_FOLDER
_WRITE = _READ | _WRITE_FILE | _REMOVE | _MAKE_FOLDER | _MAKE_FILE | _MOVE | _TRUNCATE
_FOR_FILES = _READ_FILE | _WRITE_FILE | _TRUNCATE


def call_libc(function: str, *arguments: int | bytes | None) -> int:
    """Call a function of the C library, and raise its error."""
    words = (ctypes.c_long(word) if isinstance(word, int) else word for word in arguments)
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """Raises OSError if the kernel has no Landlock."""
    return call_libc("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)


def restrict(readable: Iterable[Path], writable: Iterable[Path]) -> None:
    """Leave nothing open to this process but these paths and what lies beneath them."""
    handled = (1 << _RIGHTS_BY_VERSION.get(version(), 15)) - 1
    ruleset = call_libc("syscall", _CREATE_RULESET, struct.pack("Q", handled), 8, 0)
    for paths, rights in ((readable, _READ), (writable, _WRITE)):
        for path in paths:
            allowed = rights & (handled if path.is_dir() else handled & _FOR_FILES)
            descriptor = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", allowed, descriptor)
            call_libc("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
            os.close(descriptor)
    call_libc("syscall", _RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)


def without(paths: Iterable[Path], hidden: Sequence[Path]) -> Iterator[Path]:
    """Cover `paths` but for the `hidden` folders in them, as with a course kept under /usr/lib.

    Landlock can only allow, so a path that holds a hidden folder gives way to its children.
    """
    for path in map(Path.resolve, paths):
        if path in hidden or not os.path.exists(path):  # noqa: PTH110 (never raises)
            continue
        if any(folder.is_relative_to(path) for folder in hidden):
            yield from without((each for each in path.iterdir() if not each.is_symlink()), hidden)
        else:
            yield path
