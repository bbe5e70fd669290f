"""Exact evaluation and simulation, against listing every way that play can go."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array, eye_array, kron

from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.models.tiger import tiger
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.exact.exact_pomdp import solve_to_horizon
from math_ai_agents.solvers.policies.belief_batches import fingerprints
from math_ai_agents.solvers.policies.belief_policies import Lookahead, VectorPolicy
from math_ai_agents.solvers.policies.controllers import follow_beliefs, lead_of
from math_ai_agents.solvers.policies.exact_play import endless_play, push_probability
from math_ai_agents.solvers.policies.play import Play
from math_ai_agents.solvers.policies.play_chain import play_chain
from math_ai_agents.solvers.policies.simulation import simulate, summarise

FIRST_LISTENS = np.array([True, False, False])


def random_play(seed):
    """Three live states and a terminal one, with rewards that depend on the next state."""
    rng = np.random.default_rng(seed)

    def rows(*shape):
        weights = rng.random(shape) * (rng.random(shape) < 0.7)
        weights[..., 0] += 0.01
        return weights / weights.sum(axis=-1, keepdims=True)

    moves, paid = rows(3, 4, 4), rng.normal(size=(3, 4, 4))
    moves[:, 3], paid[:, 3] = [0, 0, 0, 1], 0
    reward = (moves * paid).sum(axis=2)
    pomdp = POMDP(tuple(moves), tuple(rows(3, 4, 2)), reward, 0.9, np.arange(4) == 3)
    return Play(pomdp, rows(4), FIRST_LISTENS, (np.arange(paid.size), paid.ravel())), paid


def branches(pomdp, belief, action):
    for likelihood in pomdp.observation[action].T:
        joint = belief @ pomdp.transition[action] * likelihood
        yield joint.sum(), joint / (joint.sum() or 1)


def action_values(pomdp, belief, horizon):
    values = pomdp.reward @ belief
    for action in range(3 if horizon > 1 else 0):
        for chance, after in branches(pomdp, belief, action):
            values[action] += (
                pomdp.discount * chance * action_values(pomdp, after, horizon - 1).max()
            )
    return values


def every_run(play, paid, horizon, steps):
    """Chance, return, openings, correct openings and first listens of each possible run."""
    pomdp = play.pomdp
    histories = [(play.belief, [(p, s, 0, 0, 0, 0) for s, p in enumerate(play.belief)])]
    for step in range(steps):
        longer = []
        for belief, runs in histories:
            a = action_values(pomdp, belief, horizon).argmax()
            for o, (_, after) in enumerate(branches(pomdp, belief, a)):
                extended = []
                for p, s, total, opens, right, listens in runs:
                    opened, listened = s < 3 and a > 0, s < 3 and a == 0 and not opens
                    correct = opened and pomdp.reward[a, s] == pomdp.reward[1:, s].max()
                    counts = opens + int(opened), right + int(correct), listens + int(listened)
                    for n, q in enumerate(pomdp.transition[a][s] * pomdp.observation[a][:, o]):
                        if p * q:
                            extended.append((p * q, n, total + 0.9**step * paid[a, s, n], *counts))
                longer.append((after, extended))
        histories = longer
    return np.array([(p, *rest) for _, runs in histories for p, _, *rest in runs]).T


def lookahead(pomdp, horizon, depth=1):
    future = solve_to_horizon(pomdp, horizon - depth).plans if horizon > 1 else None
    return Lookahead(pomdp, future, depth)


def exactly(play, policy, steps):
    chain = play_chain(play, follow_beliefs(play.pomdp, policy, play.belief, steps))
    return push_probability(chain, play.pomdp.discount, steps, steps)


@pytest.mark.parametrize("seed", range(12))
def test_pushing_probability_agrees_with_listing_every_run(seed):
    (play, paid), horizon = random_play(seed), 1 + seed % 3
    chance, total, opens, right, listens = every_run(play, paid, horizon, 4)
    record = exactly(play, lookahead(play.pomdp, horizon, 2 if seed % 6 == 5 else 1), 4)
    assert record.returns[-1] == pytest.approx(chance @ total)
    assert record.spreads[-1] ** 2 == pytest.approx(chance @ (total - chance @ total) ** 2)
    assert record.tallies[:, 1:].sum(axis=0) == pytest.approx([chance @ opens, chance @ right])
    assert record.first_listens.sum() == pytest.approx(chance @ listens)


@pytest.mark.parametrize("seed", range(4))
def test_endless_play_is_the_limit_of_long_play(seed):
    play, _ = random_play(seed)
    chain = play_chain(play, lead_of(play.pomdp, 2 + 20 * seed, listen=0))
    record, endless = push_probability(chain, 0.9, 400, 3000), endless_play(chain, 0.9)
    assert (endless.mean, endless.spread) == pytest.approx((record.returns[-1], record.spreads[-1]))
    assert endless.listens == pytest.approx(record.first_listens.sum())


def test_tiny_probabilities_are_told_apart_and_rounding_is_not():
    keys = fingerprints(np.array([[1, 1e-13], [1, 1e-20], [1, 0], [0.3, 0.7], [0.1 + 0.2, 0.7]]))
    assert len(set(keys)) == 4
    assert keys[3] == keys[4]


def test_beliefs_that_a_grid_would_join_lead_to_different_acts():
    pomdp = tiger(0.999, 1, tiger_reward=-1e20, once=True)
    controller = follow_beliefs(pomdp, Lookahead(pomdp), np.array([0.5, 0.5, 0]), 50)
    assert len(controller) == 15  # a lead of 7 is the first with odds of 1e19 or more


def test_too_many_beliefs_are_refused():
    play, _ = random_play(0)
    with pytest.raises(LimitReached):
        follow_beliefs(play.pomdp, Lookahead(play.pomdp), play.belief, 40, most=100)


def test_intervals_hold_the_exact_value_about_19_times_in_20():
    play = Play(tiger(0.7), np.array([0.5, 0.5]), FIRST_LISTENS)
    controller = lead_of(play.pomdp, 2, listen=0)
    record = push_probability(play_chain(play, controller), 0.95, 12, 20)
    truths = record.returns[-1], record.accuracy, record.first_listens.sum()
    hits = np.zeros(3)
    for seed in range(200):
        sample = summarise([*simulate(play, controller, 12, 20, 300, np.random.default_rng(seed))])
        estimates = sample.mean, sample.accuracy, sample.listens
        hits += [e.low <= truth <= e.high for e, truth in zip(estimates, truths, strict=True)]
    assert hits / 200 == pytest.approx([0.95] * 3, abs=0.045)


@pytest.mark.parametrize("seed", range(4))
def test_simulated_beliefs_agree_with_exact_play(seed):
    play, _ = random_play(seed)
    policy = lookahead(play.pomdp, 2)
    record = exactly(play, policy, 6)
    sample = summarise([*simulate(play, policy, 6, 6, 40_000, np.random.default_rng(seed))])
    assert sample.record.returns == pytest.approx(record.returns, abs=record.spreads[-1] / 50)
    assert sample.record.spreads == pytest.approx(record.spreads, rel=0.03)


def test_twelve_thousand_sparse_states_play_like_the_tiger_inside_them():
    """A step counter that matters to nothing multiplies the states by 6000."""
    small, clock = tiger(), eye_array(6000, k=1) + eye_array(6000, k=-5999)
    pomdp = replace(
        small,
        transition=tuple(csr_array(kron(clock, moves, "csr")) for moves in small.transition),
        observation=tuple(np.tile(sensor, (6000, 1)) for sensor in small.observation),
        reward=np.tile(small.reward, 6000),
        terminal=np.zeros(12_000, bool),
    )
    play = Play(pomdp, 0.5 * (np.arange(12_000) < 2), FIRST_LISTENS)
    policy = VectorPolicy(pomdp.reward, np.arange(3), 3)
    controller = follow_beliefs(pomdp, policy, play.belief, 40, Budget(), most=200)
    record = push_probability(play_chain(play, controller), 0.95, 40, 40)
    assert (record.returns[-1], record.spreads[-1]) == pytest.approx((16.5862332334, 29.7154762928))
    sample = summarise([*simulate(play, policy, 40, 40, 1000, np.random.default_rng(0))])
    assert sample.mean.value == pytest.approx(16.586, abs=4 * 29.7 / 1000**0.5)
