"""What the assignments about one observation share: chapter 8's answers and the usual mistakes."""

from collections.abc import Mapping
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from math_ai_agents.core import analyze
from math_ai_agents.exercises.keys.choices import Choice, Options, close_call
from math_ai_agents.exercises.keys.numeric import Number, as_written, roundings, third_digit
from math_ai_agents.models.arrays import Floats

# Probabilities kept to three decimals, twice over, move a value by this share of the stakes.
THIRD_DECIMAL = 0.0015


class Observing:
    """Keys for a chapter 8 problem whose tables are lists. `gap` is the least fair margin."""

    def __init__(self, inputs: Mapping[str, Any], actions: Options, gap: float) -> None:
        self.metrics = analyze(8, {**inputs, "actions": actions.names})["metrics"]
        self.actions, self.gap = actions, gap
        self.prior = np.array(inputs["belief"])
        self.likelihoods = np.array(inputs["observation"]).T
        self.rewards = np.array(inputs["action_rewards"])
        self.cost = inputs["observation_cost"]
        self.sign = -1 if inputs.get("objective") == "minimize" else 1
        self.prediction = np.array(self.metrics["predictive_belief"])
        self.posteriors = np.array(self.metrics["signal_posteriors"])
        self.chances = np.array(self.metrics["signal_probabilities"])
        self.backwards = (
            "minimised-instead-of-maximised" if self.sign > 0 else "maximised-instead-of-minimised"
        )

    def value_now(self, action: int) -> Number:
        mistakes = {
            "unweighted-average": self.rewards[action].mean(),
            "maximum-before-averaging": self._clairvoyant(),
        }
        return Number(self.metrics["act_now_action_values"][action], mistakes)

    def action_now(self) -> Choice:
        return self._choice(self.metrics["act_now_actions"], self.prediction)

    def chance(self, signal: int) -> Number:
        mistakes = {"unweighted-average": self.likelihoods[signal].mean()}
        return Number(self.metrics["signal_probabilities"][signal], mistakes, probability=True)

    def posterior(self, signal: int, state: int = 0) -> Number:
        joint = self.prediction[state] * self.likelihoods[signal, state]
        mistakes = {
            "likelihood-for-posterior": self.likelihoods[signal, state],
            "not-normalised": joint,
            "prior-for-posterior": self.prediction[state],
        }
        carried = self._rounded_posteriors(signal)[:, state].tolist()
        exact = self.metrics["signal_posteriors"][signal][state]
        return Number(exact, mistakes, carried=carried, probability=True)

    def value_after(self, signal: int, action: int) -> Number:
        rewards = self.rewards[action]
        exact = self.metrics["signal_action_values"][signal][action]
        likelihood = self.likelihoods[signal, 0]
        mistakes = {
            "cost-included": exact - self.sign * self.cost,
            "prior-for-posterior": self.prediction @ rewards,
            "likelihood-for-posterior": np.array([likelihood, 1 - likelihood]) @ rewards,
        }
        carried = (self._rounded_posteriors(signal) @ rewards).tolist()
        return Number(exact, mistakes, THIRD_DECIMAL * float(np.ptp(rewards)), carried=carried)

    def action_after(self, signal: int) -> Choice:
        best = self.metrics["signal_best_actions"][signal]
        return self._choice(best, self.posteriors[signal])

    def total(self) -> Number:
        """The value of observing first, after the cost."""
        free, cost = self.metrics["observe_value_before_cost"], self.sign * self.cost
        mistakes = {
            "cost-forgotten": free,
            "cost-sign": free + cost,
            "maximum-before-averaging": self._clairvoyant() - cost,
            self.backwards: self.chances @ self._best(self.posteriors, -self.sign) - cost,
        }
        return self._informed(self.metrics["observe_then_act_value"], mistakes, self.sign)

    def gross(self) -> Number:
        gross = self.metrics["gross_value_of_information"]
        mistakes = {
            "cost-included": gross - self.cost,
            "maximum-before-averaging": self.metrics["value_of_perfect_information"],
            "wrong-sign": -gross,
            "value-for-gain": self.metrics["observe_value_before_cost"],
        }
        return self._informed(gross, mistakes, 1)

    def net(self) -> Number:
        gross = self.metrics["gross_value_of_information"]
        mistakes = {
            "cost-forgotten": gross,
            "cost-sign": gross + self.cost,
            "maximum-before-averaging": self.metrics["value_of_perfect_information"] - self.cost,
        }
        return self._informed(self.metrics["net_value_of_information"], mistakes, 1)

    def strategy(self, options: Options) -> Choice:
        """`options` holds the actions, to be taken at once, and last of all observing first."""
        observe, now = options.names[-1:], self.metrics["act_now_actions"]
        best = {"observe": observe, "act now": now, "either": observe + now}
        mistakes = {"cost-forgotten": observe} if self.metrics["break_even_cost"] else {}
        near = close_call([0, self.metrics["net_value_of_information"]], self.gap)
        near |= close_call(self.metrics["act_now_action_values"], self.gap)
        return Choice(best[self.metrics["decision"]], options, mistakes, near)

    def _choice(self, best: list[str], belief: Floats) -> Choice:
        """It names no mistake: with two actions, every slip leads to the same wrong answer."""
        near = close_call((self.rewards @ belief).tolist(), self.gap)
        return Choice(best, self.actions, close_call=near)

    def _best(self, beliefs: Floats, sign: int) -> Floats:
        return np.asarray(sign * (sign * beliefs @ self.rewards.T).max(axis=-1))

    def _clairvoyant(self) -> float:
        gain = self.sign * self.metrics["value_of_perfect_information"]
        return float(self.metrics["act_now_value"] + gain)

    def _rounded_posteriors(self, signal: int) -> Floats:
        joint = self.prediction[0] * self.likelihoods[signal, 0]
        chances = roundings(self.chances[signal])
        firsts = {first for chance in chances for first in roundings(joint / chance)}
        return np.array([[first, 1 - first] for first in firsts])

    def _informed(self, exact: float, mistakes: Mapping[str, float], sign: int) -> Number:
        """A key for a value that moves, in the direction of `sign`, with the gain of observing."""
        carried = [exact + sign * error for error in self._rounding_errors]
        slack = THIRD_DECIMAL * float(np.ptp(self.rewards, axis=1).max())
        subtracted = self.metrics["observe_value_before_cost"], self.metrics["act_now_value"]
        return Number(exact, mistakes, max(slack, third_digit(*subtracted)), carried=carried)

    @cached_property
    def _rounding_errors(self) -> list[float]:
        best = (self._best(self._rounded_posteriors(o), self.sign).tolist() for o in (0, 1))
        after = [as_written(*values) for values in best]
        exact = self.metrics["observe_value_before_cost"]
        totals = {
            chance * first + (1 - chance) * second
            for chance, first, second in product(roundings(self.chances[0]), *after)
        }
        return [self.sign * (total - exact) for total in as_written(*totals)]


