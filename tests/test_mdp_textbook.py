"""The textbook MDP methods and discount 1, against enumeration and the linear programme."""

from dataclasses import replace
from itertools import islice, product

import numpy as np
import pytest
from oracles import linear_programme
from scipy.sparse import csr_array

from math_ai_agents.models.grid import grid_world
from math_ai_agents.models.mdp import MDP
from math_ai_agents.models.three_state import three_state
from math_ai_agents.solvers.mdp.backward_induction import backward_induction
from math_ai_agents.solvers.mdp.loops import survey
from math_ai_agents.solvers.mdp.policy_iteration import policy_iteration
from math_ai_agents.solvers.mdp.reachability import end_components, safe_choices
from math_ai_agents.solvers.mdp.undiscounted import (
    solve_undiscounted,
    undiscounted_policy_iteration,
)
from math_ai_agents.solvers.mdp.value_iteration import value_iteration


def build(n_states, choices, discount=1.0):
    """Each choice is (state, reward, {next state: probability})."""
    transition = np.zeros((len(choices), n_states))
    for row, (_, _, outcomes) in zip(transition, choices, strict=True):
        row[list(outcomes)] = list(outcomes.values())
    state = np.array([choice[0] for choice in choices])
    action = np.arange(len(state)) - np.searchsorted(state, state)
    reward = np.array([choice[1] for choice in choices], dtype=float)
    return MDP(state, action, csr_array(transition), reward, discount)


def random_mdp(seed, rewards=(-2, -1, 0, 0, 1), discount=1.0):
    """Few outcomes and whole rewards, so that loops and ties are common. The last state ends."""
    rng = np.random.default_rng(seed)
    n_states = rng.integers(3, 7)
    choices = []
    for state in range(n_states - 1):
        for _ in range(rng.integers(1, 4)):
            chances = [[1.0], [1.0], [0.5, 0.5], [0.3, 0.7]][rng.integers(4)]
            outcomes = rng.choice(n_states, len(chances), replace=False)
            choices.append((state, rng.choice(rewards), dict(zip(outcomes, chances, strict=True))))
    return build(n_states, choices, discount)


def policies(mdp, allowed=True):
    options = [np.flatnonzero((mdp.state == s) & allowed) for s in mdp.active]
    return np.array(list(product(*options)))


def worth(mdp, policies):
    """Each policy's values; with discount 1, their limit as the discount rises to 1."""
    chains = mdp.transition.toarray()[policies][..., :-1] * min(mdp.discount, 1 - 1e-9)
    values = np.linalg.solve(np.eye(len(mdp.active)) - chains, mdp.reward[policies][..., None])
    return np.where(np.abs(values) > 1e5, np.copysign(np.inf, values), values)[..., 0]


def first_policy(mdp):
    return np.where(mdp.terminal, -1, mdp.first_choice[:-1])


@pytest.mark.parametrize("seed", range(20))
def test_backward_induction_matches_the_expanded_tree(seed):
    mdp = random_mdp(seed, discount=[0.5, 1.0][seed % 2])
    rows = mdp.transition.toarray()

    def q(choice, n):
        later = sum(p * value(s, n - 1) for s, p in enumerate(rows[choice]) if p)
        return mdp.reward[choice] + mdp.discount * later

    def value(state, n):
        return max((q(c, n) for c in np.flatnonzero(mdp.state == state)), default=0) if n else 0

    for stage in backward_induction(mdp, 3):
        values = [value(state, stage.steps_left) for state in range(mdp.n_states)]
        assert stage.values == pytest.approx(values)
        best = [q(c, stage.steps_left) > values[s] - 1e-9 for c, s in enumerate(mdp.state)]
        assert stage.best.tolist() == best


def test_a_tie_survives_cancellation_over_several_steps():
    path = [(1, 0.1, {2: 1}), (2, 0.2, {3: 1}), (3, -0.3, {4: 1})]
    mdp = build(5, [(0, 0, {1: 1}), (0, 0, {4: 1}), *path])
    assert list(backward_induction(mdp, 4))[-1].best[:2].all()
    assert solve_undiscounted(mdp).best[:2].all()


@pytest.mark.parametrize("seed", range(20))
def test_discounted_methods_match_enumeration_and_the_linear_programme(seed):
    mdp = random_mdp(seed, discount=[0.0, 0.5, 0.9][seed % 3])
    optimum = np.append(worth(mdp, policies(mdp)).max(axis=0), 0)
    assert linear_programme(mdp) == pytest.approx(optimum, abs=1e-7)
    for sweep in islice(value_iteration(mdp), 170):
        assert np.abs(sweep.values - optimum).max() <= sweep.error_bound + 1e-14
    assert sweep.converged
    rounds = list(policy_iteration(mdp, first_policy(mdp)))
    assert rounds[-1].values == pytest.approx(optimum)
    assert (np.diff([round_.values for round_ in rounds], axis=0) > -1e-12).all()


