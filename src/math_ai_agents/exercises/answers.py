"""The student's variables as data. This is the only part that runs beside the student's code."""

import builtins
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from io import TextIOBase
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from math_ai_agents.exercises.data import encode

_PACKAGE = Path(__file__).parent.parent
_SOLVING = tuple(
    str(_PACKAGE / part)
    for part in ("solvers", "chapters", "core", "experiments", "exercises/assignments")
)
# Another process could run `maa analyze` unseen, and so could code that ends the watch.
_UNSEEN = {"fork", "fork_exec", "posix_spawn", "system", "CreateProcess", "setprofile"}
_WATCHERS = (__file__, threading.__file__)

ERRORS = frozenset(
    name
    for name, kind in vars(builtins).items()
    if isinstance(kind, type) and issubclass(kind, BaseException)
)


def answer_data(
    names: Sequence[str],
    namespace: Mapping[str, Any],
    inputs: Mapping[str, Sequence[Sequence[Any]]] | None = None,
) -> dict[str, Any]:
    """Plain JSON for each named variable.

    A name in `inputs` is a function, and is called on each list of arguments there. What it prints
    is dropped and only the kind of an error is kept, since either could show the arguments.
    """
    calls = inputs or {}
    return {
        name: _results(namespace.get(name), calls[name])
        if name in calls
        else encode(namespace.get(name))
        for name in names
    }


def pack(arguments: Sequence[Any]) -> list[Any]:
    """A function's arguments as JSON."""
    return [
        {"array": each.tolist()} if isinstance(each, np.ndarray) else each for each in arguments
    ]


def _unpack(arguments: Sequence[Any]) -> list[Any]:
    return [
        np.array(each["array"]) if isinstance(each, dict) else deepcopy(each) for each in arguments
    ]


def _results(function: object, calls: Sequence[Sequence[Any]]) -> dict[str, Any] | None:
    if not callable(function):
        return None
    results = []
    with redirect_stdout(_Sink()), redirect_stderr(_Sink()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for arguments in map(_unpack, calls):
            try:
                with _watching() as forwarded:
                    results.append(encode(function(*arguments)))
            except (Exception, SystemExit) as error:
                kinds = (kind.__name__ for kind in type(error).__mro__)
                return {"raised": next(kind for kind in kinds if kind in ERRORS)}
            if forwarded:
                return {"forwarded": True}
    return {"results": results}


@contextmanager
def _watching() -> Iterator[list[bool]]:
    """Gives a list that stays empty unless the block uses this package's solvers."""
    seen: list[bool] = []

    def watch(frame: FrameType, event: str, called: Callable[..., Any]) -> None:
        file = frame.f_code.co_filename
        if (event == "call" and file.startswith(_SOLVING)) or (
            event == "c_call" and called.__name__ in _UNSEEN and file not in _WATCHERS
        ):
            seen[:] = [True]

    before, before_threads = sys.getprofile(), threading.getprofile()
    threading.setprofile(watch)
    sys.setprofile(watch)
    try:
        yield seen
    finally:
        sys.setprofile(before)
        threading.setprofile(before_threads)


class _Sink(TextIOBase):
    def write(self, text: str) -> int:
        return len(text)
