"""What `maa analyze` prints fits an assistant's context, and says what it leaves out."""

import json

import pytest

from math_ai_agents.cli import main
from math_ai_agents.core import analyze, case
from math_ai_agents.report.excerpt import MOST_CHARACTERS, excerpt

STATES = 100_000


@pytest.fixture
def maa(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, inputs=None, code=0):
        (tmp_path / "in.json").write_text(json.dumps(inputs))
        assert main(command.split()) == code
        out = capsys.readouterr().out
        assert len(out) <= MOST_CHARACTERS + 1
        return json.loads(out) if "--json" in command else out

    return run


def staying_put(count):
    """State n pays n for ever, which is worth 2n at a discount of 1/2."""
    names = [f"s{n}" for n in range(count)]
    model = {"states": names, "actions": ["stay"], "discount": 0.5, "start": "s7"}
    model |= {"transition": [{name: {name: 1} for name in names}], "reward": [[*range(count)]]}
    return {"model": model}


def test_a_large_report_is_cut_by_whole_values_and_written_in_full(maa, tmp_path):
    command = "analyze 5 in.json --json --state s99999 --output all.json"
    shown = maa(command, staying_put(STATES))
    whole = json.loads((tmp_path / "all.json").read_text())
    assert whole["metrics"]["values"] == pytest.approx(range(0, 2 * STATES, 2), abs=1e-3)
    assert shown["metrics"]["start_value"] == pytest.approx(14)
    assert shown["metrics"]["best_actions"] == ["stay"]
    assert shown["at_states"][0]["values"] == pytest.approx(199_998)
    assert shown["at_states"][0]["policy"] == ["stay"]
    assert shown["left_out"]["metrics.values"] == "100000 items"
    for name, value in whole["metrics"].items():
        assert (name in shown["metrics"]) != (f"metrics.{name}" in shown["left_out"])
        assert shown["metrics"].get(name, value) == value


def test_the_text_form_reaches_a_state_beyond_its_table(maa):
    text = maa("analyze 6 in.json --steps --state s2999", staying_put(3000))
    assert "2988 more rows not shown" in text
    assert "In state s2999\n  values: 5998\n  policy: stay" in text


@pytest.mark.parametrize(("chapter", "name"), [(5, "three-state"), (6, "grid"), (10, "default")])
def test_a_report_of_hand_size_prints_whole(maa, chapter, name):
    assert maa(f"analyze {chapter} --case {name} --json") == analyze(chapter, case(chapter, name))


def test_brief_leaves_out_only_what_it_names(maa):
    whole = analyze(8, case(8))
    for options, gone in [("", {"steps", "figure"}), ("--steps", {"figure"})]:
        shown = maa(f"analyze 8 --json --brief {options}")
        assert set(shown.pop("left_out")) == gone
        assert "--output" in shown.pop("to_see_more")
        assert shown == {key: whole[key] for key in whole.keys() - gone}


def test_huge_names_do_not_flood_it_and_the_report_is_untouched():
    inputs = {"belief": [1], "action_rewards": [[3]], "actions": ["x" * 50_000], "units": "y" * 99}
    report = analyze(2, inputs)
    shown = excerpt(report)
    assert len(json.dumps(shown)) <= MOST_CHARACTERS
    assert shown["metrics"]["value"] == 3
    assert report == analyze(2, inputs)


def test_unnamed_states_go_by_index(maa):
    inputs = {"belief": [0.5, 0.5], "observation": [[0.9, 0.1], [0.3, 0.7]], "observed": 0}
    (row,) = maa("analyze 1 in.json --json --state 1", inputs)["at_states"]
    assert (row["state"], row["posterior"]) == (1, pytest.approx(0.25))


@pytest.mark.parametrize(
    ("command", "path"),
    [
        ("analyze --json", "command line"),
        ("analyze 8 --json --verbose", "command line"),
        ("analyze 8 --json --case", "command line"),
        ("analyse 8 --json", "command line"),
        ("analyze 5 --json --state nowhere", "--state"),
        ("analyze 8 --json --state 7", "--state"),
        ("analyze 8 in.json --json --output ./in.json", "--output"),
    ],
)
def test_slips_in_the_command_are_json(maa, command, path):
    (error,) = maa(command, case(8), code=2)["errors"]
    assert error["path"] == path
    assert error["remedy"]


def test_a_flood_of_faults_is_cut_and_counted(maa):
    inputs = case(8) | {f"field{n}": 1 for n in range(500)}
    errors = maa("analyze 8 in.json --json", inputs, code=2)["errors"]
    assert len(errors) == 41
    assert "460 more faults" in errors[-1]["found"]
