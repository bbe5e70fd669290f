"""Shut a student's process in. Every step holds for root as for anyone else."""

import os
import signal
import struct
import sys
import sysconfig
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
lazy import resource

import math_ai_agents
from math_ai_agents.grading.sandbox import landlock, seccomp
from math_ai_agents.grading.sandbox.landlock import call_libc
from math_ai_agents.grading.sandbox.limits import MEGABYTE, Limits

_SYSTEM = """
    /usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /sys/devices/system/cpu
"""
_NOBODY = 65534
_SET_PARENT_DEATH_SIGNAL, _SET_NO_NEW_PRIVILEGES = 1, 38
_CAPABILITIES_VERSION_3 = 0x20080522


def obstacle() -> str | None:
    """Why this system cannot confine a process, or None if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    try:
        landlock.version()
    except OSError:
        return "this kernel offers no Landlock, which came with Linux 5.13"
    try:
        seccomp.library()
    except OSError:
        return "the system library libseccomp is not installed"
    return None


def readable_paths(hidden: Iterable[Path]) -> list[Path]:
    """Python, its packages and the system's libraries, less the `hidden` folders."""
    paths: list[str | Path] = [
        *_SYSTEM.split(),
        *math_ai_agents.__path__,
        *(entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))),
        sysconfig.get_path("stdlib"),
        Path(sys.base_prefix, "lib"),
    ]
    return list(landlock.without(map(Path, paths), [folder.resolve() for folder in hidden]))


def thread_allowance(limits: Limits) -> int:
    """The kernel counts a user's threads, not a process's, so those that exist are added."""
    user, count = os.getuid() or _NOBODY, 0
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            fields = dict(line.partition(b":")[::2] for line in status.read_bytes().splitlines())
            if int(fields[b"Uid"].split()[0]) == user:
                count += int(fields[b"Threads"])
    return count + limits.threads + 2 * (os.cpu_count() or 1)  # and the grader's own


def limit_resources(limits: Limits) -> None:
    loaded = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, loaded + limits.memory_megabytes * MEGABYTE),
        (resource.RLIMIT_FSIZE, limits.disk_megabytes * MEGABYTE),
        (resource.RLIMIT_NOFILE, 64),
        (resource.RLIMIT_CORE, 0),
    ):
        _lower(kind, int(most))


def end_with_parent() -> None:
    call_libc("prctl", _SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)


def confine(readable: Iterable[Path], scratch: Path, threads: int) -> None:
    """After this the process can compute, read `readable` and write in `scratch`; no more."""
    if os.getuid() == 0:
        # The limit on threads spares a process whose real user is root. The effective user stays,
        # since Python may be installed in root's home. Where the system has no such user, root is
        # not the machine's own root and the limit holds as it is.
        with suppress(OSError):
            os.setresuid(_NOBODY, 0, 0)
    _lower(resource.RLIMIT_NPROC, threads)
    call_libc("prctl", _SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    landlock.restrict(readable, [scratch, Path(os.devnull)])
    call_libc("capset", struct.pack("Ii", _CAPABILITIES_VERSION_3, 0), bytes(24))
    end_with_parent()  # a change of user forgets it
    seccomp.restrict()


def _lower(kind: int, most: int) -> None:
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))
