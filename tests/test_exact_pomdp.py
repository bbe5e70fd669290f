"""Exact value iteration against closed forms, published answers and a plain recursion."""

from dataclasses import replace
from itertools import count, pairwise

import numpy as np
import pytest
from oracles import tree_value
from scipy.sparse import csr_array

from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.models.tiger import LISTEN, tiger
from math_ai_agents.solvers.budget import Budget
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, NoFiniteValue, envelope_corners
from math_ai_agents.solvers.exact.belief_tree import search_tree
from math_ai_agents.solvers.exact.exact_pomdp import solve_to_convergence, solve_to_horizon

EVEN = np.array([0.5, 0.5])
EVEN_ONCE = np.array([0.5, 0.5, 0.0])


def random_pomdp(seed, n_states, n_actions=2, n_observations=3, discount=0.9):
    """Odd seeds give round numbers, and so many zeros and ties."""
    random = np.random.default_rng(seed)

    def rows(width):
        chances = random.dirichlet(np.full(width, 0.4), (n_actions, n_states))
        return tuple(random.multinomial(4, chances) / 4 if seed % 2 else chances)

    reward = random.normal(size=(n_actions, n_states)).round(0 if seed % 2 else 9)
    return POMDP(rows(n_states), rows(n_observations), reward, discount, np.zeros(n_states, bool))


def fully_seen(transition, reward, discount):
    n_actions, n_states = np.shape(reward)
    sensors = (np.eye(n_states),) * n_actions
    tables = tuple(np.array(transition, float)), sensors, np.array(reward, float)
    return POMDP(*tables, discount, np.zeros(n_states, bool))


def test_the_repeated_tiger_horizon_by_horizon():
    history = solve_to_horizon(tiger(), 10).history[1:]
    assert [len(plans) for plans in history] == [3, 5, 9, 7, 13, 15, 19, 25, 27, 27]
    values = [history[h - 1].value(EVEN) for h in (1, 2, 3, 4, 10)]
    assert values == pytest.approx([-1, -1.95, 2.3098, 1.795544, 6.693368], abs=1e-6)


def test_the_repeated_tiger_for_ever():
    solution = solve_to_convergence(tiger())
    plans = solution.plans
    assert (solution.stopped, len(plans)) == (None, 9)
    assert plans.value(EVEN) == pytest.approx(4063900 / 209789, abs=1e-11)
    assert plans.error_bound < 1e-10
    assert envelope_corners(plans.vectors)[1, 1] == pytest.approx(0.039654, abs=1e-6)


@pytest.mark.parametrize("n_states", [1, 2, 3, 4, 5, 7])
@pytest.mark.parametrize("seed", range(4))
def test_random_models_match_the_recursion(n_states, seed):
    pomdp = random_pomdp(seed, n_states)
    history = solve_to_horizon(pomdp, 4).history
    beliefs = np.random.default_rng(seed).dirichlet(np.full(n_states, 0.5), 4)
    expected = [tree_value(pomdp, belief, 4) for belief in beliefs]
    assert history[4].value(beliefs) == pytest.approx(expected, abs=1e-9)
    for depth in 1, 2, 4:
        searched = search_tree(pomdp, beliefs, depth, history[4 - depth])
        assert searched.max(axis=1) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("n_states", "horizon"), [(2, 60), (3, 60), (6, 5)])
def test_each_vector_is_what_its_plan_earns(n_states, horizon):
    pomdp = random_pomdp(3, n_states, discount=0.5)
    history = solve_to_horizon(pomdp, horizon).history
    for earlier, plans in pairwise(history):
        for vector, action, successors in zip(
            plans.vectors, plans.actions, plans.successors, strict=True
        ):
            following = np.where(successors == NO_PLAN, 0, earlier.vectors[successors].T)
            arriving = (pomdp.observation[action] * following).sum(axis=1)
            earned = pomdp.reward[action] + 0.5 * pomdp.transition[action] @ arriving
            assert np.allclose(vector, earned, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("seed", "n_states"), [(0, 2), (1, 3), (4, 3), (5, 4), (7, 6)])
def test_every_bound_on_the_way_to_convergence_holds(seed, n_states):
    pomdp = random_pomdp(seed, n_states, n_observations=2, discount=0.4)
    beliefs = np.random.default_rng(seed).dirichlet(np.full(n_states, 0.5), 200)
    optimum = solve_to_horizon(pomdp, 30).plans.value(beliefs)
    solution = solve_to_convergence(pomdp)
    assert solution.stopped is None
    for graph in solution.history:
        shortfall = optimum - graph.value(beliefs)
        assert -1e-8 <= shortfall.min() <= shortfall.max() <= graph.error_bound + 1e-10


@pytest.mark.parametrize("n_states", [2, 4, 5, 8])
def test_one_ruinous_reward_costs_the_rest_no_precision(n_states):
    pomdp = random_pomdp(n_states + 1, n_states, 3, 2)
    pomdp.reward[0, 0] = -1e12
    history = solve_to_horizon(pomdp, 4).history
    beliefs = np.random.default_rng(0).dirichlet(np.full(n_states, 0.1), 500)
    expected = search_tree(pomdp, beliefs, 4, history[0]).max(axis=1)
    assert np.abs(history[4].value(beliefs) - expected).max() < 1e-8
    assert history[4].error_bound < 1e-8


