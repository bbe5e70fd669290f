import json
import os
import subprocess
import sys

import pytest

from math_ai_agents.cli import main
from math_ai_agents.core import analyze, case, schema


@pytest.fixture
def maa(capsys):
    def run(*arguments):
        return main([*map(str, arguments)]), *capsys.readouterr()

    return run


def in_new_process(*arguments, stdin=b"", **environment):
    command = [sys.executable, *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, env=os.environ | environment)


def test_the_worked_bay_bridge(maa):
    code, out, err = maa("analyze", 8, "--case", "bay-bridge", "--steps")
    assert (code, err) == (0, "")
    assert "36 + 5 = 41 minutes" in out
    headings = ["Chapter 8: belief-information", "Question", "Evidence", "Step 1"]
    headings += ["Calculated quantities", "Interpretation", "Assumptions", "Limitations"]
    assert sorted(headings, key=out.index) == headings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_an_example_saved_by_any_editor_runs(maa, tmp_path, encoding):
    file = tmp_path / "my input.json"
    file.write_text(maa("example", 8)[1], encoding=encoding, newline="\r\n")
    assert json.loads(maa("analyze", 8, "--json", file)[1]) == analyze(8, case(8, "transfer"))


def test_chapters_and_schema(maa):
    assert "bay-bridge" in maa("chapters")[1]
    assert "Oakland" in maa("chapters", 8)[1]
    assert json.loads(maa("schema", 8)[1]) == schema(8)


def test_set_takes_numbers_names_and_json(maa):
    settings = ["observation_cost=1/2", "observed=reports-jam", "belief=[0.5, 0.5]"]
    out = maa("analyze", 8, "--case=bay-bridge", "--json", *(f"--set={s}" for s in settings))[1]
    assert json.loads(out)["metrics"]["posterior"] == pytest.approx([9 / 11, 2 / 11])


@pytest.mark.parametrize(("name", "start"), [("f.svg", b"<?xml"), ("f.PNG", b"\x89PNG")])
def test_figure(maa, tmp_path, name, start):
    assert maa("analyze", 8, "--figure", tmp_path / name)[0] == 0
    assert (tmp_path / name).read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b'{\n"belief": [1, 0],\n}', "Remove the comma"),
        (b"{\n  'belief': 1}", "line 2, column 3"),
        (b'{"a": 1 // one\n}', "no comments"),
        (b'{"a": [1/3]}', "Put a fraction"),
        (b'{"a": .5}', "digits on both sides"),
        (b'{"a": 0,5}', "decimal point"),
        (b'{"a": True}', "lower case"),
        (b'{"a": 1\n "b": 2}', "A comma or a closing bracket is missing"),
        (b'{"a": [1', "ends too early"),
        (b'My input\n{"a": 1}', "such as a title"),
        (b"", "is empty"),
        (b"[1]", "Give one object"),
        (b'{"belief": {"x": 1, "x": 0}}', 'belief.x: the key "x" stands twice'),
        ('{"units": "Kč"}'.encode("cp1250"), "not UTF-8"),
        (b"[" * 100_000, "nests"),
        (b"9" * 5000, "thousands of digits"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_json_gives_the_cause(maa, tmp_path, text, message):
    (tmp_path / "in.json").write_bytes(text)
    code, out, err = maa("analyze", 8, tmp_path / "in.json")
    assert (code, out) == (2, "")
    assert message in err


@pytest.mark.parametrize(
    "arguments",
    [
        ["99"],
        ["8", "absent.json"],
        ["8", "--case", "bridge"],
        ["8", "--set", "observation_cost"],
        ["8", "--set", "belief=[1,"],
        ["8", "--figure", "figure.docx"],
        ["8", "--figure", "absent/figure.svg"],
    ],
)
def test_with_json_the_errors_are_json(maa, arguments):
    code, out, _ = maa("analyze", *arguments, "--json")
    assert code == 2
    assert set(json.loads(out)["errors"][0]) == {"path", "found", "remedy"}


def test_standard_input_and_a_console_that_is_not_utf8():
    text = json.dumps(case(8) | {"states": ["晴天", "déšť"]}, ensure_ascii=False).encode()
    command = ("-m", "math_ai_agents", "analyze", "8", "-", "--steps")
    result = in_new_process(*command, stdin=text, PYTHONIOENCODING="cp1250")
    assert result.returncode == 0
    assert "déšť" in result.stdout.decode("cp1250")


def test_an_ascii_console_gets_readable_arithmetic():
    text = json.dumps(case(8) | {"states": ["晴", "rain"]}).encode()
    command = ("-m", "math_ai_agents", "analyze", "8", "-", "--steps")
    shown = in_new_process(*command, stdin=text, PYTHONIOENCODING="ascii").stdout.decode("ascii")
    assert "0.5 * 10 + 0.5 * (-10) = 0" in shown
    assert r"\u6674" in shown


def test_a_cold_start_loads_nothing_heavy_and_leaves_jsonschema_whole():
    script = """
import importlib.util, sys
from math_ai_agents.cli import main
main(["analyze", "8"])
heavy = {"scipy", "matplotlib", "rfc3987_syntax", "tqdm", "networkx", "nbgrader"} & set(sys.modules)
assert not heavy, heavy
if importlib.util.find_spec("rfc3987_syntax"):
    from jsonschema import FormatChecker
    assert not FormatChecker().conforms("not an iri", "iri")
"""
    result = in_new_process("-c", script)
    assert result.returncode == 0, result.stderr.decode()
