"""The grader's side: start a shell, talk to it, and end it when it overstays or overfills."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import asdict
from functools import partial
from pathlib import Path
from time import monotonic
from typing import IO, Any, Self

from math_ai_agents.grading.sandbox import confinement
from math_ai_agents.grading.sandbox.limits import MEGABYTE, Limits
from math_ai_agents.inputs.errors import Fault, InputError

_PASSED_ON = """
    HOME PATH LANG LC_ALL LD_LIBRARY_PATH PYTHONPATH PYTHONUSERBASE PYTHONDONTWRITEBYTECODE
    MPLCONFIGDIR XDG_CACHE_HOME SYSTEMROOT USERPROFILE APPDATA TEMP
"""
_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "MALLOC_ARENA_MAX": "1",  # each thread's own arena would count against the memory limit
    "OPENBLAS_NUM_THREADS": "1",  # a fork keeps no thread, and each core has its own student
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
_SLOW_LIBRARIES = {
    "matplotlib.pyplot": "matplotlib|pylab|plot|figure",
    "scipy.sparse.linalg": "scipy|analyze",
    "scipy.sparse.csgraph": "scipy|analyze",
}
_STARTUP_SECONDS = 120
_TICK_SECONDS = 0.1
_LONGEST_REPLY = 16 * MEGABYTE
_NO_SHELL = Fault(
    "grading", "the shell for students' code did not start", "Run it again; no mark was lost."
)

Process = tuple[IO[bytes], IO[bytes], Callable[[], None]]
"""Where requests go, where replies come from, and how to kill it."""


class Stopped(Exception):
    """The shell is gone. `cause` is "time", "disk" or "crash"; `statement` was running."""

    def __init__(self, cause: str, statement: int | None) -> None:
        super().__init__(cause, statement)
        self.cause, self.statement = cause, statement


class Connection:
    """One student's shell. Whatever comes back from it is the student's word, and no more."""

    def __init__(self, process: Process, scratch: Path, limits: Limits) -> None:
        self._requests, self._replies, self._kill = process
        self._scratch, self._limits = scratch, limits
        self._deadline = monotonic() + _STARTUP_SECONDS
        self._cause = "crash"
        self._closed = threading.Event()
        self._watchdog = threading.Thread(target=self._watch, daemon=True)
        self._watchdog.start()

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        self._deadline = monotonic() + self._limits.cell_seconds
        with suppress(OSError):  # a dead shell shows when its reply is read
            self._requests.write(json.dumps(request).encode() + b"\n")
            self._requests.flush()
        return self.receive()

    def receive(self) -> dict[str, Any]:
        statement = None
        with suppress(ValueError, RecursionError):
            while isinstance(reply := json.loads(self._replies.readline(_LONGEST_REPLY)), dict):
                if not isinstance(reply.get("statement"), int):
                    self._deadline = monotonic() + _STARTUP_SECONDS
                    return reply
                statement = reply["statement"]
        raise Stopped(self._cause, statement)

    def close(self) -> None:
        self._closed.set()
        self._watchdog.join()
        self._kill()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _watch(self) -> None:
        while not self._closed.wait(_TICK_SECONDS):
            late = monotonic() > self._deadline
            if late or _overfull(self._scratch, self._limits.disk_megabytes * MEGABYTE):
                self._cause = "time" if late else "disk"
                self._kill()
                return


class Runner:
    """Hands out shells, to any number of threads. `hidden` folders are never readable.

    What the notebooks of `assignment` need is imported once for all of them.
    """

    def __init__(
        self,
        limits: Limits,
        hidden: Iterable[Path] = (),
        *,
        assignment: str = "",
        unconfined: bool = False,
        fork: bool = sys.platform == "linux",
    ) -> None:
        obstacle = confinement.obstacle()
        if obstacle and not unconfined:
            remedy = (
                "Students' code could read and change all that you can. Grade on Linux, or pass "
                "--unconfined on a machine that holds nothing you care about."
            )
            raise InputError(Fault("students' code cannot be confined here", obstacle, remedy))
        self.limits = limits
        self._settings: dict[str, Any] = {
            "limits": asdict(limits),
            "confined": not unconfined,
            "assignment": assignment,
        }
        if not unconfined:
            readable = confinement.readable_paths([Path.home(), *hidden])
            threads = confinement.thread_allowance(limits)
            self._settings |= {"readable": list(map(str, readable)), "threads": threads}
        self._fork = fork
        self._lock = threading.Lock()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        self._folder = self._cleanup.enter_context(_temporary_folder(None))
        if self._fork:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with theirs:
                number = theirs.fileno()
                worker = self._start({"control": number}, subprocess.DEVNULL, pass_fds=[number])
            for step in (worker.wait, worker.kill, self._control.close):
                self._cleanup.callback(step)
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    @contextmanager
    def shell(self, code: str = "") -> Iterator[Connection]:
        """`code` is what it will be asked to run, as a hint of the libraries to have ready."""
        libraries = [name for name, hint in _SLOW_LIBRARIES.items() if re.search(hint, code)]
        start = partial(self._forked, libraries=libraries) if self._fork else self._fresh
        with _temporary_folder(self._folder) as scratch, start(scratch) as process:
            connection = Connection(process, Path(scratch), self.limits)
            try:
                try:
                    connection.receive()
                except Stopped:  # before any student's code, so it must not become a mark
                    raise InputError(_NO_SHELL) from None
                yield connection
            finally:
                connection.close()

    @contextmanager
    def _forked(self, scratch: str, libraries: list[str]) -> Iterator[Process]:
        (their_input, requests), (replies, their_output) = os.pipe(), os.pipe()
        try:
            with self._lock:
                message = json.dumps([scratch, libraries]).encode()
                socket.send_fds(self._control, [message], [their_input, their_output])
                child = int(self._control.recv(64))
        except OSError, ValueError:
            raise InputError(_NO_SHELL) from None
        finally:
            os.close(their_input)
            os.close(their_output)
        try:
            yield os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), lambda: _kill_group(child)
        finally:
            with self._lock, suppress(OSError):
                self._control.send(str(child).encode())

    @contextmanager
    def _fresh(self, scratch: str) -> Iterator[Process]:
        shell = self._start({"scratch": scratch}, subprocess.PIPE)
        assert shell.stdin
        assert shell.stdout
        kill = shell.kill if sys.platform == "win32" else lambda: _kill_group(shell.pid)
        try:
            yield shell.stdin, shell.stdout, kill
        finally:
            shell.wait()

    def _start(
        self, settings: dict[str, Any], pipes: int, **options: Any
    ) -> subprocess.Popen[bytes]:
        program = [sys.executable, "-P", "-m", f"{__package__}.worker"]
        kept = {name: os.environ[name] for name in _PASSED_ON.split() if name in os.environ}
        return subprocess.Popen(
            [*program, json.dumps(self._settings | settings)],
            stdin=pipes,
            stdout=pipes,
            cwd=settings.get("scratch", self._folder),
            env=kept | _ENVIRONMENT,
            start_new_session=True,
            **options,
        )


def _temporary_folder(parent: str | None) -> AbstractContextManager[str]:
    return tempfile.TemporaryDirectory(prefix="maa-", dir=parent, ignore_cleanup_errors=True)


def _kill_group(leader: int) -> None:
    for kill in (os.kill, os.killpg):  # it may not have made its group yet
        with suppress(ProcessLookupError, PermissionError):
            kill(leader, signal.SIGKILL)


def _overfull(scratch: Path, most: float) -> bool:
    """Each entry counts as at least a block, and a folder that cannot be searched as too much."""
    size, folders = 0, [(scratch, 0)]
    while folders:
        folder, depth = folders.pop()
        try:
            for entry in folder.iterdir():
                size += max(entry.lstat().st_size, 4096)
                if size > most or depth > 20:
                    return True
                if entry.is_dir():
                    folders.append((entry, depth + 1))
        except FileNotFoundError:
            continue
        except OSError:
            return True
    return False
