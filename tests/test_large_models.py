"""Chapter 12: the bounds enclose the exact value, and the plan really earns its bound."""

import json
import os
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy.sparse import csr_array

from math_ai_agents import core
from math_ai_agents.cli import main
from math_ai_agents.models.arrays import dense
from math_ai_agents.models.grid import grid_world
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.models.rock_sample import rock_sample, rock_squares
from math_ai_agents.solvers.anytime import baselines, plan_chain, regions
from math_ai_agents.solvers.anytime.effort import Effort
from math_ai_agents.solvers.anytime.interpolation import decompose, point_keys
from math_ai_agents.solvers.anytime.sampling import Sampler
from math_ai_agents.solvers.anytime.search import solve_anytime
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.exact.exact_pomdp import solve_to_convergence
from math_ai_agents.solvers.mdp.discounted import solve_discounted

TIGER = {"builtin": "tiger"}
TIGER_VALUE = 19.371368374395217  # from pomdp-solve
CONVERGED = (
    "tiger.95",
    "tiger.aaai",
    "cheese.95",
    "parr95.95",
    "paint.95",
    "loadunload",
    "mini-hall2",
)


def random_model(seed, n_states=3, discount=0.6, zeros=0.3):
    rng = np.random.default_rng(seed)

    def rows(*shape):
        table = rng.random(shape) ** 3 * (rng.random(shape) > zeros)
        table[..., 0] += table.sum(axis=-1) == 0
        return table / table.sum(axis=-1, keepdims=True)

    tables = tuple(rows(2, n_states, n_states)), tuple(rows(2, n_states, 2))
    reward = rng.normal(size=(2, n_states))
    return POMDP(*tables, reward, discount, np.zeros(n_states, bool)), rows(n_states)


def search(pomdp, belief, rounds=3, gap=0.0, **budget):
    return solve_anytime(pomdp, belief, np.random.default_rng(0), Budget(**budget), gap, rounds)


def earned(pomdp, plan, belief, sweeps=400):
    """The plan's value by plain sweeps. An observation that it did not foresee is ruinous."""
    values = np.zeros((len(plan.actions), pomdp.n_states))
    for _ in range(sweeps):
        later = np.vstack((values, np.full(pomdp.n_states, -1e9)))[plan.successors]
        for action in set(plan.actions.tolist()):
            nodes = plan.actions == action
            arriving = np.einsum("nos,so->sn", later[nodes], dense(pomdp.observation[action]))
            moved = (pomdp.transition[action] @ arriving).T
            values[nodes] = pomdp.reward[action] + pomdp.discount * moved
    return values[0] @ belief


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_enclose_the_exact_value_after_every_round(seed):
    pomdp, belief = random_model(seed, n_states=2 + seed % 2)
    exact = solve_to_convergence(pomdp, 1e-7).plans.value(belief)
    found = search(pomdp, belief)
    assert all(row.lower - 1e-7 <= exact <= row.upper + 1e-7 for row in found.history)
    assert all(
        a.lower <= b.lower and b.upper <= a.upper + 1e-12 for a, b in pairwise(found.history)
    )
    assert found.upper - found.plan.value < 0.01
    assert earned(pomdp, found.plan, belief, 80) == pytest.approx(found.plan.value, abs=1e-5)
    quick = found.baselines
    blind, informed, qmdp = ((v @ belief).max() for v in (quick.blind, quick.informed, quick.qmdp))
    assert blind - 1e-7 <= exact <= informed + 1e-7 <= qmdp + 1e-7


@pytest.mark.parametrize("name", CONVERGED)
def test_the_bounds_enclose_the_values_of_public_models(name):
    if not (folder := os.environ.get("MAA_MODELS")):
        pytest.skip("MAA_MODELS does not name the folder of public .pomdp files")
    exact = json.loads(Path(folder, "reference.json").read_text())["converged"][name]
    model = core.load_model(Path(folder, f"{name}.pomdp"))
    found = core.analyze(12, {"model": model, "rounds": 30, "time_limit": 600})["metrics"]
    slack = 1e-4 * exact  # the reference used rows that do not quite sum to 1
    assert found["lower_bound"] - slack <= exact <= found["upper_bound"] + slack
    assert found["converged"]


