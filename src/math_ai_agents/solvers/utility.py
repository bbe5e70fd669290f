"""Attitudes to risk. Each is a rising function u of the reward x, and acts by the mean of u(x).

The *certainty equivalent* of a gamble is the sure reward with the same utility. Ranking by it is
ranking by expected utility, but it stays in the units of the rewards and cannot overflow.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from math_ai_agents.models.arrays import Floats


class Utility(Protocol):
    def __call__(self, reward: Floats) -> Floats: ...

    def certainty_equivalent(self, belief: Floats, rewards: Floats) -> Floats:
        """u⁻¹(Σ_s b(s) u(r(a, s))) for each action. Every entry of `belief` is positive."""

    def log_gain(self, better: Floats, worse: Floats) -> Floats:
        """log(u(better) − u(worse)), up to a constant."""


@dataclass(frozen=True)
class Linear:
    """u(x) = x: neutral to risk."""

    def __call__(self, reward: Floats) -> Floats:
        return reward

    def certainty_equivalent(self, belief: Floats, rewards: Floats) -> Floats:
        return np.asarray(rewards @ belief)

    def log_gain(self, better: Floats, worse: Floats) -> Floats:
        return np.log(better - worse)


@dataclass(frozen=True)
class Exponential:
    """u(x) = R (1 − exp(−x / R)): averse to risk if the tolerance R is positive, else seeking."""

    tolerance: float

    def __call__(self, reward: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return -self.tolerance * np.expm1(-reward / self.tolerance)

    def certainty_equivalent(self, belief: Floats, rewards: Floats) -> Floats:
        anchor = rewards.min(axis=1) if self.tolerance > 0 else rewards.max(axis=1)
        powers = (anchor[:, None] - rewards) / self.tolerance  # none is positive
        mean = np.exp(powers) @ belief
        # Near 1 the logarithm would lose the digits that a large tolerance leaves to tell by.
        near_one = np.log1p(np.maximum(np.expm1(powers) @ belief, -0.5))
        return np.asarray(anchor - self.tolerance * np.where(mean > 0.5, near_one, np.log(mean)))

    def log_gain(self, better: Floats, worse: Floats) -> Floats:
        steeper_end = worse if self.tolerance > 0 else better
        share = -np.expm1((worse - better) / abs(self.tolerance))
        return np.asarray(np.log(share) - steeper_end / self.tolerance)


@dataclass(frozen=True)
class Logarithmic:
    """u(x) = ln(wealth + x), Daniel Bernoulli's utility. It needs wealth + x > 0."""

    wealth: float

    def __call__(self, reward: Floats) -> Floats:
        return np.log(self.wealth + reward)

    def certainty_equivalent(self, belief: Floats, rewards: Floats) -> Floats:
        worst = rewards.min(axis=1)
        growth = np.log1p((rewards - worst[:, None]) / (self.wealth + worst[:, None])) @ belief
        return np.asarray(worst + (self.wealth + worst) * np.expm1(growth))

    def log_gain(self, better: Floats, worse: Floats) -> Floats:
        return np.log(np.log1p((better - worse) / (self.wealth + worse)))


@dataclass(frozen=True)
class Power:
    """u(x) = (wealth + x) ** exponent: averse below 1, seeking above. It needs wealth + x ≥ 0."""

    wealth: float
    exponent: float

    def __call__(self, reward: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return (self.wealth + reward) ** self.exponent

    def certainty_equivalent(self, belief: Floats, rewards: Floats) -> Floats:
        best = rewards.max(axis=1)
        shortfall = np.maximum(self._shortfall(best[:, None], rewards) @ belief, -1)
        with np.errstate(divide="ignore"):
            change = np.expm1(np.log1p(shortfall) / self.exponent)
        return np.asarray(best + (self.wealth + best) * change)

    def log_gain(self, better: Floats, worse: Floats) -> Floats:
        top = self.exponent * np.log(np.maximum(self.wealth + better, 0))
        return np.asarray(top + np.log(-self._shortfall(better, worse)))

    def _shortfall(self, better: Floats, worse: Floats) -> Floats:
        """u(worse) / u(better) − 1."""
        top = np.maximum(self.wealth + better, np.finfo(float).tiny)
        with np.errstate(divide="ignore"):
            return np.expm1(self.exponent * np.log1p(np.maximum((worse - better) / top, -1)))
