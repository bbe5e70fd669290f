"""The `maa` commands in the manual run as they are written."""

import os
import re
import shlex
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from generate import ROOT

from math_ai_agents.cli import main
from math_ai_agents.cli.material import PARTS, material_files
from math_ai_agents.grading.sandbox.confinement import obstacle


def commands(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)
    lines = [
        shlex.split(line, comments=True)
        for line in "".join(blocks).replace("\\\n", "").splitlines()
    ]
    return [words for words in lines if words[:1] in (["maa"], ["cd"]) and words[1] != "lab"]


PAGES = [page for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")] if commands(page)]


def supply(name):
    """The two files that an instructor brings."""
    if name == "class.csv":
        Path(name).write_text("id,first name,last name\nsample1,Sample,One\n")
    if name == "submissions.zip":
        with ZipFile(name, "w") as archive:
            archive.write(next(Path("release").glob("*/*.ipynb")), "sample1.ipynb")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_commands_on_a_page(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for program, *arguments in commands(page):
        if program == "cd":
            os.chdir(arguments[0])
            continue
        if "grade" in arguments and obstacle():
            pytest.skip("this system cannot confine students' code")
        for argument in arguments:
            supply(argument)
        redirected = arguments[-2:-1] == [">"]
        status = main(arguments[:-2] if redirected else arguments)
        out, err = capsys.readouterr()
        assert status == 0, (arguments, err)
        if redirected:
            Path(arguments[-1]).write_text(out, "utf-8")


def test_init_copies_the_course_and_never_overwrites(tmp_path, capsys):
    assert main(["init", str(tmp_path)]) == 0
    assert all((tmp_path / part).exists() for part in PARTS)
    mine, lost = tmp_path / "notebooks/01-bayes-rule.ipynb", tmp_path / "solutions/ch01.md"
    mine.write_text("my work")
    lost.unlink()
    assert main(["init", str(tmp_path)]) == 0
    assert mine.read_text() == "my work"
    assert lost.read_bytes() == (ROOT / "solutions/ch01.md").read_bytes()
    assert "Kept your own notebooks/01-bayes-rule.ipynb" in capsys.readouterr().out
    assert not any(".ipynb_checkpoints" in path.parts for path in material_files())


def test_lab_starts_this_pythons_jupyter_on_the_first_notebook(tmp_path, monkeypatch, capsys):
    assert main(["lab", str(tmp_path)]) == 2
    assert "maa init" in capsys.readouterr().err
    main(["init", str(tmp_path / "course")])
    # A stand-in for JupyterLab, which writes down how it was started.
    (tmp_path / "jupyterlab.py").write_text("import sys; print(*sys.argv, file=open('seen', 'w'))")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    with pytest.raises(SystemExit, match="0"):
        main(["lab", str(tmp_path / "course"), "--no-browser"])
    assert "00-orientation.ipynb --no-browser" in (tmp_path / "course/seen").read_text()
