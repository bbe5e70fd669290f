"""What chapter 5's result means, and where it stops."""

import numpy as np

from math_ai_agents.chapters.mdp_shared import prose as shared
from math_ai_agents.chapters.value_iteration.solution import MOST_SWEEPS, Solved
from math_ai_agents.report.wording import bound_text, counted, number


def interpretation(solved: Solved) -> str:
    answer, optimum = solved.answer, solved.optimum
    plan, unfinished = shared.plan(answer), solved.problem.sweeps and not solved.converged
    infinite = shared.unbounded(answer.named, optimum) if optimum else ""
    if unfinished:
        worth = shared.worth(answer)
        sentences = [_accuracy(solved), f"By this estimate, {worth[0].lower()}{worth[1:]}"]
        return " ".join([*sentences, f"These values suggest {plan}.", infinite]).strip()
    advice = f"Choose {plan}." if plan else ""
    size = np.abs(answer.values[np.isfinite(answer.values)]).max(initial=0)
    hedge = "about " if solved.error_bound > min(1e-10 * size, 1e-3) else ""
    sentences = [infinite, advice, shared.worth(answer, hedge)]
    return " ".join(filter(None, [*sentences, _accuracy(solved)]))


def _accuracy(solved: Solved) -> str:
    sweeps, finite = counted(len(solved.sweeps.bounds), "sweep"), np.isfinite(solved.answer.values)
    if not finite[solved.problem.named.model.active].any():
        return ""
    within = f"{'every' if finite.all() else 'each finite'} value is within "
    within += f"{bound_text(solved.error_bound)} of the optimum"
    if not np.isfinite(solved.error_bound):
        within = "no bound on the error is proven"
    if solved.by_sweeps:
        return f"{'After' if solved.converged else 'Not converged: after'} {sweeps}, {within}."
    if solved.error_bound > solved.tolerance:
        return f"Not converged: {within}, and rounding allows no better."
    return f"{within.capitalize()}."


def why_not_sweeps(solved: Solved) -> str:
    """Why the answer is not that of the last sweep."""
    sweeps, mdp = solved.sweeps, solved.problem.named.model
    if np.isinf(solved.answer.values).any():
        return "The sweeps can never converge, because some values are unbounded."
    size = np.abs(sweeps.last).max()
    stalled = sweeps.changes[-1] <= 1e-13 * size
    if mdp.discount == 1 and stalled and sweeps.bounds[-1] > 2 * solved.error_bound + 1e-6 * size:
        return (
            f"The sweeps have come to rest {number(sweeps.bounds[-1], 3)} away from the optimum. "
            "With discount 1 that can happen: sweep k plans for k steps, so it can wait in a free "
            "loop and then take a gain whose price falls just beyond the last step."
        )
    if stalled or len(sweeps.bounds) == MOST_SWEEPS:
        return f"{counted(len(sweeps.bounds), 'sweep')} did not reach the tolerance."
    return "The model is too large to sweep to the end by the textbook method."


def assumptions(solved: Solved) -> list[str]:
    return [
        *shared.assumptions(solved.problem.named),
        "The process has no deadline. The sweeps start from 0.",
    ]


def limitations(solved: Solved) -> list[str]:
    problem, optimum = solved.problem, solved.optimum
    adopted = optimum is not None and solved.answer.best is optimum.best
    found = shared.limitations(problem.named, optimum if adopted else None)
    if not solved.by_sweeps:
        found.append(f"{why_not_sweeps(solved)} The answer comes from a faster method.")
    elif not adopted:
        wrong = optimum is not None and (solved.answer.best & ~optimum.best).any()
        found.append(
            f"The policy is the one that these values suggest, and {'is' if wrong else 'may'} not "
            f"{'' if wrong else 'be '}optimal. Leave out sweeps to go on to the end."
        )
    if problem.sweeps and optimum is None and problem.named.model.discount == 1:
        found.append("With discount 1, a small change between sweeps proves nothing by itself.")
    if problem.sweeps is None and solved.error_bound > solved.tolerance:
        found.append(f"The tolerance, {number(solved.tolerance)}, was not reached.")
    return found
