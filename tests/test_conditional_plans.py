"""Chapter 10 through `analyze`, against Kléma's fifth problem and the public models."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents.chapters import progress
from math_ai_agents.chapters.conditional_plans import solution
from math_ai_agents.core import InputError, analyze, case, report_text, with_changes
from math_ai_agents.inputs.pomdp_file import read_pomdp

MODELS = Path(os.environ.get("MAA_MODELS", "absent"))
REFERENCE = json.loads((MODELS / "reference.json").read_text()) if MODELS.is_dir() else {}
public = pytest.mark.skipif(not REFERENCE, reason="MAA_MODELS does not name the public models")


def run(name, **changes):
    return analyze(10, case(10, name) | changes)


def random_model(n_states, n_actions=3, n_observations=4, names=False):
    random = np.random.default_rng(n_states)
    model = {
        "transition": random.dirichlet(np.full(n_states, 0.1), (n_actions, n_states)),
        "observation": random.dirichlet(np.full(n_observations, 0.5), (n_actions, n_states)),
        "reward": random.normal(size=(n_actions, n_states)),
        "discount": 0.9,
    }
    sizes = {"states": n_states, "actions": n_actions, "observations": n_observations}
    for axis, size in sizes.items() if names else ():
        model[axis] = [f"one of the very long {axis} $x_1$ <b> no. {n}" for n in range(size)]
    return model


def test_one_more_reliable_roar_changes_the_plan():
    default, changed = run("default")["metrics"], run("changed")["metrics"]
    assert default["value"] == pytest.approx(-1.95)
    assert default["conditional_plans"][default["best_plan"]] == "listen, then listen"
    assert changed["value"] == pytest.approx(-1 + 0.95 * (0.95 * 10 - 0.05 * 100))
    plan = changed["conditional_plans"][changed["best_plan"]]
    assert plan == "listen, then [hear-left: open-right | hear-right: open-left]"


def test_one_step_with_ties_at_the_boundaries():
    metrics = run("tiger-one-step")["metrics"]
    assert metrics["conditional_plans"] == ["open-right", "listen", "open-left"]
    assert metrics["interval_state"] == "tiger-right"
    assert np.allclose(metrics["belief_intervals"], [[0, 0.1], [0.1, 0.9], [0.9, 1]])
    tied = run("tiger-one-step", belief=[0.9, 0.1, 0])["metrics"]
    assert tied["best_actions"] == ["listen", "open-right"]


def test_the_table_of_nine():
    report = run("tiger-two-steps")
    (every,) = (step for step in report["steps"] if step["title"].startswith("Every plan"))
    rows = [row for row in every["blocks"][1]["rows"] if "listen, then" in row[0]]
    assert {tuple(row[1:3]): row[3].split(" by ")[0] for row in rows} == {
        ("9", "-101"): "best from 0 to 0.01923",
        ("7.35", "-16.85"): "best from 0.01923 to 0.3864",
        ("-2", "-2"): "best from 0.3864 to 0.6136",
        ("-16.85", "7.35"): "best from 0.6136 to 0.9808",
        ("-101", "9"): "best from 0.9808 to 1",
        ("-86.15", "-0.35"): "beaten in every state",
        ("-7.5", "-7.5"): "beaten in every state",
        ("-0.35", "-86.15"): "beaten in every state",
        ("-84.5", "-84.5"): "beaten in every state",
    }
    edges = [end for _, end in report["metrics"]["belief_intervals"]]
    assert edges == pytest.approx([53 / 1716, 17 / 44, 27 / 44, 1663 / 1716, 1])


@pytest.mark.parametrize(("name", "horizon"), [("tiger-two-steps", 3), ("transfer", 2)])
def test_each_reason_for_dropping_a_plan_is_true(name, horizon):
    report = run(name, horizon=horizon)
    plans = report["metrics"]["all_plans"]
    sign = -1 if name == "transfer" else 1
    vectors = sign * np.array([plan["vector"] for plan in plans])
    beliefs = np.random.default_rng(0).dirichlet(np.ones(3), 2000)
    for plan, vector in zip(plans, vectors, strict=True):
        if plan["reason"]:
            others = [int(word[1:].rstrip(",")) for word in plan["reason"].split() if "#" in word]
            assert ((beliefs @ vectors[others].T).max(axis=1) >= beliefs @ vector - 1e-9).all()
    assert sum(not plan["reason"] for plan in plans) == report["metrics"]["plan_count"]


def test_a_plan_that_only_a_mixture_beats():
    model = {
        "transition": [np.eye(2)] * 4,
        "observation": [[[1], [1]]] * 4,
        "reward": [[10, 0], [0, 10], [4, 4], [10, 0]],
        "discount": 1,
    }
    plans = analyze(10, {"model": model, "horizon": 1})["metrics"]["all_plans"]
    reasons = ["at every belief, #0 or #1 is at least as good", "equal to #0 in every state"]
    assert [plan["reason"] for plan in plans] == [None, None, *reasons]


def test_the_tiger_played_once_opens_at_a_lead_of_three():
    report = run("tiger-once")
    metrics = report["metrics"]
    assert metrics["value"] == pytest.approx(2549 / 494, abs=1e-12)
    assert (metrics["plan_count"], metrics["converged"]) == (11, True)
    assert metrics["action_regions"][1]["from"] == pytest.approx(0.016699, abs=1e-6)
    assert "hear-left 3 times running leads to open-right" in report["interpretation"]


def test_costs_keep_their_sign():
    # Testing until one colour leads by 2 takes 50/17 runs, and is wrong once in 17.
    metrics = run("agent")["metrics"]
    asking = 0.7 * 40 / 17 + 0.3 * (16 * 40 + 240) / 17
    assert metrics["value"] == pytest.approx(3 * 50 / 17 + asking)
    assert metrics["value"] == pytest.approx(min(np.dot(metrics["alpha_vectors"], [0.7, 0.3, 0])))


def test_the_report_holds_whole_plans():
    """Following the successors down the horizons earns the reported vector."""
    inputs, metrics = case(10, "transfer"), run("transfer")["metrics"]
    model, last = inputs["model"], {"actions": metrics["plan_actions"]}
    layers = [*metrics["earlier_plans"], last | {"successors": metrics["plan_successors"]}]

    def earned(steps, plan):
        if not steps or plan is None:
            return np.zeros(3)
        action = model["actions"][layers[steps - 1]["actions"][plan]]
        later = np.array([earned(steps - 1, k) for k in layers[steps - 1]["successors"][plan]])
        arriving = (np.array(model["observation"][action]) * later.T).sum(axis=1)
        return model["reward"][action] + np.array(model["transition"][action]) @ arriving

    assert np.allclose(
        [earned(5, k) for k in range(len(last["actions"]))], metrics["alpha_vectors"]
    )


@pytest.mark.parametrize("scale", [1e-9, 1e12])
@pytest.mark.parametrize("horizon", [{"horizon": 1}, {}])
def test_ties_survive_any_units(scale, horizon):
    rewards = {"listen_reward": -100, "tiger_reward": -100, "treasure_reward": 10}
    model = {"builtin": "tiger"} | {key: scale * value for key, value in rewards.items()}
    report = analyze(10, {"model": model, **horizon})
    assert report["metrics"]["best_actions"] == ["open-left", "open-right"]


def test_no_finite_value_names_the_states():
    with pytest.raises(InputError, match="from tiger-left and tiger-right the total reward never"):
        analyze(10, with_changes(10, case(10, "tiger"), {"model.discount": 1}))
    paid = with_changes(10, case(10, "agent"), {'model.reward["run tests"]': -1})
    with pytest.raises(InputError, match="correct and buggy the total cost falls without limit"):
        analyze(10, paid)


def test_the_tree_agrees_with_the_vectors_and_says_that_it_was_used(monkeypatch):
    inputs = {"model": random_model(8, 3, 3), "horizon": 3}
    by_vectors = analyze(10, inputs | {"search": "vectors"})["metrics"]
    monkeypatch.setattr(solution, "LABORIOUS", 30)
    for search in "tree", "auto":
        report = analyze(10, inputs | {"search": search})
        metrics = report["metrics"]
        assert metrics["action_values"] == pytest.approx(by_vectors["action_values"])
        assert (metrics["solved_by"], metrics["alpha_vectors"]) == ("belief tree", None)
        assert (metrics["converged"], metrics["horizon"]) == (True, 3)
        assert "belief tree" in report["interpretation"]


def test_a_limit_says_which_horizon_was_finished():
    inputs = {"model": random_model(40, 4, 12), "horizon": 40}
    report = analyze(10, inputs | {"memory_limit": 1})
    metrics = report["metrics"]
    assert (metrics["converged"], metrics["stopped_by"]) == (False, "memory")
    assert f"after horizon {metrics['horizon']} of 40" in report["interpretation"]
    assert "chapter 12" in report["interpretation"]
    shorter = analyze(10, inputs | {"horizon": metrics["horizon"], "search": "tree"})["metrics"]
    assert metrics["value"] == pytest.approx(shorter["value"])
    assert metrics["error_bound"] > 1


@pytest.mark.parametrize("name", ["default", "tiger", "tiger-once"])
def test_no_time_at_all_still_gives_an_honest_report(name):
    report = run(name, time_limit=1e-9)
    metrics, truth = report["metrics"], run(name)["metrics"]["value"]
    assert (metrics["converged"], metrics["stopped_by"]) == (False, "time")
    assert metrics["value"] is None or abs(metrics["value"] - truth) <= metrics["error_bound"]
    assert report["interpretation"].startswith("Not ")
    assert report_text(report, steps=True)
    assert unreadable_text(report) == []


def test_long_runs_show_progress_and_survive_ctrl_c(monkeypatch, capsys):
    tick = progress.Status.tick

    def interrupting(status):
        tick(status)
        if status.text.startswith("Horizon 4"):
            raise KeyboardInterrupt

    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    monkeypatch.setattr(progress.Status, "tick", interrupting)
    metrics = run("default", horizon=10)["metrics"]
    assert (metrics["stopped_by"], metrics["horizon"]) == ("interrupt", 4)
    assert metrics["value"] == pytest.approx(1.795544, abs=1e-6)
    assert "of 10 done" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("n_states", "horizon"), [(2, {"tolerance": 0.01}), (3, {"horizon": 6}), (30, {"horizon": 2})]
)
def test_figures_with_long_names(n_states, horizon):
    report = analyze(10, {"model": random_model(n_states, 5, 3, names=True), **horizon})
    assert report["figure"][0]["kind"] == {2: "lines", 3: "triangle", 30: "bars"}[n_states]
    assert unreadable_text(report) == []


def test_the_regions_tile_the_triangle():
    panel = analyze(10, {"model": random_model(3), "horizon": 5})["figure"][0]
    outlines = [np.array(region["outline"]).T for region in panel["regions"]]
    areas = [abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2 for x, y, _ in outlines]
    assert len(areas) > 3
    assert sum(areas) == pytest.approx(0.5, abs=1e-4)


@public
@pytest.mark.parametrize("name", [n for n, m in REFERENCE.get("models", {}).items() if n != "ejs7"])
def test_public_models(name, monkeypatch):
    monkeypatch.setattr(solution, "LABORIOUS", 500)
    model, known = read_pomdp(MODELS / f"{name}.pomdp").model(), REFERENCE["models"][name]
    for horizon, value in known["value_by_horizon"].items():
        found = analyze(10, {"model": model, "horizon": int(horizon)})["metrics"]["value"]
        rescaling = 3 * int(horizon) * known["largest_row_error"]
        assert found == pytest.approx(value, rel=rescaling + 1e-10)
    if name in REFERENCE["converged"]:
        found = analyze(10, {"model": model})["metrics"]
        assert found["value"] == pytest.approx(REFERENCE["converged"][name], abs=1e-8)
        assert found["converged"]


def test_an_error_bound_that_is_only_rounding_is_reported_as_zero():
    report = run("tiger-once")
    assert report["metrics"]["error_bound"] == 0
    assert "e-1" not in json.dumps(report["steps"])


def test_with_no_weight_on_the_future_nothing_is_claimed_about_it():
    report = analyze(10, {"model": {"builtin": "tiger", "discount": 0}})
    assert "leads to" not in report["interpretation"]
    assert "graph" not in [panel["kind"] for panel in report["figure"]]


def test_an_observation_that_cannot_occur_leads_nowhere():
    model = case(10, "agent")["model"] | {"observation": {"run tests": [[1, 0], [0, 1], [1, 0]]}}
    text = run("agent", model=model, belief="buggy", horizon=2)["interpretation"]
    assert "start with run tests" in text
    assert "green" not in text


def test_a_plan_that_can_stall_until_the_deadline_is_pointed_out():
    report = run("agent", horizon=3)
    assert report["metrics"]["value"] == pytest.approx(3 * 3)
    assert any("may stall" in line for line in report["limitations"])
