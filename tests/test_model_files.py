"""Models and solutions written to files and read back, from Python and through `maa`."""

import json
import re

import numpy as np
import pytest
from test_pomdp_file import TIGER

from math_ai_agents import core
from math_ai_agents.chapters import all_chapters
from math_ai_agents.cli import main
from math_ai_agents.inputs.pomdp_file import read_pomdp

ODD_NAMES = ["$x_1$", "<script>", "a|b # c", "=1+1", "řeřicha", "老虎", "uniform", "2"]
COSTS = """discount: 0.5 values: cost states: 1 actions: dear cheap observations: 1
T: * identity O: * uniform R: dear : * : * : * 5 R: cheap : * : * : * 1"""


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_tiger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiger.pomdp").write_text(TIGER)
    (tmp_path / "costs.pomdp").write_text(COSTS)


@pytest.fixture
def maa(capsys):
    def run(command, code=0):
        assert main(["analyze", "--json", *command.split()]) == code
        out, err = capsys.readouterr()
        return err if code else json.loads(out)

    return run


def round_trip(chapter, inputs):
    core.save_model(chapter, inputs, "out.pomdp")
    return core.load_model("out.pomdp")


def test_nothing_is_lost_on_the_way_through_a_file(tmp_path):
    rng = np.random.default_rng(0)
    model = {
        "states": ODD_NAMES,
        "actions": ["T", "go"],
        "observations": ["yes", "no"],
        "units": 'Kč "per" day',
        "objective": "minimize",
        "discount": 1 / 3,
        "start": rng.dirichlet(np.ones(8)),
        "transition": rng.dirichlet(np.full(8, 0.1), (2, 8)),
        "observation": rng.dirichlet(np.ones(2), (2, 8)),
        "reward": rng.normal(size=(2, 8)) * np.logspace(-9, 12, 8),
    }
    np.testing.assert_equal(round_trip(9, {"model": model}), model)
    statements = re.sub("#.*", "", (tmp_path / "out.pomdp").read_text(encoding="utf-8"))
    assert statements.isascii()
    assert not re.search(r"\de", statements)
    assert "states: 8\n" in statements
    assert "observations: yes no\n" in statements


def test_the_tiger_keeps_its_start_and_its_terminal_state():
    model = round_trip(9, {"model": {"builtin": "tiger"}, "belief": [0.95, 0.05]})
    assert (model["reward"] @ model["start"]).tolist() == pytest.approx([-1, -94.5, 4.5])
    model = round_trip(9, {"model": {"builtin": "tiger", "once": True}})
    assert model["terminal"] == ["finished"]
    assert model["start"].tolist() == [0.5, 0.5, 0]


def test_a_large_sparse_model_stays_sparse(tmp_path):
    inputs = {"model": {"builtin": "corridor", "cells": 2000}, "belief": "cell-7"}
    model = round_trip(9, inputs)
    assert model["transition"][0][6] == pytest.approx({"cell-6": 0.1, "cell-8": 0.9})
    assert (tmp_path / "out.pomdp").stat().st_size < 500_000
    assert core.analyze(9, {"model": model})["metrics"]["most_likely_states"] == ["cell-7"]


def test_an_mdp_keeps_its_terminal_states_and_what_is_not_on_offer():
    model = {
        "states": ["a", "b", "end"],
        "actions": ["stay", "go"],
        "transition": {"stay": {"a": {"a": 1}}, "go": {"a": {"b": 1}, "b": {"end": 1}}},
        "reward": {"stay": {"a": -1}, "go": {"a": -2, "b": -3}},
        "terminal": ["end"],
        "discount": 0.9,
        "start": "a",
    }
    before, after = (
        core.analyze(5, {"model": m}) for m in (model, round_trip(5, {"model": model}))
    )
    assert after["metrics"] == before["metrics"]
    assert after["metrics"]["policy"] == [["go"], ["go"], []]
    # A program that skips the comments finds the same values.
    assert read_pomdp("out.pomdp").reward.tolist() == [[-1, -3, 0], [-2, -3, 0]]


@pytest.mark.parametrize(
    "comment",
    ['states: ["one"]', "states: [", "terminal: [2]", "units: 3", "not offered: [[0, 9]]"],
)
def test_a_comment_that_does_not_fit_is_refused(comment, tmp_path):
    (tmp_path / "bad.pomdp").write_text(f"\n# maa {comment}\n{TIGER}")
    with pytest.raises(core.InputError, match="line 2: the comment"):
        core.load_model("bad.pomdp")


