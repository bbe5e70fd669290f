"""What chapter 3's result means, what it rests on, and where it stops."""

import numpy as np

from math_ai_agents.chapters.markov_chains.solution import MOST_CLASSES, Solved
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.wording import MOST_TERMS, amount, counted, listing, marked, number
from math_ai_agents.solvers.markov.chain_iteration import ACCURACY
from math_ai_agents.solvers.markov.chains import SETTLED

_MOST_NAMED = 5
_FAR = 0.05  # in total variation distance


def class_names(solved: Solved, label: int) -> str:
    members = solved.chain.classes.members(label)
    return listing(solved.problem.states.labels(members[:MOST_TERMS].tolist()), count=len(members))


def interpretation(solved: Solved) -> str:
    problem = solved.problem
    now = _likeliest(problem.states, solved.distribution)
    sentences = [
        f"After {counted(problem.steps, 'step')} the process is in {now}.",
        _arrival(solved),
        _long_run(solved),
        _rhythm(solved),
    ]
    return " ".join(filter(None, sentences))


def _likeliest(axis: Axis, chances: Floats, noun: str = "probability") -> str:
    """`sunny (probability 0.8) or rainy (0.2)`, the largest first."""
    possible = np.flatnonzero(chances)
    largest = possible[np.argsort(-chances[possible], kind="stable")[:_MOST_NAMED]].tolist()
    parts = [
        f"{axis.label(item)} ({f'{noun} ' * (n == 0)}{number(chances[item])})"
        for n, item in enumerate(largest)
    ]
    if (more := len(possible) - len(largest)) > 0:
        parts.append(counted(more, f"other {axis.noun}"))
    return listing(parts, "or" if noun == "probability" else "and")


def _arrival(solved: Solved) -> str:
    arrival, targets, steps = solved.arrival, solved.target_axis, solved.steps_from_start
    if not targets.size:
        return ""
    if not arrival.from_start.any():
        everyone = marked(targets, np.ones(targets.size, dtype=bool))
        return f"From this start, the chance of ever reaching {everyone} is 0."
    verb = "The first target that it reaches is" if solved.problem.targets else "It is absorbed in"
    where = f"{verb} {_likeliest(targets, arrival.from_start)}"
    if steps is None:
        return f"{where}."
    if np.isfinite(steps):
        if targets.size == 1:
            where = f"It is sure to reach {targets.label(0)}"
        return f"{where}, after {amount(steps, 'steps')} on average."
    return (
        f"{where}. With probability {number(arrival.never)} it never gets there, so the "
        "expected number of steps is infinite."
    )


def _long_run(solved: Solved) -> str:
    classes = solved.chain.classes
    shares = _likeliest(solved.problem.states, solved.long_run, "share")
    if classes.absorbing[classes.recurrent].all():
        ends = f"It ends up in {_likeliest(solved.problem.states, solved.long_run)}."
        return ends if solved.problem.targets else ""  # the default targets have said this already
    if len(solved.closed) == 1:
        return f"In the long run, wherever it starts, it spends its time in {shares}."
    return (
        f"There are {len(solved.closed)} closed classes, so the long run depends on the start, "
        "and the stationary distribution is not unique. From this start, averaged over runs, the "
        f"time is spent in {shares}."
    )


def _rhythm(solved: Solved) -> str:
    periodic = np.flatnonzero((solved.chain.classes.period > 1) & (solved.class_probabilities > 0))
    if not len(periodic):
        return ""
    return (
        f"The class of {class_names(solved, int(periodic[0]))} has period "
        f"{solved.chain.classes.period[periodic[0]]}, so the distribution can go round for ever "
        "without settling: those shares are averages over time."
    )


def assumptions(solved: Solved) -> list[str]:
    found = [
        "The next state depends only on the present one, not on how the process got there.",
        "The transition probabilities are the same at every step.",
    ]
    if solved.problem.targets:
        found.append(
            "Starting at a target counts as reaching it in 0 steps. The distribution and the long "
            "run follow the chain as given, which need not stop at a target."
        )
    elif len(solved.arrival.targets):
        found.append("No targets were given, so they are the absorbing states.")
    else:
        found.append(
            "No state is absorbing and no targets were given, so every expected_steps is infinite. "
            "Set targets to time the way to a state."
        )
    return found


def limitations(solved: Solved) -> list[str]:
    arrival, chain, steps = solved.arrival, solved.chain, solved.problem.steps
    found = ["The probabilities are taken on trust: nothing here checks them against data."]
    if (gap := np.abs(solved.distribution - solved.long_run).sum() / 2) > _FAR:
        found.append(
            f"The long run is a poor guide to step {steps}: the chance of some set of states "
            f"differs from its long-run share by {number(gap, 2)}."
        )
    if 0 < (solved.steps_from_start or 0) < np.inf:
        found.append("Expected steps are averages. A single run can take many times as long.")
    if chain.reduction.iterative or arrival.iterative:
        found.append(
            "The chain is too large to solve by elimination, so the long run, the absorption "
            f"probabilities and the expected steps come from iteration. Each is within about "
            f"{ACCURACY:g} times the largest value of its kind; tiny ones may be far off."
        )
    if steps > 1000 and solved.problem.states.size > 500:
        found.append(f"Probabilities at step {steps} that are below {SETTLED:g} may be inexact.")
    if arrival.steps is None:
        found.append(
            "expected_steps is left out: a target is so hard to reach that the number, though "
            "finite, cannot be computed in floating point."
        )
    if len(arrival.targets) and arrival.probabilities is None:
        found.append(
            "absorption_probabilities would be too large a table, so only those from the start "
            "are given."
        )
    if len(solved.closed) > 1 and not solved.lists_each_stationary:
        found.append("stationary_distributions would be too large a table, and is left out.")
    if (count := len(chain.classes.closed)) > MOST_CLASSES:
        found.append(f"Only the first {MOST_CLASSES} of the {count} classes are listed.")
    return found
