"""Filtering, smoothing and the most likely path, against enumeration and closed forms."""

from itertools import product
from math import log

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.special import logsumexp

from math_ai_agents.models.arrays import dense
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.filtering import log_steps, tracking
from math_ai_agents.solvers.filtering.tracking import (
    ImpossibleHistory,
    filter_history,
    most_likely_path,
    smooth_history,
)


def make(transition, observation, form=np.array):
    n_actions, n_states = len(transition), len(transition[0])
    tables = (tuple(form(np.array(m, float)) for m in table) for table in (transition, observation))
    return POMDP(*tables, np.zeros((n_actions, n_states)), 1.0, np.zeros(n_states, bool))


def random_problem(seed, n_states, n_steps, form=np.array):
    rng = np.random.default_rng(seed)

    def rows(*shape):
        table = rng.random(shape) * (rng.random(shape) < 0.5)
        table[..., rng.integers(shape[-1])] += 0.01
        return table / table.sum(axis=-1, keepdims=True)

    transition, observation, belief = (
        rows(2, n_states, n_states),
        rows(2, n_states, 3),
        rows(n_states),
    )
    actions, seen = rng.integers(2, size=n_steps), []
    state = rng.choice(n_states, p=belief)
    for action in actions:
        state = rng.choice(n_states, p=transition[action, state])
        seen.append(rng.choice(3, p=observation[action, state]))
    return make(transition, observation, form), belief, actions, np.array(seen, int)


def in_logarithms(pomdp, belief, actions, seen):
    with np.errstate(divide="ignore"):
        return np.log(belief), [
            np.log(dense(pomdp.transition[a]) * dense(pomdp.observation[a])[:, o])
            for a, o in zip(actions, seen, strict=True)
        ]


def path_log_probability(path, start, steps):
    return start[path[0]] + sum(step[path[t], path[t + 1]] for t, step in enumerate(steps))


@pytest.mark.parametrize("seed", range(12))
def test_short_histories_agree_with_listing_every_path(seed):
    pomdp, _, actions, seen = problem = random_problem(seed, 3, seed % 6)
    start, steps = in_logarithms(*problem)
    paths = np.array(list(product(range(3), repeat=len(steps) + 1)))
    chances = np.exp([path_log_probability(path, start, steps) for path in paths])
    hindsight = np.array([np.bincount(states, chances, 3) for states in paths.T]) / chances.sum()
    filtered = filter_history(*problem)
    assert filtered.log_likelihood == pytest.approx(log(chances.sum()))
    assert filtered.beliefs[-1] == pytest.approx(hindsight[-1])
    assert smooth_history(pomdp, filtered, actions, seen) == pytest.approx(hindsight)
    best = most_likely_path(*problem)
    assert best.log_probability == pytest.approx(log(chances.max()))
    assert path_log_probability(best.states, start, steps) == pytest.approx(log(chances.max()))
    assert best.tied == (np.isclose(chances, chances.max(), atol=0).sum() > 1)


@pytest.mark.parametrize("form", [np.array, csr_array])
@pytest.mark.parametrize("n_states", [1, 2, 7, 20])
@pytest.mark.parametrize("window", [5_000, 4_000_000])
def test_long_histories_agree_with_the_plain_recursions(form, n_states, window, monkeypatch):
    monkeypatch.setattr(tracking, "_WINDOW_NUMBERS", window)
    pomdp, _, actions, seen = problem = random_problem(n_states, n_states, 601, form)
    start, steps = in_logarithms(*problem)
    forward, backward, best = [start], [np.zeros(n_states)], start
    for step, late_step in zip(steps, steps[::-1], strict=True):
        forward.append(np.logaddexp.reduce(forward[-1][:, None] + step, axis=0))
        backward.append(np.logaddexp.reduce(late_step + backward[-1], axis=1))
        best = (best[:, None] + step).max(axis=0)
    forward, totals = np.array(forward), logsumexp(forward, axis=1)
    times = np.array([0, 1, 156, 250, 251, 600, 601])
    filtered = filter_history(*problem, times)
    assert filtered.log_chances == pytest.approx(np.diff(totals), abs=1e-9)
    assert filtered.beliefs == pytest.approx(np.exp(forward - totals[:, None])[times])
    hindsight = np.exp(forward + backward[::-1] - totals[-1])
    assert smooth_history(pomdp, filtered, actions, seen) == pytest.approx(hindsight[times])
    path = most_likely_path(*problem)
    assert path.log_probability == pytest.approx(best.max())
    assert path_log_probability(path.states, start, steps) == pytest.approx(best.max())


