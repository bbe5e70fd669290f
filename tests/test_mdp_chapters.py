"""Chapters 4 to 6 through `analyze`: published answers, known faults and awkward inputs."""

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents.core import InputError, analyze, case, report_text, sweep, with_changes

approx = pytest.approx
both_chapters = pytest.mark.parametrize("chapter", [5, 6])


def metrics(chapter, model, **inputs):
    return analyze(chapter, {"model": model, **inputs})["metrics"]


def one_state(rewards, discount, **more):
    transition, reward = [[[1]]] * len(rewards), [[reward] for reward in rewards]
    return {"transition": transition, "reward": reward, "discount": discount, **more}


def moves(*choices, discount=1, **more):
    """A model without chance. Each choice is (state, action, reward, next state)."""
    transition, reward = {}, {}
    for state, action, pay, target in choices:
        transition.setdefault(action, {})[state] = {target: 1}
        reward.setdefault(action, {})[state] = pay
    states = [*dict.fromkeys(choice[0] for choice in choices), "end"]
    tables = {"transition": transition, "reward": reward, "discount": discount}
    return {"states": states, "actions": list(reward), "terminal": ["end"], **tables, **more}


def three_state(**parameters):
    return {"builtin": "three-state", **parameters}


def grid(**parameters):
    return {"builtin": "grid", **parameters}


# The three-state problem


@both_chapters
def test_the_best_policy_waits_in_the_cheaper_state(chapter):
    found = analyze(chapter, case(chapter, "three-state"))["metrics"]
    assert found["policy"] == [["b"], ["a"], []]
    assert found["values"] == approx([-10, -12.5, 0], abs=1e-6)
    mirrored = metrics(chapter, three_state(reward_1=-2, reward_2=-1))
    assert mirrored["policy"] == [["a"], ["b"], []]
    assert mirrored["values"] == approx([-12.5, -10, 0], abs=1e-6)


def test_leaving_takes_ten_tries_and_six_fail_about_half_the_time():
    assert metrics(6, three_state())["expected_steps"] == approx([10, 11.25, 0])
    still_here = metrics(4, three_state(reward_1=0, reward_2=0), horizon=6, final_values=-1)
    assert still_here["values"][0] == approx(-0.531441)


def test_the_rounds_from_b_b():
    found = analyze(6, case(6, "three-state-bb"))["metrics"]
    assert found["rounds"] == 2
    assert found["policy_by_round"] == [["b", "b", None], ["b", "a", None]]
    np.testing.assert_allclose(found["values_by_round"], [[-10, -20, 0], [-10, -12.5, 0]])
    table = [[-19, -10, -14, -20], [-13, -10, -12.5, -13.25]]
    np.testing.assert_allclose(found["q_values_by_round"], table)


def test_a_a_is_explained_and_repaired():
    report = analyze(6, case(6, "three-state"))
    found = report["metrics"]
    assert found["initial_values"] == ["-inf", "-inf", 0]
    assert found["trapped_states"] == ["1", "2"]
    assert [policy[:2] for policy in found["policy_by_round"]] == [[*"aa"], [*"bb"], [*"ba"]]
    assert "never ends: it is trapped in states 1 and 2" in report["interpretation"]
    assert "singular" not in report_text(report, steps=True)


def test_a_discount_makes_a_a_finite():
    found = analyze(6, case(6, "three-state-discounted"))["metrics"]
    assert [policy[:2] for policy in found["policy_by_round"]] == [[*"aa"], [*"bb"], [*"ba"]]
    assert found["values"] == approx([-100 / 19, -5500 / 779, 0])


@both_chapters
def test_no_discount_makes_b_best_in_state_2(chapter):
    inputs = case(chapter, "three-state")
    myopic, *others = sweep(chapter, inputs, "model.discount", [0, 1e-6, 0.3, 0.999999])
    assert myopic["metrics"]["policy"] == [["a", "b"], ["a", "b"], []]
    assert all(report["metrics"]["policy"] == [["b"], ["a"], []] for report in others)


# The grid world