def test_cutting_a_model_into_regions_changes_no_value(monkeypatch):
    pomdp, belief = rock_sample(4, rock_squares(4, 3), half_distance=2)
    cut = search(pomdp, belief, rounds=4)
    assert sorted(set(cut.widths)) == [1, 8]
    assert earned(pomdp, cut.plan, belief) == pytest.approx(cut.plan.value, abs=1e-3)
    monkeypatch.setattr(regions, "FEW_STATES", 1000)
    whole = search(pomdp, belief, rounds=5)
    assert whole.widths == [129]
    assert max(cut.plan.value, whole.plan.value) <= min(cut.upper, whole.upper)
    assert cut.plan.value > 1.2 * cut.history[0].lower


@pytest.mark.parametrize("zeros", [0, 0.95])
def test_a_plan_valued_by_sweeps_earns_its_bound(zeros):
    pomdp, belief = random_model(1, n_states=210, discount=0.8, zeros=zeros)
    if zeros:
        pomdp = replace(pomdp, transition=tuple(map(csr_array, pomdp.transition)))
    found = search(pomdp, belief, rounds=2)
    assert found.history[0].lower < found.plan.value <= found.upper
    assert 0 <= earned(pomdp, found.plan, belief, 120) - found.plan.value + 1e-9 < 1e-4


def test_too_few_sweeps_still_give_a_bound(monkeypatch):
    monkeypatch.setattr(plan_chain, "_MOST_SWEEPS", 2)
    monkeypatch.setattr(plan_chain, "_FEW_PAIRS", 0)
    for seed in range(4):
        pomdp, belief = random_model(seed, n_states=6, discount=0.9)
        plan = search(pomdp, belief).plan
        assert plan.value <= earned(pomdp, plan, belief) + 1e-9


def test_both_ways_to_the_fast_informed_bound_agree(monkeypatch):
    pomdp, belief = random_model(3, n_states=6)
    by_entries = search(pomdp, belief, rounds=0).baselines.informed
    monkeypatch.setattr(baselines, "_MOST_ENTRIES", 0)
    assert search(pomdp, belief, rounds=0).baselines.informed == pytest.approx(by_entries)


def test_a_mixture_and_its_rest_add_up_to_the_belief():
    rng = np.random.default_rng(0)
    points, beliefs = (
        rng.random((2, 50, 6)) ** 9 * (rng.random((2, 50, 6)) > 0.3) + np.eye(1, 6) * 0.1
    )
    rests = beliefs.copy()
    parts, weights = decompose(rests, points, point_keys(points), rng.random(50), Effort(Budget()))
    assert rests.min() >= 0
    assert weights.max(axis=1).mean() > 0.1
    assert np.einsum("bp,bps->bs", weights, points[parts]) + rests == pytest.approx(beliefs)


def test_the_tigers_baselines_are_those_worked_by_hand():
    found = core.analyze(12, core.case(12))["metrics"]
    # Listen, then open the right door; after that the tiger's new place is known one step late.
    informed = (-1 + 0.95 * 10) / (1 - 0.95**2)
    wanted = {"blind_value": -20, "qmdp_bound": 189, "informed_bound": informed}
    assert {key: found[key] for key in wanted} == pytest.approx(wanted)
    assert found["plan_value"] == found["lower_bound"] == pytest.approx(TIGER_VALUE)
    assert (found["first_action"], found["plan_count"]) == ("listen", 5)


def test_qmdp_waits_for_ever_when_waiting_is_cheaper_than_listening():
    found = core.analyze(12, core.case(12, "qmdp"))["metrics"]
    assert (found["qmdp_actions"], found["qmdp_return"]) == (["wait"], 0)
    assert found["lower_bound"] == pytest.approx(TIGER_VALUE)


def test_costs_are_minimised_and_the_plan_gives_the_upper_bound():
    inputs = core.case(12, "agent")
    found = core.analyze(12, inputs)["metrics"]
    tree = core.analyze(10, {"model": inputs["model"], "horizon": 4})["metrics"]["value"]
    assert found["qmdp_bound"] <= found["informed_bound"] + 1e-9 <= found["lower_bound"]
    assert tree < found["upper_bound"] == found["plan_value"] < found["blind_value"]