@pytest.mark.parametrize("best", [False, True])
@pytest.mark.parametrize("n_states", [2, 7, 20])
def test_blocks_run_side_by_side_agree_with_single_steps(n_states, best):
    pomdp, belief, actions, seen = random_problem(3, n_states, 2200)
    moves = [move for move in map(log_steps.Move, pomdp.transition) for _ in range(3)]
    steps = log_steps.Steps(actions * 3 + seen, moves, np.hstack(pomdp.observation).T)
    start, _ = log_steps.rescaled(log_steps.log(belief), best)
    weights, gains = log_steps._side_by_side(start, steps, best)
    slow_weights, slow_gains = log_steps._in_logarithms(start, steps, steps.kinds.tolist(), best)
    assert np.allclose(weights, slow_weights, rtol=0, atol=1e-9)
    assert np.allclose(gains, slow_gains, rtol=0, atol=1e-9)


def still_states(n_states, form=np.array):
    """Nothing moves. Only state 0 can show signal 2, and it seldom shows signal 1."""
    sensor = [[0.8, 0.1, 0.1]] + [[0.1, 0.9, 0.0]] * (n_states - 1)
    return make([np.eye(n_states)], [sensor], form), np.full(n_states, 1 / n_states)


@pytest.mark.parametrize(
    ("n_states", "form", "n_steps"),
    [(2, np.array, 100_000), (15, np.array, 2_000), (15, csr_array, 2_000)],
)
def test_a_state_too_unlikely_for_a_float_can_still_be_proved(n_states, form, n_steps):
    pomdp, belief = still_states(n_states, form)
    actions, seen = np.zeros(n_steps, int), np.append(np.ones(n_steps - 1, int), 2)
    filtered = filter_history(pomdp, belief, actions, seen)
    expected = n_steps * log(0.1) - log(n_states)
    assert filtered.beliefs[-2, 0] == 0
    assert filtered.beliefs[-1, 0] == pytest.approx(1, abs=1e-12)
    assert filtered.log_likelihood == pytest.approx(expected, rel=1e-12)
    assert np.allclose(smooth_history(pomdp, filtered, actions, seen)[:, 0], 1)
    path = most_likely_path(pomdp, belief, actions, seen)
    assert not path.states.any()
    assert not path.tied
    assert path.log_probability == pytest.approx(expected, rel=1e-12)


def test_evidence_that_cancels_returns_to_the_prior():
    pomdp = make([np.eye(2)], [[[0.85, 0.15], [0.15, 0.85]]])
    history = np.zeros(100_000, int), np.repeat([0, 1], 50_000)
    filtered = filter_history(pomdp, np.array([0.3, 0.7]), *history)
    assert filtered.beliefs[-1] == pytest.approx([0.3, 0.7], abs=1e-9)
    assert most_likely_path(pomdp, np.array([0.5, 0.5]), *history).tied


def test_one_step_may_be_less_likely_than_any_float():
    pomdp = make([[[1, 1e-200], [0, 1]]], [[[1, 0], [1, 1e-200]]])
    filtered = filter_history(pomdp, np.array([1.0, 0]), np.array([0]), np.array([1]))
    assert filtered.log_likelihood == pytest.approx(-400 * log(10))


@pytest.mark.parametrize("solve", [filter_history, most_likely_path])
@pytest.mark.parametrize("n_states", [2, 15])
@pytest.mark.parametrize("step", [0, 1, 698, 699, 1999])
def test_an_impossible_observation_is_located(solve, n_states, step):
    pomdp, _ = still_states(n_states)
    seen = np.ones(2000, int)
    seen[step] = 2
    with pytest.raises(ImpossibleHistory) as caught:
        solve(pomdp, np.eye(n_states)[1], np.zeros(2000, int), seen)
    assert caught.value.step == step
    assert caught.value.belief == pytest.approx(np.eye(n_states)[1])


@pytest.mark.parametrize("n_states", [3, 15])
def test_a_tie_in_the_middle_of_the_path_is_reported(n_states):
    transition = np.eye(n_states)[[0] * n_states]
    transition[0, :3] = 0, 0.5, 0.5
    pomdp = make([transition], [np.ones((n_states, 1))])
    path = most_likely_path(pomdp, np.eye(n_states)[0], np.zeros(2, int), np.zeros(2, int))
    assert path.states.tolist() == [0, 1, 0]
    assert path.tied
