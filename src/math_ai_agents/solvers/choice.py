"""How firm a single decision is. `rewards` is action by state throughout."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.solvers.decision import Decision, decide, rank, value_of_perfect_information
from math_ai_agents.solvers.utility import Linear, Logarithmic, Power, Utility

_SAME_ODDS = 1e-12  # in logarithms


@dataclass(frozen=True, eq=False)
class Stretch:
    """The actions that are best while one state's probability runs from `start` to `end`."""

    start: float
    end: float
    best: Bools


def decide_by_utility(belief: Floats, rewards: Floats, utility: Utility) -> Decision:
    """Rank the actions by their certainty equivalents."""
    plain = decide(belief, rewards)
    if isinstance(utility, Linear):
        return plain
    possible = belief > 0
    return rank(
        utility.certainty_equivalent(belief[possible], rewards[:, possible]), 4 * plain.margin
    )


def price_of_perfect_information(belief: Floats, rewards: Floats, utility: Utility) -> float:
    """The fee c for seeing the state at which Σ_s b(s) u(max_a r(a, s) − c) = max_a EU(a).

    Unless the utility is linear or exponential, this is not a difference of certainty
    equivalents, because paying the fee changes how much risk one can bear. So it is bisected.
    """
    neutral = value_of_perfect_information(belief, rewards)
    if isinstance(utility, Linear) or not neutral:
        return neutral
    uninformed = float(decide_by_utility(belief, rewards, utility).value)
    chances, ideal = belief[belief > 0], rewards[:, belief > 0].max(axis=0, keepdims=True)
    low, high = 0.0, float(ideal.max()) - uninformed
    if isinstance(utility, Logarithmic | Power):
        high = min(high, (utility.wealth + float(ideal.min())) * (1 - 1e-15))
    while high - low > 1e-15 * high > 1e-300:
        fee = (low + high) / 2
        worth_it = utility.certainty_equivalent(chances, ideal - fee)[0] >= uninformed
        low, high = (fee, high) if worth_it else (low, fee)
    return low


def dominated_actions(rewards: Floats) -> Iterator[tuple[int, int, bool]]:
    """(action, rival, strictly) for each action that a rival always matches and sometimes beats.

    The dominance is strict if the rival is better in every state.
    """
    for action, row in enumerate(rewards):
        ahead = (rewards > row).sum(axis=1) * (rewards >= row).all(axis=1)
        if ahead.any():
            yield action, int(ahead.argmax()), bool(ahead.max() == len(row))


def moved(belief: Floats, state: int, probability: float) -> Floats:
    """The belief with a new probability for one state. The others keep their proportions."""
    others = np.delete(belief, state)
    shares = others / others.sum() if others.any() else np.full(len(others), 1 / len(others))
    return np.insert((1 - probability) * shares, state, probability)


def stretches(belief: Floats, rewards: Floats, utility: Utility, state: int) -> list[Stretch]:
    """The best actions as one state's probability p goes from 0 to 1, the rest in proportion.

    Each action's expected utility is a line in p. Starting with the best at p = 0, the next is
    the one that overtakes it first, which it does at the odds
    p / (1 − p) = (utility given up elsewhere) / (utility gained in this state).
    """
    elsewhere = decide_by_utility(moved(belief, state, 0), rewards, utility)
    there, value = rewards[:, state], elsewhere.values
    found: list[Stretch] = []
    start, leaders = 0.0, elsewhere.best
    while True:
        leaders = leaders & (there == there[leaders].max())
        leader = int(leaders.argmax())
        rivals = (there > there[leader]).nonzero()[0]
        if not len(rivals):
            return [*found, Stretch(start, 1.0, leaders)]
        with np.errstate(divide="ignore", over="ignore"):
            given_up = utility.log_gain(value[[leader]], np.minimum(value[rivals], value[leader]))
            log_odds = given_up - utility.log_gain(there[rivals], there[[leader]])
            end = max(start, float(1 / (1 + np.exp(-log_odds.min()))))
        found.append(Stretch(start, end, leaders))
        start, leaders = end, np.zeros_like(leaders)
        leaders[rivals[log_odds <= log_odds.min() + _SAME_ODDS]] = True
