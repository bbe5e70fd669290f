"""Notebooks, solutions and generated files are current, and the numbers in their prose are real."""

import doctest
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import nbformat
import numpy as np
import pytest
from generate import ROOT, derived_files

import notebooks
from math_ai_agents import core
from math_ai_agents.chapters import find_chapter

NOTEBOOKS = sorted(ROOT.glob("notebooks/*.ipynb"))
SOLUTIONS = sorted(ROOT.glob("solutions/*.md"))
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("skills/**/*.md")]
FENCED = re.compile(r"^```.*?^```", re.S | re.M)


def each(paths):
    return pytest.mark.parametrize(
        "path", paths, ids=lambda path: path.relative_to(ROOT).as_posix()
    )


def prose_and_code(path):
    """What the author wrote in words, and what was run or came out."""
    if path.suffix == ".md":
        text = path.read_text("utf-8")
        return FENCED.sub("", text), "\n".join(FENCED.findall(text))
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    outputs = [
        notebooks.essence(output)[:2] for cell in cells for output in cell.get("outputs", ())
    ]
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    return FENCED.sub("", prose), "\n".join([*code, str(outputs).replace("\\n", " ")])


def test_generated_files_are_current():
    stale = [
        path
        for path, text in derived_files().items()
        if not (ROOT / path).exists() or (ROOT / path).read_text("utf-8") != text
    ]
    assert stale == [], "run python scripts/generate.py"


def test_everything_in_the_manifest_exists():
    chapters = json.loads((ROOT / "lab-manifest.json").read_bytes())["chapters"]
    paths = [
        entry[key] for entry in chapters for key in ("notebook", "skill", "solution", "example")
    ]
    assert [path for path in paths if not (ROOT / path).is_file()] == []


@each(NOTEBOOKS)
def test_a_notebook_gives_its_stored_outputs_in_a_fresh_kernel(path):
    stored, fresh = nbformat.read(path, as_version=4), notebooks.run(path)
    assert notebooks.comparable(fresh) == notebooks.comparable(stored), "run scripts/notebooks.py"
    outputs = [output for cell in fresh.cells for output in cell.get("outputs", ())]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []


@each([page for page in [*SOLUTIONS, *PAGES] if ">>>" in page.read_text("utf-8")])
def test_the_python_on_a_page_gives_what_it_shows(path, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    text = re.sub(r"^```", "\n", path.read_text("utf-8"), flags=re.M)
    examples = doctest.DocTestParser().get_doctest(text, {}, path.name, str(path), 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@each([*NOTEBOOKS, *SOLUTIONS])
def test_each_decimal_or_long_number_in_prose_was_computed(path):
    """It must round from a number in the file's code or output, or in its chapter's cases."""
    prose, computed = prose_and_code(path)
    chapter = int(re.search(r"\d\d|$", path.name)[0] or 0)
    if 1 <= chapter <= 12:
        for name, case in find_chapter(chapter).cases.items():
            computed += json.dumps(case["inputs"])
            if chapter < 12:
                computed += json.dumps(core.analyze(chapter, core.case(chapter, name))["metrics"])
    known = np.array(re.findall(r"\d+\.?\d*(?:e-?\d+)?", computed), float)
    prose = re.sub(r"\]\([^)]*\)|\b(?:17|19|20)\d\d\b(?!\.\d)", "", prose)  # links and years
    unknown = []
    for digits, percent in re.findall(r"(?<![\w.])(\d+\.\d+|\d{3,})(\\?%)?", prose):
        half_step = 0.500001 * 10.0 ** -len(digits.partition(".")[2])
        if not (np.abs(known * (100 if percent else 1) - float(digits)) <= half_step).any():
            unknown.append(digits + percent)
    assert unknown == []


@each([*NOTEBOOKS, *SOLUTIONS, *PAGES])
def test_no_link_is_broken(path):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose_and_code(path)[0]):
        file, _, anchor = unquote(link).partition("#")
        target = path.parent / file if file else path
        if not target.exists() or (anchor and anchor.lower() not in anchors(target)):
            broken.append(link)
    assert broken == []


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose_and_code(path)[0], re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_a_copy_of_src_on_the_path_needs_no_installation(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src", ignore=shutil.ignore_patterns("__pycache__"))
    script = """
import sys
sys.path.insert(0, sys.argv[1])
from math_ai_agents import core, notebook
print(notebook.summary(core.analyze(8, core.case(8))))
print(core.__file__)
"""
    command = [sys.executable, "-c", script, str(tmp_path / "src")]
    *summary, file = subprocess.check_output(command, text=True).splitlines()
    assert "gains 8" in summary[0]
    assert Path(file).is_relative_to(tmp_path)
