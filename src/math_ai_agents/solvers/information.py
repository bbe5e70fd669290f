"""The value of one observation before one decision (Howard, Information Value Theory, 1966)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from math_ai_agents.models.arrays import Floats, Matrix, dense
from math_ai_agents.solvers.belief import update_all
from math_ai_agents.solvers.decision import Decision, decide


@dataclass(frozen=True, eq=False)
class Appraisal:
    """Acting now beside observing first.

    Attributes:
        now: The decision without the signal.
        probabilities: The probability of each signal.
        posteriors: Signal by state. The row of an impossible signal is zero.
        after: The decision after each signal.
        informed: The expected reward of deciding after the signal, before its cost.
        gross: What the signal adds, before its cost. It is never negative.
        net: What it adds after its cost; exactly 0 at the break-even cost.
    """

    now: Decision
    probabilities: Floats
    posteriors: Matrix
    after: Decision
    informed: float
    gross: float
    net: float


def appraise(belief: Floats, observation: Matrix, rewards: Floats, cost: float = 0.0) -> Appraisal:
    """VOI = Σ_o P(o) max_a Q(b_o, a) − max_a Q(b, a), where b_o is the posterior after signal o.

    `observation` is state by signal and `rewards` is action by state.
    """
    now = decide(belief, rewards)
    posteriors, probabilities = update_all(belief, observation)
    after = decide(posteriors, rewards)
    # The signal is worth the regret that it spares the best fixed action. Summed this way, a
    # signal that never changes the decision is worth exactly 0, not a rounding error.
    regret = np.where(after.best, 0, after.value[:, None] - after.values)
    gross = float((probabilities @ regret).min())
    margin = 2 * float(probabilities @ (after.margin * after.best).max(axis=1)) if gross else 0
    net = 0.0 if cost and abs(gross - cost) <= margin else gross - cost
    informed = float(probabilities @ after.value if gross else now.value)
    return Appraisal(now, probabilities, posteriors, after, informed, gross, net)


def says_nothing(belief: Floats, observation: Matrix) -> bool:
    """Whether each signal is equally likely in all the states that the belief allows."""
    rows: Any = observation[belief.nonzero()[0]]
    highest, lowest = dense(rows.max(axis=0)), dense(rows.min(axis=0))
    return bool((highest - lowest <= 1e-14 * highest).all())
