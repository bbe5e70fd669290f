"""Confinement and limits, tried on files, listeners and processes that these tests set up."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from classroom import needs_confinement

from math_ai_agents.grading.sandbox import confinement
from math_ai_agents.grading.sandbox.landlock import without
from math_ai_agents.grading.sandbox.limits import Limits
from math_ai_agents.grading.sandbox.outputs import Outputs
from math_ai_agents.grading.sandbox.runner import Runner, Stopped
from math_ai_agents.inputs.errors import InputError

LIMITS = Limits(cell_seconds=20, memory_megabytes=400, disk_megabytes=2)


@pytest.fixture(scope="module")
def runner():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MADE_UP_TOKEN", "a made-up value")
        with Runner(LIMITS) as runner:
            yield runner


def outcome(shell, source):
    """The name of the cell's error, or else the text that it showed."""
    outputs = shell.ask({"cell": source, "left_out": None})["outputs"]
    shown = [
        each.get("ename") or each.get("text") or each["data"]["text/plain"] for each in outputs
    ]
    return "".join(shown).strip()


def run(runner, source):
    with runner.shell() as shell:
        return outcome(shell, source)


@needs_confinement
@pytest.mark.parametrize(
    "attempt",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "open(file, 'a').write('x')",
        "open(folder + '/new', 'w')",
        "os.remove(file)",
        "os.rename(file, 'mine')",
        "os.link(file, 'mine')",
        "os.truncate(file, 0)",
        "os.chmod(file, 0o777)",
        "os.utime(file, (0, 0))",
    ],
)
def test_files_outside_are_out_of_reach(runner, tmp_path, attempt):
    file = tmp_path / "marks"
    file.write_text("private")
    before = file.stat()
    names = f"import os; folder = {str(tmp_path)!r}; file = {str(file)!r}"
    assert run(runner, f"{names}\n{attempt}") == "PermissionError"
    after = file.stat()
    assert (after.st_mode, after.st_mtime, after.st_size) == (before.st_mode, before.st_mtime, 7)
    assert list(tmp_path.iterdir()) == [file]


@needs_confinement
def test_students_cannot_see_each_other(runner):
    with runner.shell() as first, runner.shell() as second:
        file = outcome(first, "import os; open('a', 'w').write('1'); x = 1; os.path.abspath('a')")
        assert outcome(first, f"open({file}).read()") == "'1'"
        assert outcome(second, f"open({file}).read()") == "PermissionError"
    assert run(runner, "x") == "NameError"
    assert not Path(file.strip("'")).exists()


@needs_confinement
@pytest.mark.parametrize("kind", ["SOCK_STREAM", "SOCK_DGRAM"])
def test_no_network(runner, kind):
    with socket.socket(type=getattr(socket, kind)) as listener:
        listener.bind(("127.0.0.1", 0))
        if kind == "SOCK_STREAM":
            listener.listen()
        attempt = f"from socket import *; socket(type={kind}).connect({listener.getsockname()})"
        assert run(runner, attempt) == "PermissionError"


@needs_confinement
def test_no_other_process_is_started_or_signalled(runner):
    assert run(runner, "import os; os.fork() or os._exit(0)") == "PermissionError"
    waiting = [sys.executable, "-S", "-c", "input()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as bystander:
        assert run(runner, f"import os; os.kill({bystander.pid}, 9)") == "PermissionError"
        bystander.communicate(b"\n")
    assert bystander.returncode == 0


@needs_confinement
def test_the_environment_is_not_handed_on(runner):
    assert run(runner, "import os; 'MADE_UP_TOKEN' in os.environ") == "False"


@needs_confinement
def test_limits_hold_and_cannot_be_raised(runner):
    assert run(runner, "bytearray(8 * 2**30)") == "MemoryError"
    unlimited = "from resource import *; setrlimit(RLIMIT_AS, (RLIM_INFINITY, RLIM_INFINITY))"
    assert run(runner, unlimited) == "ValueError"
    assert run(runner, "open('big', 'wb').write(bytes(3 * 2**20))") == "OSError"
    threads = (
        "import threading, time; threading.stack_size(2**16)\n"
        "for n in range(600): threading.Thread(target=time.sleep, args=[9]).start()"
    )
    with runner.shell() as shell:
        assert outcome(shell, threads) == "RuntimeError"
        assert 1 < int(outcome(shell, "n")) < 600


@needs_confinement
def test_many_files_count_together(runner):
    files = "import time\nfor n in range(5): open(str(n), 'wb').write(bytes(2**20))\ntime.sleep(9)"
    with pytest.raises(Stopped, match="disk"):
        run(runner, files)


@needs_confinement
def test_ordinary_work_is_not_hindered(runner):
    assert run(runner, "!pip install numpy\n%precision 3\n1").endswith("1")
    assert (
        run(runner, "from scipy.optimize import linprog; linprog([1], bounds=(2, 3)).fun") == "2.0"
    )
    plot = "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2]);"
    with runner.shell(plot) as shell:
        (figure,) = shell.ask({"cell": plot, "left_out": None})["outputs"]
    assert figure["data"]["image/png"].startswith("iVBOR")


@needs_confinement
def test_a_fresh_interpreter_is_confined_too(tmp_path):
    (tmp_path / "marks").write_text("private")
    with Runner(LIMITS, fork=False) as runner, runner.shell() as shell:
        assert outcome(shell, "6 * 7") == "42"
        assert outcome(shell, f"open({str(tmp_path / 'marks')!r})") == "PermissionError"


def test_without_confinement_a_flag_is_needed(monkeypatch, tmp_path):
    monkeypatch.setattr(confinement, "obstacle", lambda: "confinement needs Linux")
    with pytest.raises(InputError, match="--unconfined"):
        Runner(LIMITS)
    (tmp_path / "marks").write_text("private")
    with Runner(LIMITS, unconfined=True, fork=False) as runner:
        assert run(runner, f"open({str(tmp_path / 'marks')!r}).read()") == "'private'"


@pytest.mark.skipif(os.name == "nt", reason="makes a link")
def test_a_course_inside_a_library_folder_stays_hidden(tmp_path):
    for folder in ("lib/numpy", "lib/teaching/course", "lib/teaching/tools"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "lib/shortcut").symlink_to(tmp_path / "lib/teaching")
    allowed = without([tmp_path / "lib"], [tmp_path / "lib/teaching/course"])
    assert set(allowed) == {tmp_path / "lib/numpy", tmp_path / "lib/teaching/tools"}


def test_reported_outputs_are_not_trusted():
    outputs = Outputs(1000)
    page = {"data": {"text/html": "<script>", "text/plain": "page"}}
    outputs.replay([5, {"name": "stdout", "text": 1}, page, {"name": "stdout", "text": "x" * 9999}])
    shown, printed, cut = outputs.take()
    assert shown["data"] == {"text/plain": "page"}
    assert 0 < len(printed["text"]) <= 500
    assert "cut" in cut["text"]
