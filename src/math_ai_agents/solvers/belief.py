"""The two moves of a belief: forward in time, and towards the evidence."""

import numpy as np

from math_ai_agents.models.arrays import Floats, Matrix


def predict(belief: Floats, transition: Matrix) -> Floats:
    """The belief one step later: b⁻(s') = Σ_s b(s) T(s, s'). `transition` is state by next."""
    return np.asarray(belief @ transition)


def update(belief: Floats, likelihood: Floats) -> tuple[Floats, float]:
    """Bayes' rule: b'(s) = b(s) P(o | s) / P(o), where P(o) = Σ_s b(s) P(o | s).

    Returns the posterior and P(o). An observation with P(o) = 0 has no posterior, and gives zeros.
    """
    joint = belief * likelihood
    probability = float(joint.sum())
    return (joint / probability if probability > 0 else joint), probability


def update_all(belief: Floats, observation: Matrix) -> tuple[Matrix, Floats]:
    """`update` for every observation at once. `observation` is state by observation.

    Returns the posteriors, observation by state, and the probability of each observation.
    """
    probabilities = np.asarray(belief @ observation)
    posteriors = observation.T * belief / np.where(probabilities > 0, probabilities, 1)[:, None]
    return (posteriors if isinstance(posteriors, np.ndarray) else posteriors.tocsr()), probabilities