@pytest.mark.parametrize("chapter", [c.number for c in all_chapters() if c.model_kind])
def test_a_model_alone_takes_nothing_from_the_default_case(chapter, maa):
    report = maa(f"{chapter} --model costs.pomdp")
    assert report["labels"]["names"]["actions"] == ["dear", "cheap"]
    assert report["labels"]["units"] == ""
    assert report["evidence_kind"] == "supplied inputs, unverified"
    if "policy" in report["metrics"]:
        assert "dear" not in json.dumps(report["metrics"]["policy"])


def test_a_model_combines_with_settings_files_and_cases(maa, tmp_path):
    history = [["listen", "roar-left"]]
    (tmp_path / "in.json").write_text(json.dumps({"history": history, "belief": [0.5, 0.5]}))
    assert maa("9 in.json --model tiger.pomdp")["metrics"]["belief"] == pytest.approx([0.85, 0.15])
    changes = "--set history=[[0,0]] --set model.start.left=0.15"
    assert maa(f"9 --model tiger.pomdp {changes}")["metrics"]["belief"] == pytest.approx([0.5, 0.5])
    maa("9 --case corridor --set model.success=1 --export sure.POMDP")
    assert maa("9 --case corridor --model sure.POMDP")["metrics"]["belief"] == [0, 0, 0, 1]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("8 --model tiger.pomdp", "chapters 4 to 6 and 9 to 12"),
        ("8 --export out.pomdp", "chapters 4 to 6 and 9 to 12"),
        ("9 --model absent.pomdp", "absent.pomdp: cannot be read"),
        ("9 --export out.txt", ".pomdp, .alpha or .pg"),
        ("9 --export out.alpha", "chapter 10"),
        ("9 --export absent/out.pomdp", "folder"),
        ("9 --export out.pomdp", "model.discount: is missing"),
        ("9 --model tiger.pomdp --export ./tiger.pomdp", "is also an input"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(command, message, maa, tmp_path):
    assert message in maa(command, code=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["costs.pomdp", "tiger.pomdp"]


def test_the_tiger_is_worth_the_same_before_and_after(maa):
    before = maa("10 --model tiger.pomdp --set horizon=1 --export out.pomdp")["metrics"]
    after = maa("10 --model out.pomdp --set horizon=1")["metrics"]
    assert before["value"] == after["value"] == pytest.approx(4.5)
    assert before["best_actions"] == after["best_actions"] == ["open-right"]


def test_costs_stay_costs_and_their_vectors_are_negated(maa, tmp_path):
    maa("10 --model costs.pomdp --export out.pomdp --export out.alpha --export out.pg")
    assert maa("10 --model out.pomdp")["metrics"]["value"] == pytest.approx(2)
    assert maa("5 --model out.pomdp")["metrics"]["values"] == pytest.approx([2])
    assert (tmp_path / "out.alpha").read_bytes() == b"1\n-2." + b"0" * 25 + b" \n\n"
    assert (tmp_path / "out.pg").read_bytes() == b"0 1  0 \n"


def test_the_exported_graph_earns_the_exported_vectors(maa, tmp_path):
    maa("10 --model tiger.pomdp --export out.alpha --export out.pg")
    actions_and_vectors = np.array((tmp_path / "out.alpha").read_text().split(), float).reshape(
        -1, 3
    )
    vectors, graph = actions_and_vectors[:, 1:], np.loadtxt("out.pg", int)
    assert graph[:, 1].tolist() == actions_and_vectors[:, 0].tolist()
    tiger = read_pomdp("tiger.pomdp").pomdp()
    for plan, action, *successors in graph:
        later = (tiger.observation[action] * vectors[successors].T).sum(axis=1)
        earned = tiger.reward[action] + 0.95 * tiger.transition[action] @ later
        assert vectors[plan] == pytest.approx(earned)
    assert vectors.mean(axis=1).max() == pytest.approx(19.3714, abs=1e-4)


def test_a_report_without_plans_cannot_be_exported(maa):
    command = "10 --model tiger.pomdp --set horizon=2 --set search=tree --export out.alpha"
    assert "holds none" in maa(command, code=2)
