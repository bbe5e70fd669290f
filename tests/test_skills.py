"""Every skill is valid, its commands run as written, and the figures that it quotes are real."""

import io
import json
import re
import shlex
import subprocess
import sys
from decimal import Decimal

import pytest
from generate import ROOT

from math_ai_agents.chapters import METHODS, find_chapter
from math_ai_agents.cli import main

SKILLS = sorted(page.parent for page in ROOT.glob("skills/*/SKILL.md"))
PAGES = [*(skill / "SKILL.md" for skill in SKILLS), *SKILLS[-1].glob("references/*.md")]
BLOCK_AND_COMMENT = re.compile(r"^```sh\n(.*?)^```\n(.*?)(?=\n\n|\Z)", re.S | re.M)
COMMAND = re.compile(r"([^\n]+?)(?: <<'JSON'\n(.*?)\nJSON)?\n", re.S)
QUOTED = re.compile(r'`"(\w+)": ([^`]+)`')
each_skill = pytest.mark.parametrize("skill", SKILLS, ids=lambda skill: skill.name)


def rounds_to(value, quoted):
    if isinstance(quoted, list):
        return len(value) == len(quoted) and all(map(rounds_to, value, quoted, strict=True))
    if isinstance(quoted, Decimal):
        return round(Decimal(value), -quoted.as_tuple().exponent) == quoted
    return value == pytest.approx(quoted, abs=1e-9)


def test_the_router_names_a_skill_for_every_chapter():
    chapters = map(find_chapter, range(1, len(METHODS) + 1))
    names = [f"maa-{chapter.number:02}-{chapter.method}" for chapter in chapters]
    assert [skill.name for skill in SKILLS] == [*names, "math-ai-agents"]
    assert set(re.findall(r"`(maa-[\w-]+)`", PAGES[len(names)].read_text("utf-8"))) == set(names)


@each_skill
def test_agentskills_validate(skill):
    command = [sys.executable, "-m", "skills_ref.cli", "validate", skill]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "Valid skill" in result.stdout


def test_the_descriptions_fit_the_8000_characters_that_codex_lists():
    heads = [(skill / "SKILL.md").read_text("utf-8").split("---")[1] for skill in SKILLS]
    assert sum(map(len, heads)) < 7000  # the rest is for their paths
    assert all("Use when" in head and "Not for" in head for head in heads)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_each_command_runs_and_gives_the_quoted_figures(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text = page.read_text("utf-8")
    blocks = BLOCK_AND_COMMENT.findall(text)
    assert 0 < 2 * len(blocks) == text.count("```")
    for block, comment in blocks:
        for command, inputs in COMMAND.findall(block):
            program, *arguments = shlex.split(command)
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(inputs.encode())))
            assert (program, main(arguments)) == ("maa", 0)
            out = capsys.readouterr().out
        figures = QUOTED.findall(comment)
        assert figures or not inputs
        assert not figures or not re.search(r"\d", QUOTED.sub("", comment)), "an unchecked figure"
        for name, quoted in figures:
            value = json.loads(out)["metrics"][name]
            assert rounds_to(value, json.loads(quoted, parse_float=Decimal)), (name, value)


@each_skill
def test_each_field_and_metric_that_a_skill_names_exists(skill):
    own = skill.name.startswith("maa-")
    references = (skill.parent / (skill.name if own else "*")).relative_to(ROOT)
    known = " ".join(page.read_text("utf-8") for page in ROOT.glob(f"{references}/*/fields.md"))
    known += " errors path remedy interpretation assumptions limitations"
    named = re.findall(r'`"?([a-z_]+)(?:[`\[]|": )', (skill / "SKILL.md").read_text("utf-8"))
    assert set(named) - set(re.findall(r"\w+", known)) == set()
