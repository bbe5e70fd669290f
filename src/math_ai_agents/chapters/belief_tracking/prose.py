"""What chapter 9's result means, what it rests on, and where it stops."""

from math import exp, floor, log

import numpy as np

from math_ai_agents.chapters.belief_tracking.solution import Solved, likeliest
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.wording import MOST_TERMS, counted, marked, number
from math_ai_agents.solvers.filtering.log_steps import LOG_SMALLEST

_SURPRISING = 0.01


def chance(log_probability: float) -> str:
    """A probability from its logarithm, even one that is too small for a float."""
    if log_probability > LOG_SMALLEST:
        return number(exp(log_probability))
    power = floor(decades := log_probability / log(10))
    return f"{10 ** (decades - power):.3g}e{power}"


def route(solved: Solved) -> str:
    """The most likely path, with its middle left out if it is long."""
    states, path = solved.problem.states, solved.path.states
    if len(path) <= 2 * MOST_TERMS:
        return ", ".join(states.labels(path))
    return ", ".join([*states.labels(path[:MOST_TERMS]), "...", *states.labels(path[-3:])])


def interpretation(solved: Solved) -> str:
    n_steps, now = solved.problem.n_steps, _favourite(solved, solved.beliefs[-1])
    if not n_steps:
        return (
            f"Nothing has happened yet, so the belief is the starting one. It favours {now}. "
            "Give a history of actions and observations to move it."
        )
    path = (
        f"{'One of several likeliest paths' if solved.path.tied else 'The likeliest path'} from "
        f"the start is {route(solved)}, with probability {chance(solved.path_log_probability)}."
    )
    sentences = [f"After {counted(n_steps, 'step')}, the belief favours {now}.", _hindsight(solved)]
    return " ".join(filter(None, [*sentences, path, _disagreement(solved)]))


def _favourite(solved: Solved, belief: Floats) -> str:
    best = likeliest(belief)
    if best.all() and len(best) > 1:
        return f"no state (each has probability {number(belief[0])})"
    each = " each" if best.sum() > 1 else ""
    return (
        f"{marked(solved.problem.states, best, 'and')} (probability {number(belief.max())}{each})"
    )


def _hindsight(solved: Solved) -> str:
    """The time that later evidence revised the most."""
    change = solved.smoothed - solved.beliefs
    row, state = np.unravel_index(change.argmax(), change.shape)
    if change[row, state] < 1e-6:
        return ""
    return (
        f"With hindsight, the chance of {solved.problem.states.label(state)} at time "
        f"{solved.filtered.times[row]} rises from {number(solved.beliefs[row, state])} to "
        f"{number(solved.smoothed[row, state])}."
    )


def _disagreement(solved: Solved) -> str:
    times, states = solved.filtered.times, solved.problem.states
    best = likeliest(solved.smoothed)
    (rows,) = np.nonzero(~best[np.arange(len(times)), solved.path.states[times]])
    if not len(rows):
        return ""
    time = times[rows[0]]
    return (
        f"At time {time} it passes through {states.label(solved.path.states[time])}, although "
        f"{marked(states, best[rows[0]])} is likelier then: a state's chance adds up many paths."
    )


def assumptions(solved: Solved) -> list[str]:
    return [
        "At each step the action moves the state first, and the observation comes from the new "
        "state.",
        "The state holds all that matters: given it, observations are independent of one another.",
        "The actions were chosen without sight of the state, so they are no evidence about it.",
        "Rewards play no part, and are not observed.",
    ]


def limitations(solved: Solved) -> list[str]:
    problem, log_belief = solved.problem, solved.filtered.log_beliefs[-1]
    found = [
        "The model and the start are taken on trust. The log-likelihood can compare two models on "
        "the same history; alone it says little, since it falls with every step.",
        "This says where you are, not what to do (chapter 10).",
    ]
    if problem.n_steps and solved.chances.min() < _SURPRISING / problem.signals.size:
        time = int(solved.filtered.log_chances.argmin()) + 1
        found.append(
            f"Seeing {problem.signal_at(time)} at time {time} had a chance of only "
            f"{chance(solved.filtered.log_chances[time - 1])}. Check that step, and the model."
        )
    if (faint := (solved.beliefs[-1] == 0) & (log_belief > -np.inf)).any():
        found.append(
            f"The belief shows 0 for {marked(problem.states, faint, 'and')} only because the "
            "chance is too small for a float. Later evidence could still raise it."
        )
    if problem.pomdp.terminal.any():
        found.append("A terminal state stays put, so the history may run on after the end.")
    if solved.thinned:
        found.append(
            f"beliefs and smoothed_beliefs hold {len(solved.filtered.times)} of the "
            f"{problem.n_steps + 1} times, listed in kept_times. Every step was used."
        )
    return found
