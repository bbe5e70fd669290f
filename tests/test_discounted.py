"""The fast solver against closed forms, policy enumeration and the linear programme."""

from dataclasses import replace
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from oracles import linear_programme
from scipy.sparse import csr_array

from math_ai_agents.models.grid import grid_world
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp import extrapolation, kernels, ordered_sweeps
from math_ai_agents.solvers.mdp.bellman import (
    NO_CHOICE,
    best_values,
    greedy_policy,
    improve_policy,
    q_values,
    tied_choices,
)
from math_ai_agents.solvers.mdp.discounted import solve_discounted
from math_ai_agents.solvers.mdp.evaluation import chain_values, evaluate_policy, policy_chain

SHAPES = ["random", "line", "grid", "cycle", "hub"]
REWARDS = ["everywhere", "rare", "costs"]


def build(state, successors, weights, reward, n_states, discount):
    """An MDP from each choice's state, list of next states, their weights and its reward."""
    state, weights = np.asarray(state), np.asarray(weights, dtype=float)
    rows = np.repeat(np.arange(len(state)), weights.shape[1])
    probabilities = weights / weights.sum(axis=1, keepdims=True)
    transition = csr_array(
        (probabilities.ravel(), (rows, np.ravel(successors))), shape=(len(state), n_states)
    )
    action = np.arange(len(state)) - np.searchsorted(state, state)
    return MDP(state, action, transition, np.asarray(reward, dtype=float), discount)


def staying(rewards, discount):
    """States that never move. `rewards[s]` lists what the actions of state s pay."""
    state = np.repeat(np.arange(len(rewards)), [len(row) for row in rewards])
    reward = np.concatenate(rewards)
    return build(state, state, np.ones((len(state), 1)), reward, len(rewards), discount)


def random_mdp(rng, n_states, shape, rewards, discount, ragged):
    """If `ragged`, states offer different numbers of actions and a few are terminal."""
    counts = rng.choice(4, n_states, p=[0.04, 0.32, 0.32, 0.32]) if ragged else np.full(n_states, 3)
    counts[0] = 3
    state = np.repeat(np.arange(n_states), counts)
    size, side = (len(state), 3), round(n_states**0.5)
    steps = {"line": [-1, 0, 1], "grid": [-side, -1, 1, side], "cycle": [1], "hub": [1]}
    steps = rng.choice(steps.get(shape, n_states), size)
    successors = (state[:, None] + steps) % n_states
    if shape == "hub":
        successors[:, 0] = 0
    reward = rng.normal(size=len(state))
    if rewards != "everywhere":
        reward = reward * (rng.random(len(state)) < 4 / len(state)) - (rewards == "costs")
    return build(state, successors, rng.random(size) + 0.01, reward, n_states, discount)


def exact_values(mdp, policy):
    acting = policy != NO_CHOICE
    chain = mdp.transition.toarray()[policy] * acting[:, None]
    return np.linalg.solve(np.eye(mdp.n_states) - mdp.discount * chain, mdp.reward[policy] * acting)


def assert_solves(mdp, expected, tolerance=1e-6, oracle_error=1e-9):
    solution = solve_discounted(mdp, tolerance)
    assert solution.converged
    assert solution.error_bound <= tolerance
    assert np.abs(solution.values - expected).max() <= solution.error_bound + oracle_error
    assert (solution.policy[mdp.terminal] == NO_CHOICE).all()
    assert (mdp.state[solution.policy[mdp.active]] == mdp.active).all()
    return solution


@pytest.mark.parametrize("copies", [1, 200])
@pytest.mark.parametrize(
    ("rewards", "discount", "value", "action"),
    [
        ([[1]], 0.999, 1000, 0),
        ([[1], [1]], 0.99, 100, 0),
        ([[0, 0]], 0.9, 0, 0),
        ([[1, 2]], 0.0, 2, 1),
        ([[-1, -5]], 0.5, -2, 0),
        ([[-1e12, 1]], 0.9, 10, 1),
    ],
)
def test_states_that_stay_put(rewards, discount, value, action, copies):
    mdp = staying(rewards * copies, discount)
    assert (mdp.action[assert_solves(mdp, value).policy] == action).all()


@pytest.mark.parametrize("n_states", [1, 200])
def test_every_state_terminal(n_states):
    nothing = np.zeros(0, dtype=int)
    assert_solves(MDP(nothing, nothing, csr_array((0, n_states)), np.zeros(0), 0.9), 0)


