"""The Markov chain solvers against exact fractions, matrix powers and closed forms."""

from fractions import Fraction
from math import gcd

import numpy as np
import pytest
from exact_chains import reachable_sets, solve_exactly
from scipy.sparse import block_diag, csr_array, diags_array

from math_ai_agents.solvers.markov import chains, state_reduction
from math_ai_agents.solvers.markov.chain_iteration import OutOfReachError
from math_ai_agents.solvers.markov.chains import (
    Chain,
    distribution_after,
    hitting_probabilities,
    hitting_times,
)


def random_fractions(rng, n, spread=0):
    """A chain with one to three exits a state, whose weights span `spread` powers of ten."""
    rows = []
    for _ in range(n):
        row = [0] * n
        for state in rng.choice(n, rng.integers(1, 4)):
            row[state] = int(rng.integers(1, 5)) * 10 ** int(rng.integers(spread + 1))
        rows.append([Fraction(weight, sum(row)) for weight in row])
    return rows


def walk(n, up, absorbing=False):
    stay = np.zeros(n)
    ups, downs = np.full(n - 1, up), np.full(n - 1, 1 - up)
    stay[0], stay[-1] = 1 - up, up
    if absorbing:
        stay[[0, -1]], ups[0], downs[-1] = 1, 0, 0
    return csr_array(diags_array([downs, stay, ups], offsets=[-1, 0, 1]))


def shuffles(rng, n, count=3):
    """An average of permutations: tangled, with a uniform stationary distribution."""
    columns = np.concatenate([rng.permutation(n) for _ in range(count)])
    return csr_array((np.full(n * count, 1 / count), (np.tile(np.arange(n), count), columns)))


@pytest.mark.parametrize("seed", range(60))
def test_classes_and_periods_follow_their_definitions(seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(1, 9))
    possible = np.eye(n, dtype=int)[rng.integers(n, size=n)] | (rng.random((n, n)) < 0.08)
    classes = Chain(possible / possible.sum(axis=1, keepdims=True)).classes
    reach = reachable_sets(possible.tolist())
    for state in range(n):
        members = sorted(other for other in reach[state] if state in reach[other])
        returns = [k for k in range(1, 3 * n) if np.linalg.matrix_power(possible, k)[state, state]]
        label = classes.label[state]
        assert classes.members(label).tolist() == members
        assert classes.closed[label] == (len(members) == len(reach[state]))
        assert classes.period[label] == gcd(*returns)


@pytest.mark.parametrize("spread", [0, 18])
@pytest.mark.parametrize("seed", range(40))
def test_every_digit_matches_exact_fractions(seed, spread):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(2, 9))
    rows = random_fractions(rng, n, spread)
    chain = Chain(np.array(rows, dtype=float))

    for members in map(chain.classes.members, set(chain.classes.label)):
        if chain.classes.recurrent[members[0]]:
            flows = [[rows[i][j] * (j != members[0]) for i in members] for j in members]
            visits = solve_exactly(flows, [int(j == members[0]) for j in members])
            exact = [float(count / sum(visits)) for count in visits]
            np.testing.assert_allclose(chain.stationary[members], exact, rtol=1e-13)

    targets = np.unique(rng.integers(n, size=2))
    stopped = [[0] * n if state in targets else rows[state] for state in range(n)]
    reach = reachable_sets(stopped)
    hopeful = [row if reach[i] & set(targets) else [0] * n for i, row in enumerate(stopped)]
    exact = [solve_exactly(hopeful, [int(i == target) for i in range(n)]) for target in targets]
    found = hitting_probabilities(chain, targets)
    np.testing.assert_allclose(found, np.array(exact, dtype=float).T, rtol=1e-13)

    sure = [sum(column) == 1 for column in zip(*exact, strict=True)]
    steps = solve_exactly(hopeful, [int(i not in targets) for i in range(n)])
    exact = np.where(sure, np.array(steps, dtype=float), np.inf)
    np.testing.assert_allclose(hitting_times(chain, np.isin(range(n), targets)), exact, rtol=1e-13)


@pytest.mark.parametrize("seed", range(12))
def test_sparse_reducible_chains_match_averaged_powers(seed):
    rng = np.random.default_rng(seed)
    n = 150
    table = np.eye(n)[rng.integers(n, size=n)] + (rng.random((n, n)) < 0.1 * seed / n)
    table[:3] = np.eye(n)[:3]
    table /= table.sum(axis=1, keepdims=True)
    belief = rng.dirichlet(np.ones(n))
    lazy_limit = np.linalg.matrix_power((table + np.eye(n)) / 2, 2**17)
    chain = Chain(csr_array(table))
    np.testing.assert_allclose(chain.long_run(belief), belief @ lazy_limit, atol=1e-9)
    for steps in (0, 1, 7, 1001):
        expected = belief @ np.linalg.matrix_power(table, steps)
        np.testing.assert_allclose(distribution_after(chain, belief, steps), expected, atol=1e-12)


