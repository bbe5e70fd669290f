"""Plans in words, and where on the belief line each one is best."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from math_ai_agents.chapters.conditional_plans.problem import Problem
from math_ai_agents.chapters.conditional_plans.solution import Census, Solved
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.wording import MOST_TERMS, joined, listing, number
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction, envelope_corners
from math_ai_agents.solvers.exact.plan_census import Verdict
from math_ai_agents.solvers.exact.pruning import prune

Interval = tuple[float, float]


def describe(problem: Problem, plans: ValueFunction, plan: int, later: Sequence[str]) -> str:
    """`listen, then [hear-left: open-right | hear-right: listen]`, given words for what follows."""
    named, action = problem.named, problem.named.actions.label(plans.actions[plan])
    successors = plans.successors[plan]
    seen = np.flatnonzero(successors != NO_PLAN)
    if not len(seen) or not later:
        return action
    if (successors[seen] == successors[seen[0]]).all():
        return f"{action}, then {later[successors[seen[0]]]}"
    branches = [f"{named.observations.label(o)}: {later[successors[o]]}" for o in seen[:MOST_TERMS]]
    return f"{action}, then [{joined(branches, ' | ', len(seen))}]"


def in_full(problem: Problem, history: Sequence[ValueFunction]) -> list[str]:
    """The plans of the last horizon, written out to their last step."""
    words: list[str] = []
    for plans in history[1:]:
        words = [describe(problem, plans, plan, words) for plan in range(len(plans))]
    return words


def wording(solved: Solved, horizon: int | None, most: int | None = None) -> list[str]:
    """The first plans of a horizon, or of the policy graph. Long ones refer to others by number."""
    history = solved.run.history
    plans, earlier = history[horizon or -1], history[horizon - 1 if horizon else -1]
    if horizon and horizon <= 2:
        later = in_full(solved.problem, history[:horizon])
    else:
        length = f"{horizon - 1}-step " if horizon else ""  # each horizon numbers its plans afresh
        later = [f"{length}plan {n}" for n in range(len(earlier))]
    return [describe(solved.problem, plans, plan, later) for plan in range(len(plans))[:most]]


def x_label(problem: Problem) -> str:
    """With two live states, a belief is the probability of the second."""
    return f"P({problem.named.states.label(problem.live[1])})"


def intervals(problem: Problem, vectors: Floats) -> list[Interval | None] | None:
    """With two live states, the beliefs at which each plan is best; None for one that never is."""
    if len(problem.live) != 2:
        return None
    lines = vectors[:, problem.live]
    kept = prune(lines, precision=1e-14).kept
    edges = envelope_corners(lines[kept])[:, 1].tolist()
    found = {plan: (edges[n], edges[n + 1]) for n, plan in enumerate(kept.tolist())}
    return [found.get(plan) for plan in range(len(lines))]


def action_regions(problem: Problem, plans: ValueFunction) -> list[tuple[int, float, float]]:
    """The intervals joined by first action, from left to right; none unless two states are live."""
    spans = zip(intervals(problem, plans.vectors) or (), plans.actions.tolist(), strict=False)
    pieces = sorted((*span, action) for span, action in spans if span)
    runs = (list(run) for _, run in groupby(pieces, key=lambda piece: piece[2]))
    return [(run[0][2], run[0][0], run[-1][1]) for run in runs]


def span_text(span: Interval | None) -> str:
    return f"{number(span[0], 4)} to {number(span[1], 4)}" if span else "never"


def census_intervals(
    problem: Problem, vectors: Floats, verdicts: Sequence[Verdict]
) -> list[Interval | None]:
    """Each plan's interval among those judged best; all None unless two states are live."""
    best = [plan for plan, verdict in enumerate(verdicts) if verdict.kind == "best"]
    found = dict(zip(best, intervals(problem, vectors[best]) or (), strict=False))
    return [found.get(plan) for plan in range(len(vectors))]


def intervals_within_action(problem: Problem, census: Census) -> list[Interval | None]:
    plans = census.history[-1]
    found = []
    for action in range(problem.pomdp.n_actions):
        group = np.flatnonzero(plans.actions == action)
        verdicts = [census.within_action[plan] for plan in group]
        found += census_intervals(problem, plans.vectors[group], verdicts)
    return found


def reason(verdict: Verdict) -> str | None:
    """Why a plan is not needed. Others are called by their numbers in the list of every plan."""
    others = listing((f"#{plan}" for plan in verdict.others), "or")
    return {
        "same": f"equal to {others} in every state",
        "beaten": f"beaten in every state by {others}",
        "matched": f"in no state better than {others}",
        "mixture": f"at every belief, {others} is at least as good",
    }.get(verdict.kind)