@pytest.mark.parametrize("seed", range(30))
def test_agrees_with_every_policy_enumerated(seed):
    rng = np.random.default_rng(seed)
    mdp = random_mdp(rng, 4, "random", "everywhere", rng.choice([0, 0.5, 0.999]), seed % 2)
    offers = [np.flatnonzero(mdp.state == s).tolist() or [NO_CHOICE] for s in range(4)]
    best = np.max([exact_values(mdp, np.array(policy)) for policy in product(*offers)], axis=0)
    assert exact_values(mdp, assert_solves(mdp, best).policy) == pytest.approx(best)


@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize("discount", [0.5, 0.95, 0.999])
@pytest.mark.parametrize("rewards", REWARDS)
@pytest.mark.parametrize("shape", SHAPES)
def test_agrees_with_the_linear_programme(shape, rewards, discount, ragged, monkeypatch):
    mdp = random_mdp(np.random.default_rng(1), 200, shape, rewards, discount, ragged)
    expected = linear_programme(mdp)
    solution = assert_solves(mdp, expected, oracle_error=1e-7)
    assert exact_values(mdp, solution.policy) == pytest.approx(expected, abs=1e-4)
    # A loose tolerance leaves a real error for the bound to cover.
    assert_solves(mdp, expected, tolerance=0.1, oracle_error=1e-7)
    # Again, with the shortlist of choices that larger models get.
    monkeypatch.setattr(extrapolation, "FEW_TRANSITIONS", 0)
    assert_solves(mdp, expected, oracle_error=1e-7)


def test_elimination_takes_over_if_krylov_steps_fail(monkeypatch):
    failures = []
    monkeypatch.setattr(ordered_sweeps, "krylov", lambda *_: failures.append(1))
    mdp = random_mdp(np.random.default_rng(1), 200, "grid", "everywhere", 0.999, False)
    assert_solves(mdp, linear_programme(mdp), oracle_error=1e-7)
    assert len(failures) == 1


@pytest.mark.parametrize("prize", [1.0, -1.0])
def test_long_corridor(prize):
    n_states = 50_000
    state = np.arange(n_states)
    reward = np.where(state == 0, prize, 0)
    mdp = build(state, (state - 1).clip(0), np.ones((n_states, 1)), reward, n_states, 0.99)
    assert_solves(mdp, prize * 0.99**state / 0.01, oracle_error=1e-11)


@pytest.mark.parametrize("n_states", [2, 300])
@pytest.mark.parametrize("discount", [0.9, 0.999999, 1 - 1e-12, 1 - 2**-53])
@pytest.mark.parametrize("prize", [1e-9, 1.0, 1e12])
def test_bound_covers_rounding(prize, discount, n_states):
    """Round a ring on which every second state pays, checked in exact fractions."""
    state = np.arange(n_states)
    reward = np.where(state % 2, 0, prize)
    mdp = build(state, (state + 1) % n_states, np.ones((n_states, 1)), reward, n_states, discount)
    solution = solve_discounted(mdp)
    paying = Fraction(prize) / (1 - Fraction(discount) ** 2)
    exact = [paying, paying * Fraction(discount)]
    errors = [abs(Fraction(value) - exact[s % 2]) for s, value in enumerate(solution.values)]
    assert max(errors) <= solution.error_bound
    assert solution.converged == (solution.error_bound <= 1e-6)
    if discount <= 0.999999:
        assert solution.error_bound <= 1e-8 * paying or solution.converged
    if prize == 1e12:
        assert not solution.converged


@pytest.mark.parametrize("shape", SHAPES)
def test_unreachable_tolerance_gives_the_best_that_floating_point_allows(shape):
    mdp = random_mdp(np.random.default_rng(2), 200, shape, "everywhere", 0.99, True)
    solution = solve_discounted(mdp, 1e-300)
    assert not solution.converged
    assert 0 < solution.error_bound < 1e-9
    assert solution.values == pytest.approx(linear_programme(mdp), abs=1e-7)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
@pytest.mark.parametrize("n_states", [20, 200])
@pytest.mark.parametrize("shape", SHAPES)
def test_policy_does_not_depend_on_the_units(shape, n_states, unit):
    mdp = random_mdp(np.random.default_rng(3), n_states, shape, "everywhere", 0.95, False)
    solution = solve_discounted(replace(mdp, reward=unit * mdp.reward))
    assert exact_values(mdp, solution.policy) == pytest.approx(linear_programme(mdp), abs=1e-7)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e12])