@pytest.mark.parametrize("name", ["transfer", "agent", "rock-sample", "maze"])
def test_chapter_11_confirms_the_plan_as_a_graph_and_as_vectors(name):
    inputs = core.case(12, name) | {"keep_vectors": True}
    report = core.analyze(12, inputs)
    found = report["metrics"]
    shared = {"model": inputs["model"], "plan_actions": found["plan_actions"], "compare": 0}
    shared |= {"steps": 150, "runs": 400}
    graph = core.analyze(11, shared | {"plan_successors": found["plan_successors"]})["metrics"]
    assert graph["endless_return"] == pytest.approx(found["plan_value"], rel=1e-4)
    vectors = shared | {"alpha_vectors": found["alpha_vectors"], "max_beliefs": 1}
    played = core.analyze(11, vectors)["metrics"]
    low, high = played["return_interval"]
    error = high - low  # four standard errors
    assert found["lower_bound"] - error <= played["expected_return"] <= found["upper_bound"] + error


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_the_units_do_not_matter(scale):
    rewards = {"listen_reward": -scale, "tiger_reward": -100 * scale, "treasure_reward": 10 * scale}
    found = core.analyze(12, {"model": TIGER | rewards})["metrics"]
    assert found["converged"]
    assert found["lower_bound"] == pytest.approx(TIGER_VALUE * scale, rel=1e-3, abs=0)


@pytest.mark.parametrize(
    ("rewards", "discount", "value"),
    [([1], 0.999, 1000), ([0, 0], 0.9, 0), ([1, 2], 0, 2), ([-1e12, 1], 0.5, 2)],
)
def test_models_with_one_state(rewards, discount, value):
    stay = [[[1]]] * len(rewards)
    model = {"transition": stay, "observation": stay, "reward": rewards, "discount": discount}
    found = core.analyze(12, {"model": model})["metrics"]
    assert [found["lower_bound"], found["upper_bound"]] == pytest.approx([value, value])
    assert found["converged"]


def test_a_patient_agent_finds_the_tigers_loop():
    model = TIGER | {"discount": 0.9999}
    found = core.analyze(12, {"model": model, "rounds": 6})["metrics"]
    lead = core.analyze(11, {"model": model, "lead": 2, "runs": 0})["metrics"]["endless_return"]
    assert found["lower_bound"] == pytest.approx(lead)


def test_a_run_that_stops_on_work_is_repeatable_and_says_that_it_is_unfinished():
    inputs = core.case(12, "maze") | {"rounds": 2}
    report = core.analyze(12, inputs)
    assert report == core.analyze(12, inputs)
    assert report["metrics"] != core.analyze(12, inputs | {"seed": 1})["metrics"]
    assert (report["metrics"]["stopped_by"], report["metrics"]["converged"]) == ("rounds", False)
    assert any("has not closed" in line for line in report["limitations"])


@pytest.mark.parametrize("beats", [1, 40, 300, 700, 1500])
def test_ctrl_c_keeps_a_plan_that_earns_its_bound(beats):
    pomdp, belief = rock_sample(2, rock_squares(2, 3), half_distance=1)
    counter = count(1)

    def interrupt():
        if next(counter) == beats:
            raise KeyboardInterrupt

    found = search(pomdp, belief, rounds=None, heartbeat=interrupt)
    assert found.ending == "interrupt"
    assert found.plan.value - 1e-9 <= earned(pomdp, found.plan, belief) <= found.upper


def test_with_no_time_the_baselines_are_the_answer():
    found = core.analyze(12, {"model": TIGER, "time_limit": 1e-9})["metrics"]
    assert found["stopped_by"] == "time"
    assert [found["lower_bound"], found["upper_bound"]] == pytest.approx([-20, 189])


def test_a_large_model_with_no_time_gets_true_bounds_that_are_marked_as_rough():
    model = {"builtin": "maze", "rows": ["." * 60] * 59 + ["." * 59 + "+"]}
    report = core.analyze(12, {"model": model, "time_limit": 1e-9, "rounds": 0})
    found = report["metrics"]
    assert (found["stopped_by"], found["qmdp_actions"]) == ("time", [])
    assert [found["lower_bound"], found["upper_bound"]] == pytest.approx([-0.8, -0.04 + 19])
    assert any("before it had worked out QMDP" in line for line in report["limitations"])
    assert json.dumps(report["steps"]).count("looser bounds") == 3


@pytest.mark.parametrize("finished", [0, 1])
def test_ctrl_c_during_the_baselines_keeps_those_that_are_done(monkeypatch, finished):
    def interrupt(*_):
        raise KeyboardInterrupt

    pomdp, belief = random_model(2)
    exact = solve_to_convergence(pomdp, 1e-7).plans.value(belief)
    monkeypatch.setattr(baselines, ("qmdp", "blind_values")[finished], interrupt)
    found = search(pomdp, belief)
    assert (found.ending, found.baselines.finished) == ("interrupt", finished)
    assert found.plan.value <= earned(pomdp, found.plan, belief, 80) <= exact + 1e-7 <= found.upper


