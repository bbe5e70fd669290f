"""A process that imports the libraries once, and then forks a shell for each student.

A fork inherits all of its parent's memory. So the worker is a fresh interpreter with a bare
environment, and is told nothing but the limits, an empty folder and what to import. Notebooks,
hidden inputs and answers pass between the grader and the forked shell, on pipes it never reads.

Where fork is missing or unsafe, this program is started anew for each student and is the shell.
"""

import gc
import json
import os
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from math_ai_agents.exercises import NAMES, Sheet
from math_ai_agents.grading.sandbox import confinement
from math_ai_agents.grading.sandbox.limits import Limits
from math_ai_agents.grading.sandbox.shell import Shell, new_shell, serve
from math_ai_agents.inputs.validation import import_jsonschema


def main() -> None:
    settings = json.loads(sys.argv[1])
    gc.disable()  # imports make many objects and no garbage
    shell = new_shell(str(Path.cwd()))
    if "scratch" in settings:
        _become_shell(shell, settings, settings["scratch"], os.dup(0), os.dup(1))
    import_jsonschema()
    if settings["assignment"] in NAMES:
        # The practice sheet loads just the chapters that every student's sheet will need.
        Sheet(settings["assignment"])
    control = socket.socket(fileno=settings["control"])
    while True:
        message, pipes, _, _ = socket.recv_fds(control, 4096, 2)
        if not message:
            return
        if not pipes:  # reaped only on request, so that the grader never kills a reused number
            os.waitpid(int(message), 0)
            continue
        scratch, libraries = json.loads(message)
        for library in libraries:
            import_module(library)
        gc.freeze()  # so that a fork's collector does not copy every page
        if child := os.fork():
            for pipe in pipes:
                os.close(pipe)
            control.send(str(child).encode())
        else:
            control.close()
            os.setsid()
            _become_shell(shell, settings, scratch, *pipes)


def _become_shell(
    shell: Shell, settings: dict[str, Any], scratch: str, requests: int, replies: int
) -> None:
    try:
        gc.enable()
        limits = Limits(**settings["limits"])
        os.chdir(scratch)
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = scratch
        np.random.seed()  # noqa: NPY002 (or every student would draw the same numbers)
        nowhere = os.open(os.devnull, os.O_RDWR)
        if sys.platform == "linux":
            confinement.end_with_parent()
            confinement.limit_resources(limits)
        if settings["confined"]:
            readable = map(Path, settings["readable"])
            confinement.confine(readable, Path(scratch), settings["threads"])
        for standard in range(3):
            os.dup2(nowhere, standard)
        with os.fdopen(requests, "rb") as incoming, os.fdopen(replies, "wb") as outgoing:
            serve(shell, incoming, outgoing, int(limits.output_kilobytes * 1024))
    except BaseException:
        with suppress(OSError):
            traceback.print_exc()
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