def test_ties_and_orderings_survive_any_units(unit):
    mdp = staying([unit * np.array([0.1 + 0.2, 0.3, 0.3 - 1e-9, -1e9])], 0.9)
    assert tied_choices(mdp, solve_discounted(mdp).values).tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("reward", "discount", "tolerance", "message"),
    [(1, 1, 1e-6, "discount"), (1, 0.5, 0, "tolerance"), (1e308, 0.5, 1e-6, "too large")],
)
def test_refuses_what_it_cannot_solve(reward, discount, tolerance, message):
    with pytest.raises(ValueError, match=message):
        solve_discounted(staying([[reward]], discount), tolerance)


@pytest.mark.parametrize("discount", [0.9, 1.0])
@pytest.mark.parametrize("n_states", [50, 20_000])
@pytest.mark.parametrize("shape", SHAPES)
def test_evaluation_recovers_the_values_behind_the_rewards(shape, n_states, discount):
    rng = np.random.default_rng(4)
    mdp = random_mdp(rng, n_states, shape, "everywhere", discount, False)
    stops = np.arange(n_states) % 7 == 0
    policy = np.where(stops, NO_CHOICE, mdp.first_choice[:-1])
    # A small chance of stopping at every step rules out endless loops.
    mdp = replace(mdp, transition=0.999 * mdp.transition)
    values = np.where(stops, 0, rng.normal(size=n_states))
    mdp = replace(mdp, reward=values[mdp.state] - discount * (mdp.transition @ values))
    assert np.abs(evaluate_policy(mdp, policy) - values).max() < 1e-10
    assert not policy_chain(mdp, policy)[0].sum(axis=1)[stops].any()


@pytest.mark.parametrize("n_states", [2, 300])
def test_evaluation_of_an_endless_chain_is_not_a_number(n_states):
    assert np.isnan(chain_values(csr_array(np.eye(n_states)), np.ones(n_states))).all()


def test_threads_give_the_same_backup(monkeypatch):
    monkeypatch.setattr(kernels, "ENTRIES_PER_THREAD", 10)
    monkeypatch.setattr(kernels, "MOST_THREADS", 3)
    rng = np.random.default_rng(5)
    mdp, values = random_mdp(rng, 101, "random", "everywhere", 0.9, True), rng.normal(size=101)
    assert q_values(mdp, values) == pytest.approx(mdp.reward + 0.9 * (mdp.transition @ values))


def test_backup_refuses_values_of_the_wrong_length():
    with pytest.raises(ValueError, match="one value for each state"):
        q_values(staying([[1], [2]], 0.9), np.zeros(1))


def test_each_row_of_the_kernel_sees_the_rows_before_it():
    """Gauss-Seidel sweeps depend on this behaviour of SciPy's compiled loop."""
    vector = np.ones(4)
    kernels.accumulate(csr_array(np.eye(4, k=-1)), vector, vector)
    assert vector.tolist() == [1, 2, 3, 4]


@pytest.mark.parametrize("ragged", [False, True])
@pytest.mark.parametrize("n_states", [30, 600])
def test_best_values_and_choices_match_a_plain_loop(n_states, ragged):
    rng = np.random.default_rng(6)
    mdp = random_mdp(rng, n_states, "random", "everywhere", 0.9, ragged)
    q = rng.integers(-3, 0, len(mdp.state)).astype(float)
    offers = [np.flatnonzero(mdp.state == s).tolist() for s in range(n_states)]
    best = [max(q[choices], default=0) for choices in offers]
    first = [max(choices, key=q.__getitem__, default=NO_CHOICE) for choices in offers]
    last = np.array([max(choices, default=NO_CHOICE) for choices in offers])
    assert best_values(mdp, q).tolist() == best
    assert greedy_policy(mdp, q).tolist() == first
    improved = improve_policy(mdp, last, q, np.array(best))
    assert (improved == np.where(q[last] == best, last, first)).all()


@pytest.mark.parametrize("discount", [0.9, 0.999])
def test_grid_world_with_walls_and_exits(discount):
    """Exits offer fewer actions than other squares, and lead to a terminal state."""
    rows = ["." * 24 + "+", *["..#.." * 5, "." * 24 + "-"] * 10]
    mdp = grid_world(rows, step_reward=-0.04, slip=0.2, discount=discount).mdp
    assert_solves(mdp, linear_programme(mdp), oracle_error=1e-7)