def test_sparse_tables_give_the_same_plans():
    pomdp = random_pomdp(1, 6)
    sparse = replace(
        pomdp,
        transition=tuple(map(csr_array, pomdp.transition)),
        observation=tuple(map(csr_array, pomdp.observation)),
    )
    belief = np.full(6, 1 / 6)
    plans = solve_to_horizon(sparse, 3).plans
    assert plans.value(belief) == pytest.approx(tree_value(pomdp, belief, 3))


@pytest.mark.parametrize(
    ("rewards", "discount", "value"),
    [([1], 0.999, 1000), ([0, 0], 0.9, 0), ([1, 2], 0, 2), ([-1, -5], 0.5, -2)],
)
def test_one_state(rewards, discount, value):
    pomdp = fully_seen([[[1]]] * len(rewards), np.array(rewards)[:, None], discount)
    solution = solve_to_convergence(pomdp)
    assert solution.stopped is None
    assert solution.plans.value(np.ones(1)) == pytest.approx(value)


@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_the_size_of_the_rewards_does_not_matter(scale):
    plans = solve_to_convergence(replace(tiger(), reward=scale * tiger().reward)).plans
    assert len(plans) == 9
    assert plans.value(EVEN) / scale == pytest.approx(4063900 / 209789)


def lead_value(lead, accuracy, tiger_reward):
    """Gambler's ruin: listen until one side leads by this much, then open."""
    odds = ((1 - accuracy) / accuracy) ** lead
    wrong = odds / (1 + odds)
    return 10 * (1 - wrong) + tiger_reward * wrong - lead * (1 - 2 * wrong) / (2 * accuracy - 1)


@pytest.mark.parametrize(("accuracy", "loss"), [(0.85, -100), (0.6, -100), (0.85, -1e9)])
def test_the_tiger_played_once_uses_the_best_lead(accuracy, loss):
    solution = solve_to_convergence(tiger(accuracy, 1, tiger_reward=loss, once=True))
    best = max(lead_value(lead, accuracy, loss) for lead in range(30))
    assert solution.stopped is None
    for graph in solution.history[1:]:
        assert abs(best - graph.value(EVEN_ONCE)) <= graph.error_bound + 1e-9
    assert solution.plans.error_bound < 1e-6


def test_the_tiger_played_once_has_eleven_plans():
    plans = solve_to_convergence(tiger(discount=1, once=True)).plans
    assert plans.value(EVEN_ONCE) == pytest.approx(2549 / 494, abs=1e-12)
    assert (plans.actions == LISTEN).tolist() == [False, *[True] * 9, False]


def test_waiting_for_free_does_not_put_off_collecting():
    once = tiger(discount=1, once=True)
    pomdp = replace(
        once,
        transition=(np.eye(3), *once.transition),
        observation=(np.full((3, 2), 0.5), *once.observation),
        reward=np.vstack([np.zeros(3), once.reward]),
    )
    solution = solve_to_convergence(pomdp)
    assert solution.stopped is None
    assert solution.plans.value(EVEN_ONCE) == pytest.approx(2549 / 494)


@pytest.mark.parametrize(("staying", "value"), [(0, 0), (-1, -1)])
def test_stay_or_pay_to_end(staying, value):
    pomdp = fully_seen([[[0, 1], [0, 1]], np.eye(2)], [[-1, 0], [staying, 0]], 1)
    solution = solve_to_convergence(pomdp)
    assert (solution.stopped, solution.plans.value(np.array([1.0, 0]))) == (None, value)


@pytest.mark.parametrize(
    ("pomdp", "reason"),
    [
        (tiger(discount=1), "endless"),
        (tiger(discount=1, listen_reward=1, once=True), "grows"),
        (fully_seen([np.eye(2)], [[-1, -2]], 1), "falls"),
        # Either state has a free action, but the agent never learns which state it is in.
        (replace(tiger(0.5, 1), reward=np.array([[-1.0, -1], [0, -1], [-1, 0]])), "falls"),
    ],
)
def test_no_finite_value(pomdp, reason):
    with pytest.raises(NoFiniteValue) as caught:
        solve_to_convergence(pomdp)
    assert (caught.value.states.tolist(), caught.value.reason) == ([0, 1], reason)


def test_a_tolerance_below_rounding_is_not_claimed():
    solution = solve_to_convergence(tiger(0.7), tolerance=1e-30)
    assert solution.stopped == "precision"
    assert solution.plans.error_bound < 1e-9


@pytest.mark.parametrize("n_states", [4, 8])
def test_ctrl_c_inside_a_backup_keeps_the_last_finished_horizon(n_states):
    pomdp, beats, finished = random_pomdp(0, n_states, 3, 4), count(), []

    def heartbeat():
        if len(finished) == 4 and next(beats) == 3:
            raise KeyboardInterrupt

    budget = Budget(heartbeat=heartbeat)
    solution = solve_to_horizon(pomdp, 50, budget, lambda horizon, _: finished.append(horizon))
    assert (solution.stopped, solution.backups) == ("interrupt", 3)
    belief = np.full(n_states, 1 / n_states)
    assert solution.plans.value(belief) == pytest.approx(tree_value(pomdp, belief, 3))


def test_limits_on_time_and_memory():
    pomdp = random_pomdp(0, 12, 4, 8)
    assert solve_to_horizon(pomdp, 50, Budget(seconds=-1)).stopped == "time"
    cramped = solve_to_horizon(pomdp, 50, Budget(megabytes=0.2))
    assert cramped.stopped == "memory"
    assert 1 <= cramped.backups < 50
    assert solve_to_convergence(pomdp, budget=Budget(megabytes=0.2)).stopped == "memory"