@both_chapters
def test_the_4x3_world_gives_the_published_values(chapter):
    found = analyze(chapter, case(chapter, "grid"))["metrics"]
    published = [0.812, 0.868, 0.918, 1, 0.762, 0.660, -1, 0.705, 0.655, 0.611, 0.388, 0]
    assert found["values"] == approx(published, abs=5e-4)
    assert (round(found["start_value"], 3), found["best_actions"]) == (0.705, ["up"])


def test_a_map_may_be_typed_loosely():
    typed = metrics(6, grid(rows="\r\n. . . +\r\n. # . −\r\n\r\ns . . .\r\n"))
    assert typed == metrics(6, grid())


def test_squares_and_exits_of_ones_own():
    model = grid(rows=["S~G"], slip=0, step_reward=-1, squares={"~": -3}, exits={"G": 10})
    assert metrics(6, model)["values"] == approx([6, 7, 10, 0])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"rows": ["..+", "."]}, "of length 1"),
        ({"rows": ["S.X+"]}, 'unknown symbols \\["X"\\]'),
        ({"rows": ["SS+"]}, "2 starts"),
        ({"rows": ["##"]}, "only walls"),
        ({"rows": [1, 2]}, "rows as text"),
        ({"exits": {"#": 1}}, "one character"),
        ({"exits": {"G": "much"}}, "model.exits.G"),
    ],
)
def test_a_bad_map_is_refused(parameters, message):
    with pytest.raises(InputError, match=message):
        metrics(5, grid(**parameters))


@pytest.mark.parametrize("discount", [0.95, 1])
def test_the_chapters_agree_on_a_large_grid(discount):
    model = grid(rows=["." * 44 + "+", *["." * 45] * 43, "S" + "." * 43 + "-"], discount=discount)
    swept, improved, long_run = metrics(5, model), metrics(6, model), metrics(4, model, horizon=400)
    assert swept["solved_by"] == "faster method"
    assert swept["converged"]
    assert swept["values"] == approx(long_run["values"], abs=2e-6)
    assert improved["values_by_round"][-1] == approx(long_run["values"], abs=2e-6)


# Faults that similar tools have had


@both_chapters
@pytest.mark.parametrize(
    ("model", "values"),
    [
        (one_state([1], 0.999), [1000]),
        ({"transition": [[[1, 0], [0, 1]]], "reward": 1, "discount": 0.99}, [100, 100]),
        (one_state([0, 0], 0.9), [0]),
        (one_state([0, 0], 1), [0]),
        (moves(("here", "go", -1, "end")), [-1, 0]),
        (one_state([1, 5], 0.5, objective="minimize"), [2]),
    ],
)
def test_closed_forms(chapter, model, values):
    found = metrics(chapter, model)
    assert found["converged"]
    assert np.abs(np.subtract(found["values"], values)).max() <= found["error_bound"] <= 1e-6


@both_chapters
def test_discount_zero(chapter):
    found = metrics(chapter, one_state([1, 2], 0))
    assert (found["values"], found["policy"]) == ([2], [[1]])


@both_chapters
@pytest.mark.parametrize(("objective", "pay"), [("maximize", 1), ("minimize", -1)])
def test_unbounded_states_are_named_and_the_rest_solved(chapter, objective, pay):
    choices = [("mill", "quit", 0, "end"), ("mill", "grind", pay, "mill")]
    choices += [("pit", "grind", -pay, "pit"), ("gate", "grind", 0, "pit")]
    model = moves(*choices, ("gate", "quit", -3, "end"), objective=objective)
    report = analyze(chapter, {"model": model})
    found = report["metrics"]
    assert list(map(float, found["values"])) == [pay * np.inf, -pay * np.inf, -3, 0]
    assert (found["unbounded_states"], found["converged"]) == (["mill", "pit"], False)
    assert found["policy"] == [["grind"], ["grind"], ["quit"], []]
    assert f"unbounded {'above' if pay > 0 else 'below'} in mill" in report["interpretation"]
    assert unreadable_text(report) == []


