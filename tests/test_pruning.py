"""Pruning against HiGHS, which solves each linear programme on its own."""

import numpy as np
import pytest
from scipy.optimize import linprog

from math_ai_agents.solvers.exact.pruning import largest_gain, prune


def gain_by_highs(vector, rivals):
    n = len(vector)
    result = linprog(
        np.append(-vector, 1),
        A_ub=np.column_stack([rivals, -np.ones(len(rivals))]),
        b_ub=np.zeros(len(rivals)),
        A_eq=[np.append(np.ones(n), 0)],
        b_eq=[1],
        bounds=[(0, None)] * n + [(None, None)],
    )
    return -result.fun


def curved(random, n):
    """Tangents to a convex function, some of them lowered."""
    points = random.dirichlet(np.ones(n), 30)
    lowered = random.choice([0, 0.05], (30, 1))
    return 2 * points - (points**2).sum(axis=1, keepdims=True) - lowered


def degenerate(random, n):
    """Small whole numbers, with copies and with mixtures that only touch the envelope."""
    vectors = random.integers(0, 4, (15, n)).astype(float)
    return random.permutation(np.vstack([vectors, vectors[:5], (vectors[:10] + vectors[5:]) / 2]))


def cross_sum(random, n):
    first, second = random.normal(size=(2, 6, n)) * (random.random((2, 1, n)) < 0.7)
    return (first[:, None] + second).reshape(-1, n)


@pytest.mark.parametrize("n_states", [1, 2, 3, 5, 12])
@pytest.mark.parametrize("make", [curved, degenerate, cross_sum])
def test_exactly_the_vectors_that_are_best_somewhere_survive(make, n_states):
    vectors = make(np.random.default_rng(n_states), n_states)
    distinct = np.unique(vectors, axis=0)
    useful = [
        vector
        for index, vector in enumerate(distinct)
        if len(distinct) == 1 or gain_by_highs(vector, np.delete(distinct, index, axis=0)) > 1e-8
    ]
    pruned = prune(vectors)
    assert sorted(vectors[pruned.kept].tolist()) == np.array(useful).tolist()
    assert pruned.loss < 1e-12
    at_witnesses = pruned.witnesses @ vectors.T
    own = at_witnesses[np.arange(len(useful)), pruned.kept]
    assert own == pytest.approx(at_witnesses.max(axis=1), abs=1e-12)


@pytest.mark.parametrize("n_states", [1, 2, 4, 9])
@pytest.mark.parametrize("make", [curved, degenerate, cross_sum])
def test_largest_gain(make, n_states):
    vectors = make(np.random.default_rng(n_states), n_states)
    for ours, rivals in (vectors[:8], vectors[8:]), (vectors[:8] - 5, vectors[8:]):
        expected = max(gain_by_highs(vector, rivals) for vector in ours)
        assert largest_gain(ours, rivals) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("n_states", [2, 4])
def test_coarse_pruning_owns_up_to_its_loss(n_states):
    vectors = curved(np.random.default_rng(1), n_states)
    pruned = prune(vectors, precision=0.1)
    sunk = max(gain_by_highs(vector, vectors[pruned.kept]) for vector in vectors)
    assert 1e-4 < sunk <= pruned.loss + 1e-12 <= 0.2


@pytest.mark.parametrize("n_states", [2, 6])
@pytest.mark.parametrize("scale", [1e-9, 1e12])
def test_the_scale_and_rounding_noise_change_nothing(n_states, scale):
    random = np.random.default_rng(2)
    vectors = curved(random, n_states)
    noisy = np.vstack([vectors, vectors * (1 + 1e-15 * random.normal(size=vectors.shape))])
    assert sorted(prune(scale * noisy).kept % 30) == sorted(prune(vectors).kept)


@pytest.mark.parametrize("n_states", [2, 3])
def test_a_ruinous_plan_does_not_hide_small_differences(n_states):
    gambles = np.where(np.eye(n_states), 10, -1e12)
    careful = np.where(np.eye(n_states), 0.001, -0.002)
    vectors = np.vstack([gambles, careful, np.zeros(n_states)])
    assert sorted(prune(vectors).kept) == list(range(len(vectors)))