@pytest.mark.parametrize("rewards", [(-2, -1, 0, 0, 1), (-1, 0), (0, 0, 0, 1), (-1, -1, 1)])
@pytest.mark.parametrize("seed", range(30))
def test_discount_one_matches_enumeration(seed, rewards):
    mdp = random_mdp(seed, rewards)
    solution = solve_undiscounted(mdp)
    known = ~np.isnan(solution.values[:-1])
    assert known.all() or min(rewards) < 0 < max(rewards)
    optimum = pytest.approx(worth(mdp, policies(mdp)).max(axis=0)[known], abs=1e-4)
    assert solution.values[:-1][known] == optimum
    if known.all():
        assert solution.converged
        for values in worth(mdp, np.vstack([policies(mdp, solution.best), solution.policy[:-1]])):
            assert values == optimum
        *_, last = undiscounted_policy_iteration(mdp, first_policy(mdp))
        assert last.values[:-1] == optimum


@pytest.mark.parametrize("seed", range(10))
def test_end_components_and_safe_choices_match_their_definitions(seed):
    mdp = random_mdp(seed)
    support = mdp.transition.toarray() > 0
    in_loop = np.zeros(len(mdp.state), dtype=bool)
    sure = mdp.terminal.copy()
    for policy in policies(mdp):
        chain = np.vstack([support[policy], mdp.terminal]) | np.eye(mdp.n_states, dtype=bool)
        reach = np.linalg.matrix_power(chain, mdp.n_states)
        in_loop[policy] |= (reach <= reach.T).all(axis=1)[:-1]
        sure |= (reach <= reach[:, -1]).all(axis=1)
    assert end_components(mdp, np.ones_like(in_loop)).choices.tolist() == in_loop.tolist()
    assert safe_choices(mdp, mdp.terminal).tolist() == (support <= sure).all(axis=1).tolist()


def test_the_bound_covers_the_true_error_of_a_long_walk():
    n = 300
    walk = [(s, -1, {s - 1: 0.5, s + 1: 0.5}) for s in range(1, n)]
    solution = solve_undiscounted(build(n + 1, walk), tolerance=1e-4)
    exact = [-s * (n - s) for s in range(n + 1)]
    assert np.abs(solution.values - exact).max() <= solution.error_bound < 1e-4


def test_a_slippery_grid_matches_the_linear_programme():
    mdp = grid_world(["." * 11 + "+", "..#" * 3 + "..-", *["." * 12] * 8]).mdp
    assert solve_undiscounted(mdp).values == pytest.approx(linear_programme(mdp), abs=1e-6)


def test_a_tied_choice_that_never_collects_is_not_best():
    solution = solve_undiscounted(build(2, [(0, 0, {0: 1}), (0, 1, {1: 1})]))
    assert solution.values.tolist() == [1, 0]
    assert (solution.best.tolist(), solution.circling.tolist()) == ([False, True], [True, False])


@pytest.mark.parametrize(
    ("back", "leave", "values"),
    [(-2, -5, [-4, -5]), (-0.5, -5, [np.inf] * 2), (-1, 0, [1, 0]), (-1, -5, [np.nan] * 2)],
)
def test_a_loop_of_mixed_signs(back, leave, values):
    mdp = build(3, [(0, 1, {1: 1}), (1, back, {0: 1}), (1, leave, {2: 1})])
    np.testing.assert_allclose(solve_undiscounted(mdp).values[:2], values)


def test_a_gamble_between_endless_gain_and_endless_loss_has_no_value():
    mdp = build(3, [(0, 0, {1: 0.9, 2: 0.1}), (1, 1, {1: 1}), (2, -1, {2: 1})])
    np.testing.assert_array_equal(survey(mdp).limit, [np.nan, np.inf, -np.inf])


@pytest.mark.parametrize(("prize", "finite"), [(5.0, False), (0.001, True)])
def test_one_paying_square_in_a_large_grid(prize, finite):
    mdp = grid_world(["*" + "." * 39, *["." * 40] * 38, "." * 39 + "+"], squares={"*": prize}).mdp
    assert np.isfinite(solve_undiscounted(mdp).values[0]) == finite


def test_a_grid_with_free_steps_is_worth_its_good_exit():
    mdp = grid_world(["." * 59 + "+", *["." * 60] * 58, "-" + "." * 59], step_reward=0).mdp
    solution = solve_undiscounted(mdp)
    assert solution.converged
    assert solution.values[0] == pytest.approx(1)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_units_do_not_change_the_policy(scale):
    mdp = three_state().mdp
    solution = solve_undiscounted(replace(mdp, reward=mdp.reward * scale))
    assert solution.values / scale == pytest.approx([-10, -12.5, 0])
    assert solution.best.tolist() == [False, True, True, False]


def test_a_large_grid_without_slips_is_worth_minus_its_distances():
    rows = ["+" + "." * 49, *["." * 50] * 49]
    solution = solve_undiscounted(grid_world(rows, step_reward=-1, slip=0).mdp)
    assert solution.values[:-1] == pytest.approx(1 - np.indices((50, 50)).sum(axis=0).ravel())
    no_exit = solve_undiscounted(grid_world(["." * 50] * 50).mdp)
    assert np.isneginf(no_exit.values[:-1]).all()