@both_chapters
def test_a_total_that_swings_for_ever_is_refused(chapter):
    with pytest.raises(InputError, match="from up and down the total has no value"):
        metrics(chapter, moves(("up", "go", 1, "down"), ("down", "go", -1, "up")))


@both_chapters
@pytest.mark.parametrize(("pay", "value", "best"), [(-1, 0, ["stay"]), (1, 1, ["leave"])])
def test_the_free_loop(chapter, pay, value, best):
    choices = [("here", "leave", pay, "end"), ("here", "stay", 0, "here")]
    for order in choices, choices[::-1]:
        found = metrics(chapter, moves(*order))
        assert (found["values"], found["policy"]) == ([value, 0], [best, []])


def test_policy_iteration_finds_the_free_loop_by_itself():
    assert analyze(6, case(6, "free-loop"))["metrics"]["values_by_round"] == [[-1, 0], [0, 0]]


def test_sweeps_that_settle_on_the_wrong_values_are_not_believed():
    model = moves(("a", "wait", 0, "a"), ("a", "borrow", 1, "b"), ("b", "repay", -2, "end"))
    swept, solved = metrics(5, model, sweeps=50), metrics(5, model)
    assert (swept["values"][0], swept["converged"]) == (1, False)
    assert swept["error_bound"] >= 1
    assert (solved["values"], solved["policy"][0]) == ([0, -2, 0], ["wait"])


def test_slow_sweeps_are_not_blamed_on_a_free_loop():
    report = analyze(5, {"model": three_state(leave=1e-9)})
    assert "2000 sweeps did not reach the tolerance" in " ".join(report["limitations"])


def test_the_requested_sweeps_are_made():
    report = analyze(5, {"model": one_state([1], 0.9), "sweeps": 3})
    found = report["metrics"]
    assert np.ravel(found["values_by_sweep"]) == approx([0, 1, 1.9, 2.71])
    assert (found["values"], found["error_bound"]) == (approx([2.71]), approx(7.29))
    assert not found["converged"]
    assert report["interpretation"].startswith("Not converged")


def test_the_backup_reads_the_next_state():
    model = moves(("a", "go", 0, "b"), ("b", "go", 1, "b"), discount=0.9, start="a")
    assert metrics(4, model, horizon=2)["start_value"] == approx(0.9)


def test_names_that_look_like_indices():
    model = moves(("2", "stay", 5, "2"), ("1", "stay", 0, "1"), start="1")
    assert metrics(4, model, horizon=1)["start_value"] == 0


@pytest.mark.parametrize("chapter", [4, 5, 6])
@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model.states": ["good", "good"]}, '"good" twice'),
        ({"model.actions": ["run", "run"]}, '"run" twice'),
        ({"model.terminals": ["worn"]}, 'Did you mean "terminal"'),
    ],
)
def test_duplicates_and_misspellings(chapter, changes, message):
    with pytest.raises(InputError, match=message):
        analyze(chapter, with_changes(chapter, case(chapter), changes))


@pytest.mark.parametrize(("chapter", "inputs"), [(4, {"horizon": 5}), (5, {}), (6, {})])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
@pytest.mark.parametrize("discount", [0.9, 1])
def test_ties_and_orderings_survive_any_units(chapter, inputs, scale, discount):
    direct = (0.1 + discount * 0.2) * scale
    choices = [("a", "split", 0.1 * scale, "b"), ("a", "direct", direct, "end")]
    choices += [("a", "worse", direct * (1 - 1e-9), "end"), ("b", "split", 0.2 * scale, "end")]
    found = metrics(chapter, moves(*choices, discount=discount), **inputs)
    assert found["policy"][0] == ["split", "direct"]
    assert found["values"][0] == approx(direct, rel=1e-9, abs=0)
    assert found.get("converged", True)


# Each chapter's own inputs


def test_the_policy_changes_with_the_steps_left():
    found = analyze(4, case(4))["metrics"]
    assert found["values_by_steps_left"] == [[0, 0], [10, 4], [17, 8], [22.5, 15], [28.75, 20.5]]
    worn = [policy[1] for policy in found["policy_by_steps_left"]]
    assert worn == [[], ["run"], ["run", "repair"], ["repair"], ["repair"]]