# What to do at the outset, and whether the signal can change the action.
CONCLUSIONS = (
    *[("observe", True)] * 2,
    *[(action, matters) for action in ("risky", "safe") for matters in (True, False)],
)


def conclusion(
    belief: float, hit: float, false_alarm: float, gain: float, loss: float, cost: float
) -> tuple[str, bool]:
    """Sorts random numbers by their conclusion, more cheaply than `analyze`, which gives the keys.

    Against the safe action, the risky one wins `gain` with probability `belief` and otherwise
    loses `loss`. The first signal comes with probability `hit` or `false_alarm` respectively.
    """
    now = belief * gain - (1 - belief) * loss
    first = belief * hit * gain - (1 - belief) * false_alarm * loss
    informed = max(first, 0) + max(now - first, 0)
    values = {"risky": now, "safe": 0, "observe": informed - cost}
    return max(values, key=values.__getitem__), informed > max(now, 0) + 1e-9


def distinct(prior: float, likelihood: float) -> bool:
    """Whether feedback can tell a kept prior from a likelihood taken for the posterior."""
    return prior not in (likelihood, round(1 - likelihood, 2))


def two_by_two(first: float, second: float) -> list[list[float]]:
    """A table of probabilities from its first column."""
    return [[first, 1 - first], [second, 1 - second]]
