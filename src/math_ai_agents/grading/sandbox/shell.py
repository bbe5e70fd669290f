"""The student's side: an IPython shell that answers the grader's requests, a JSON line each."""

import base64
import io
import json
import os
import sys
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any, BinaryIO

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from math_ai_agents.exercises import answer_data
from math_ai_agents.grading.sandbox.outputs import SHOWN_TYPES, Output, Outputs


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, name: str, outputs: Outputs) -> None:
        self._name, self._outputs = name, outputs

    def write(self, text: str) -> int:
        self._outputs.write(self._name, text)
        return len(text)


class _Publisher(DisplayPublisher):
    def publish(self, data: Any, *_: Any, **__: Any) -> None:
        if isinstance(picture := data.get("image/png"), bytes):
            data = data | {"image/png": base64.b64encode(picture).decode()}
        self.shell.outputs.display(data)

    def clear_output(self, wait: bool = False) -> None:
        pass


class _Hook(DisplayHook):
    shell: Any
    exec_result: Any

    def quiet(self) -> bool:
        return bool(self.exec_result.info.raw_cell.rstrip().endswith(";"))

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        self.shell.display_pub.publish(format_dict)


class Shell(InteractiveShell):
    """Runs cells as a Jupyter kernel does, magics included, with no kernel's sockets or threads."""

    outputs: Outputs
    reply: Callable[[object], None]
    _statements: Iterator[int]
    _left_out: int | None

    def run_student_cell(self, source: str, left_out: int | None) -> list[Output]:
        self._statements, self._left_out = count(), left_out
        self.run_cell(source)  # type: ignore[no-untyped-call]
        return self.outputs.take()

    async def run_code(self, *arguments: Any, **options: Any) -> Any:
        """Announce each statement, so that one which never ends can be left out next time."""
        if (statement := next(self._statements)) == self._left_out:
            return False
        self.reply({"statement": statement})
        return await super().run_code(*arguments, **options)  # type: ignore[no-untyped-call]

    def showtraceback(self, *_: Any, **__: Any) -> None:
        error = sys.exception()
        if isinstance(error, SystemExit):
            self.ask_exit()
        self.outputs.error(type(error).__name__, str(error))

    showsyntaxerror = showindentationerror = showtraceback

    def ask_exit(self) -> None:
        os._exit(0)

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def system(self, cmd: str) -> None:
        """A leftover `!pip install` should not cost the rest of its cell."""
        self.outputs.write("stderr", f"Commands are not run while grading: {cmd}\n")


def new_shell(profile: str) -> Shell:
    settings = {
        "HistoryManager": {"enabled": False},
        "DisplayFormatter": {"active_types": list(SHOWN_TYPES)},
    }
    return Shell.instance(
        config=Config(settings),
        ipython_dir=profile,
        displayhook_class=_Hook,
        display_pub_class=_Publisher,
    )


def serve(shell: Shell, requests: BinaryIO, replies: BinaryIO, output_characters: int) -> None:
    shell.outputs = Outputs(output_characters)
    sys.stdout, sys.stderr = (_Stream(name, shell.outputs) for name in ("stdout", "stderr"))
    sys.path.insert(0, os.curdir)
    # Bound now, because the student's cells may rebind anything that has a name.
    decode, encode, read = json.JSONDecoder().decode, json.JSONEncoder().encode, answer_data
    namespace = shell.user_ns
    remembered: dict[str, dict[str, Any]] = {}

    def reply(message: object) -> None:
        replies.write(encode(message).encode() + b"\n")
        replies.flush()

    shell.reply = reply
    reply({"ready": True})
    for line in requests:
        match decode(line.decode()):
            case {"cell": source, "left_out": statement}:
                reply({"outputs": shell.run_student_cell(source, statement)})
            case {"question": question, "inputs": inputs}:
                namespace.update(remembered[question])  # as it stood, whatever later cells did
                reply({"answers": read(list(inputs), namespace, inputs)})
            case {"question": question, "names": names}:
                remembered.setdefault(question, dict(namespace))
                reply({"answers": read(names, namespace)})