@pytest.mark.parametrize("chapter", [4, 5, 6])
def test_the_changed_case_moves_the_conclusion(chapter):
    assert analyze(chapter, case(chapter))["metrics"]["policy"][1] == ["repair"]
    assert analyze(chapter, case(chapter, "changed"))["metrics"]["policy"][1] == ["run"]


@pytest.mark.parametrize(
    "policy", ["b", 1, ["b", "b"], ("b", "b", None), {"2": "b", "1": 1}, [["b"], ["b"], []]]
)
def test_ways_to_write_a_policy(policy):
    found = metrics(6, three_state(), initial_policy=policy)
    assert found["initial_values"] == approx([-10, -20, 0])


@pytest.mark.parametrize(
    ("chapter", "changes", "message"),
    [
        (6, {"initial_policy": ["repair", "run"]}, '"repair" for the state "good"'),
        (6, {"initial_policy": {"good": "run"}}, 'no action for the state "worn"'),
        (6, {"initial_policy": ["run"]}, "each of the 2 states"),
        (6, {"initial_policy": {"wron": "run"}}, 'Did you mean "worn"'),
        (4, {"horizon": 10**12}, "horizon"),
        (4, {"model": three_state(), "final_values": [0, 0, 1]}, "terminal state is worth 0"),
        (5, {"tolerance": 0}, "tolerance"),
        (5, {"model": three_state(leave=1e-20)}, "so many steps"),
    ],
)
def test_refusals(chapter, changes, message):
    with pytest.raises(InputError, match=message):
        analyze(chapter, case(chapter) | changes)


@pytest.mark.parametrize(("chapter", "inputs"), [(4, {"horizon": 40}), (5, {}), (6, {})])
def test_figures_with_thirty_long_names(chapter, inputs):
    names = [f"warehouse $x_1$ bay with a very long name, number {n}" for n in range(30)]
    places = zip(names, [*names[1:], "end"], strict=True)
    choices = [
        choice
        for n, (here, there) in enumerate(places)
        for choice in [(here, "sell everything at once", n, "end"), (here, "move on", 0, there)]
    ]
    report = analyze(chapter, {"model": moves(*choices, discount=0.9), **inputs})
    assert unreadable_text(report) == []


@pytest.mark.parametrize(("width", "height"), [(1, 1), (60, 1), (2, 30), (14, 9), (90, 70)])
def test_figures_of_grids(width, height):
    rows = ["." * (width - 1) + "+", *["." * width] * (height - 1)]
    assert unreadable_text(analyze(5, {"model": grid(rows=rows, discount=0.9)})) == []


def test_the_dear_repair_of_the_changed_case_pays_with_one_more_week():
    longer = analyze(4, case(4, "changed") | {"horizon": 5})
    assert longer["metrics"]["policy"][1] == ["repair"]


def test_the_deadline_matters_only_where_an_action_stops_being_best():
    machine, three_state = (analyze(4, case(4, name)) for name in ("default", "three-state"))
    assert "with 1 step left, the best action in worn is run, where" in machine["interpretation"]
    assert "deadline matters" not in three_state["interpretation"]


@pytest.mark.parametrize(("chapter", "more"), [(4, {"horizon": 20}), (6, {})])
def test_the_table_of_policies_shows_the_square_that_changes_last(chapter, more):
    assert "(3,1)" in analyze(chapter, case(chapter, "grid") | more)["figure"][2]["rows"]


@pytest.mark.parametrize("chapter", [5, 6])
def test_one_endless_gain_is_not_recommended_over_another(chapter):
    inputs = case(chapter)
    inputs["model"]["discount"] = 1  # never repairing earns 4 a week, and repairing earns 6
    report = analyze(chapter, inputs)
    assert "Choose" not in report["interpretation"]
    assert "Nothing improves" not in report["interpretation"]
    assert any("cannot be ranked" in line for line in report["limitations"])
