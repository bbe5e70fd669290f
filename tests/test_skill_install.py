"""`maa skills`: installed skills work anywhere, and nobody's work is lost."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from generate import ROOT
from skills_ref import validate

from math_ai_agents.cli import main, skill_files

NAMES = sorted(page.parent.name for page in ROOT.glob("skills/*/SKILL.md"))
SKILL = "maa-08-belief-information"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("my home", "my project"):
        (tmp_path / name).mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "my home"))
    monkeypatch.chdir(tmp_path / "my project")
    return tmp_path / "my home"


@pytest.fixture
def dest(tmp_path):
    return tmp_path / "my skills"


@pytest.fixture
def skills(dest, capsys):
    def run(action):
        assert main(["skills", action, "--dest", str(dest)]) == 0
        return capsys.readouterr().out

    return run


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize(
    ("options", "folders"),
    [
        ([], ["my project/.agents", "my project/.claude"]),
        (["--user"], ["my home/.agents", "my home/.claude"]),
        (["--for", "claude"], ["my project/.claude"]),
        (["--user", "--for", "agents"], ["my home/.agents"]),
    ],
)
def test_where_they_go_and_that_they_all_go_away(tmp_path, capsys, options, folders):
    assert main(["skills", "install", *options]) == 0
    pages = [tmp_path / folder / "skills" / n / "SKILL.md" for folder in folders for n in NAMES]
    assert sorted(tmp_path.rglob("SKILL.md")) == pages
    capsys.readouterr()
    main(["skills", "list"])
    assert capsys.readouterr().out.count(SKILL) == len(folders)
    assert main(["skills", "uninstall", *options]) == 0
    assert list(tmp_path.glob("*/.*/skills/*")) == []


def test_dest_excludes_the_other_places(dest):
    assert main(["skills", "install", "--user", "--dest", str(dest)]) == 2
    assert not dest.exists()


def test_an_installed_skill_is_valid_and_links_only_to_itself(skills, dest):
    skills("install")
    for name in NAMES:
        assert validate(dest / name) == []
        for page in (dest / name).rglob("*.md"):
            text = page.read_text("utf-8")
            assert not re.search("^maa ", text, re.M)
            for link in re.findall(r"\]\(([^)]+)\)", text):
                assert (page.parent / link).resolve(strict=True).is_relative_to(dest / name)


@pytest.mark.skipif(os.name == "nt", reason="needs sh and a symbolic link")
def test_the_example_runs_with_no_path_from_a_folder_that_shadows_numpy(
    skills, dest, tmp_path, monkeypatch
):
    environment = tmp_path / "Jiří's $env \\1"
    environment.symlink_to(sys.prefix)
    python = environment / os.path.relpath(sys.executable, sys.prefix)
    monkeypatch.setattr(sys, "executable", str(python))
    skills("install")
    (tmp_path / "numpy.py").write_text("raise SystemExit(9)")
    script = re.search("```sh\n(.*?)```", (dest / SKILL / "SKILL.md").read_text("utf-8"), re.S)[1]
    shell = [shutil.which("sh"), "-c", script]
    out = subprocess.check_output(shell, cwd=tmp_path, env={"PATH": ""})
    assert json.loads(out)["metrics"]["act_now_value"] == pytest.approx(0.7 * 10000 - 0.3 * 4000)


def test_each_shell_gets_its_own_quoting():
    shells = skill_files.commands(PureWindowsPath(r"C:\Users\Jo O'Neil\env\python.exe"))
    assert {
        shell: line.removesuffix(" -P -m math_ai_agents") for shell, line in shells.items()
    } == {
        "sh": """'C:/Users/Jo O'"'"'Neil/env/python.exe'""",
        "powershell": r"& 'C:\Users\Jo O''Neil\env\python.exe'",
        "cmd": '"C:\\Users\\Jo O\'Neil\\env\\python.exe"',
    }
    assert skill_files.commands(PurePosixPath("/env/python"))["sh"].startswith("/env/python -P")


@pytest.mark.parametrize("action", ["install", "uninstall"])
@pytest.mark.parametrize("file", ["SKILL.md", "references/fields.md"])
def test_an_edited_skill_is_kept_whole(skills, dest, monkeypatch, action, file):
    skills("install")
    with (dest / SKILL / file).open("a") as page:
        page.write("Answer in Czech.\n")
    before = contents(dest / SKILL)
    monkeypatch.setattr(sys, "executable", "/moved/python")
    assert re.search(f"1 skill kept.*\n +{SKILL}", skills(action))
    assert contents(dest / SKILL) == before
    assert "1 skill edited" in skills("list")


@pytest.mark.parametrize("receipt", [None, "{", "[1]", '{"../../mine.txt": ""}'])
def test_a_skill_of_the_same_name_from_elsewhere_is_kept(skills, dest, tmp_path, receipt):
    (dest / SKILL).mkdir(parents=True)
    (dest / SKILL / "SKILL.md").write_text("mine")
    (dest / NAMES[0]).write_text("a file where a folder would go")
    (tmp_path / "mine.txt").write_text("mine")
    if receipt:
        (dest / SKILL / skill_files.RECEIPT).write_text(receipt)
    before = contents(tmp_path)
    assert "2 skills kept" in skills("install")
    skills("uninstall")
    assert contents(tmp_path) == before


def test_added_files_survive_an_update_and_removal(skills, dest, monkeypatch):
    skills("install")
    notes, page = dest / SKILL / "references" / "notes.md", dest / SKILL / "SKILL.md"
    notes.write_text("mine")
    page.write_bytes(page.read_bytes().replace(b"\n", b"\r\n"))  # as Git does on Windows
    (dest / SKILL / "references" / "schema.json").unlink()
    monkeypatch.setattr(sys, "executable", "/moved/python")
    assert f"{len(NAMES)} skills out of date" in skills("list")
    assert f"{len(NAMES)} skills installed" in skills("install")
    assert "/moved/python" in page.read_text("utf-8")
    assert (dest / SKILL / "references" / "schema.json").is_file()
    skills("uninstall")
    assert contents(dest) == {notes: b"mine"}


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
@pytest.mark.parametrize("part", ["", "references", "SKILL.md"])
def test_nothing_is_changed_through_a_link(skills, dest, tmp_path, part):
    skills("install")
    (tmp_path / "dotfiles").mkdir()
    (dest / SKILL / part).symlink_to((dest / SKILL / part).rename(tmp_path / "dotfiles" / "it"))
    before = contents(tmp_path / "dotfiles")
    assert "1 skill kept" in skills("uninstall")
    assert contents(tmp_path / "dotfiles") == before