def test_a_slow_mdp_looks_at_the_clock_until_it_is_solved():
    mdp = grid_world(["." * 40] * 39 + ["." * 39 + "+"], -0.04, 0.2, 0.999999).mdp
    looks = count()
    rounds = solve_discounted(mdp, budget=Budget(heartbeat=lambda: next(looks))).iterations
    assert next(looks) > rounds > 5
    with pytest.raises(LimitReached):
        solve_discounted(mdp, budget=Budget(-1))


def test_work_that_the_clock_cut_short_is_never_called_repeatable(monkeypatch):
    assert (
        core.analyze(12, {"model": TIGER, "time_limit": 1e-9, "rounds": 0})["metrics"]["stopped_by"]
        == "time"
    )
    layers = Sampler.layers

    def run_out(sampler, lower, *sizes):
        """The time for backups ends, but not the time kept back for drawing up the plan."""
        lower.effort.budget = Budget(-1)
        return layers(sampler, lower, *sizes)

    monkeypatch.setattr(Sampler, "layers", run_out)
    found = search(*random_model(1, n_states=6), rounds=1)
    assert (found.ending, found.timed) == ("time", True)


@pytest.mark.parametrize(
    ("model", "path"),
    [
        (TIGER | {"discount": 1}, "model.discount"),
        ({"builtin": "rock-sample", "size": 2, "rocks": 5}, "model.rocks"),
        ({"builtin": "rock-sample", "size": 19, "rocks": 14}, "model.rocks"),
        ({"builtin": "maze", "rows": ["+-"]}, "model.rows"),
        ({"builtin": "maze", "rows": [".?"]}, "model.rows"),
    ],
)
def test_refusals_name_the_field(model, path):
    with pytest.raises(core.InputError) as refusal:
        core.analyze(12, {"model": model})
    assert [fault.path for fault in refusal.value.faults] == [path]


@pytest.mark.parametrize("successors", [[[0]], [[0, 1]], [[0, True]], [], 3, [[0, 0], [0, 0]]])
def test_chapter_11_refuses_a_broken_graph(successors):
    with pytest.raises(core.InputError, match="plan_"):
        core.analyze(11, {"model": TIGER, "plan_actions": [0], "plan_successors": successors})


def test_the_built_in_models_by_hand():
    def bounds(**model):
        found = core.analyze(12, {"model": model})["metrics"]
        return [found["lower_bound"], found["upper_bound"]]

    # Check the rock underfoot; if it is good, sample it; then leave.
    rover = 0.95 * (0.5 * (10 + 0.95 * 10) + 0.5 * 10)
    assert bounds(builtin="rock-sample", size=1, rocks=1) == pytest.approx([rover] * 2, rel=1e-3)
    walk = -0.04 - 0.95 * 0.04 + 0.95**2
    assert bounds(builtin="maze", rows=["S.+"], slip=0) == pytest.approx([walk] * 2, rel=1e-3)
    history = [{"action": "right", "observation": "up+down"}]
    model = {"builtin": "maze", "rows": ["S.+"], "slip": 0, "accuracy": 0.9}
    seen = core.analyze(9, {"model": model, "history": history})["metrics"]
    assert seen["log_likelihood"] == pytest.approx(4 * np.log(0.9))


def test_a_policy_goes_from_chapter_12_to_chapter_11_through_files(tmp_path, monkeypatch, capsys):
    def maa(command):
        assert main(["analyze", "--json", *command.split()]) == 0
        return json.loads(capsys.readouterr().out)["metrics"]

    monkeypatch.chdir(tmp_path)
    found = core.analyze(12, core.case(12, "rock-sample") | {"keep_vectors": True})["metrics"]
    maa("12 --case rock-sample --export m.pomdp --export plan.json --export plan.alpha")
    played = maa("11 plan.json --model m.pomdp --set runs=0")
    assert played["endless_return"] == pytest.approx(found["plan_value"], rel=1e-4)
    lines = Path("plan.alpha").read_text().split("\n")
    assert np.loadtxt(lines[1::3]) == pytest.approx(np.array(found["alpha_vectors"]))
    with pytest.raises(core.InputError, match="keep_vectors"):
        core.save_policy({"metrics": found | {"alpha_vectors": None}}, "other.alpha")