def test_huge_step_counts_keep_their_parity_and_their_slow_drift():
    start = np.array([1.0, 0.0])
    assert distribution_after(Chain(np.eye(2)[::-1]), start, 10**18 + 1).tolist() == [0, 1]
    sticky = Chain(np.array([[1 - 1e-15, 1e-15], [1e-15, 1 - 1e-15]]))
    assert distribution_after(sticky, start, 10**15)[0] == pytest.approx(
        (1 + np.exp(-2)) / 2, rel=1e-12
    )


def test_a_large_periodic_chain_is_turned_to_the_right_phase():
    n = 2000
    onward = block_diag([shuffles(np.random.default_rng(k), n) for k in range(3)], format="csr")
    chain = Chain(csr_array(onward)[:, np.roll(np.arange(3 * n), n)])
    found = distribution_after(chain, np.eye(1, 3 * n)[0], 10**15 + 1)
    np.testing.assert_allclose(found, np.repeat([0, 0, 1 / n], n), atol=1e-12)


def test_a_large_chain_that_will_not_settle_is_refused(monkeypatch):
    monkeypatch.setattr(chains, "MOST_WORK", 1e7)
    with pytest.raises(OutOfReachError):
        distribution_after(Chain(walk(5000, 0.5)), np.eye(1, 5000)[0], 10**9)


def test_a_long_fair_game_has_the_textbook_ruin_and_duration():
    n = 50_001
    chain, money = Chain(walk(n, 0.5, absorbing=True)), np.arange(n)
    found = hitting_probabilities(chain, np.array([0, n - 1]))
    np.testing.assert_allclose(found[:, 1], money / (n - 1), rtol=1e-12)
    found = hitting_times(chain, chain.classes.absorbing)
    np.testing.assert_allclose(found, money * (n - 1 - money), rtol=1e-12)


@pytest.mark.parametrize("n", [60, 3000, 30_000])
@pytest.mark.parametrize("up", [0.25, 0.75, 1e-9])
def test_a_queue_is_geometric_although_its_tail_underflows(n, up):
    found = Chain(walk(n, up)).stationary[:: 1 if up < 0.5 else -1]
    ratio = min(up, 1 - up) / max(up, 1 - up)
    np.testing.assert_allclose(found[:20], (1 - ratio) * ratio ** np.arange(20), rtol=1e-11)


def test_a_finite_time_beyond_floating_point_is_not_called_infinite():
    with pytest.raises(OutOfReachError):
        hitting_times(Chain(walk(3000, 0.75)), np.arange(3000) == 0)


def weakly_joined(n, link):
    rng = np.random.default_rng(0)
    links = csr_array(([link, 3 * link], ([0, n], [n, 0])), shape=(2 * n, 2 * n))
    return Chain(csr_array(block_diag([shuffles(rng, n), shuffles(rng, n)]) + links))


def test_two_tangles_joined_by_a_thread_share_time_in_the_right_ratio():
    expected = np.repeat([0.75, 0.25], 600) / 600
    np.testing.assert_allclose(weakly_joined(600, 1e-30).stationary, expected, rtol=1e-12)


def test_iteration_is_used_only_where_its_accuracy_is_proven(monkeypatch):
    monkeypatch.setattr(state_reduction, "CHEAP_FILL", -1500)
    chain = Chain(shuffles(np.random.default_rng(1), 400))
    assert chain.reduction.iterative
    np.testing.assert_allclose(chain.stationary, 1 / 400, rtol=1e-9)
    # Kac: the mean return time is one over the stationary probability.
    steps = hitting_times(chain, np.arange(400) == 0)
    assert 1 + (chain.transition @ steps)[0] == pytest.approx(400, rel=1e-9)
    assert not weakly_joined(200, 1e-13).reduction.iterative
    monkeypatch.setattr(state_reduction, "MOST_FILL", 0)
    with pytest.raises(OutOfReachError):
        weakly_joined(200, 1e-13).reduction.stationary()


@pytest.mark.parametrize("absorbing", [False, True])
def test_the_bound_that_ends_a_hopeless_try_is_useful_and_never_too_high(absorbing):
    chain, belief = Chain(walk(40, 0.5, absorbing=absorbing)), np.eye(40)[10]
    bound = chains._least_to_settle(chain, belief)
    assert bound > 100
    power = np.linalg.matrix_power(chain.transition.toarray(), int(bound))
    assert np.abs(belief @ power - belief @ np.linalg.matrix_power(power, 1001)).sum() > 0.01
