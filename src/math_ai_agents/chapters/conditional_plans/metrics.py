"""Chapter 10's numbers, with the user's sign."""

from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.conditional_plans import plans as words
from math_ai_agents.chapters.conditional_plans.solution import Census, Solved
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction

MOST_EARLIER_CELLS = 200_000

METRICS = {
    "value": Metric("The expected total at the belief, over `horizon` steps or for ever."),
    "best_actions": Metric("Every best first action at the belief."),
    "alpha_vectors": Metric(
        "What each plan earns from each state; null after a tree search.", "plans", "states"
    ),
    "error_bound": Metric(
        "How far the value may be from the optimum that was asked for, rounding apart."
    ),
    "converged": Metric("Whether the run reached the horizon, or the tolerance, that was asked."),
    "horizon": Metric("The steps that the value covers; null for ever."),
    "stopped_by": Metric('"time", "memory", "interrupt" or "precision"; null if nothing did.'),
    "solved_by": Metric('"alpha vectors" for every belief, or "belief tree" for this one alone.'),
    "objective": Metric('"maximize" if the values are rewards, or "minimize" if they are costs.'),
    "backups": Metric("The backups of alpha vectors that were finished."),
    "belief": Metric("The belief that the value is for.", "states"),
    "action_values": Metric("The value of starting with each action at the belief.", "actions"),
    "plan_count": Metric("The number of plans kept."),
    "best_plan": Metric("The index of a best plan at the belief."),
    "plan_actions": Metric("The index of each plan's first action.", "plans"),
    "conditional_plans": Metric("Each plan in words.", "plans"),
    "plan_successors": Metric(
        "The index of the plan to follow after each observation: one of the horizon before, or "
        "without a horizon one of these. Null where the observation cannot occur or all is over.",
        "plans",
        "observations",
    ),
    "interval_state": Metric("With two live states, the one whose probability the intervals give."),
    "belief_intervals": Metric(
        "With two live states, [from, to] where each plan is best.", "plans"
    ),
    "action_regions": Metric("With two live states, each `action` is best `from` here `to` there."),
    "earlier_plans": Metric(
        "For each shorter `horizon` from 1, its plans' `actions` and `successors`, by index."
    ),
    "all_plans": Metric(
        "For a short horizon, every `plan` with its `number`, `vector`, `interval` and, if it is "
        "dominated, the `reason`."
    ),
}


def metrics(solved: Solved) -> dict[str, Any]:
    problem, known = solved.problem, not solved.unknown
    found = dict.fromkeys(METRICS) | {
        "value": solved.value if known else None,
        "best_actions": problem.named.actions.chosen(solved.best) if known else None,
        "error_bound": solved.error_bound,
        "converged": not solved.stopped,
        "horizon": solved.horizon,
        "stopped_by": solved.stopped,
        "solved_by": "belief tree" if solved.tree_depth else "alpha vectors",
        "objective": "minimize" if problem.named.scale.minimize else "maximize",
        "backups": solved.run.backups,
        "belief": problem.belief,
        "action_values": solved.action_values if known else None,
        "all_plans": solved.census and _all_plans(solved, solved.census),
    }
    return found | (_plans(solved, solved.plans) if solved.plans else {})


def keeps_earlier_plans(solved: Solved) -> bool:
    return sum(plans.successors.size + 10 for plans in solved.run.history) <= MOST_EARLIER_CELLS


def _plans(solved: Solved, plans: ValueFunction) -> dict[str, Any]:
    problem, named = solved.problem, solved.problem.named
    regions = [
        {"action": named.actions.item(action), "from": start, "to": end}
        for action, start, end in words.action_regions(problem, plans)
    ]
    earlier = solved.run.history[1:-1] if solved.horizon and keeps_earlier_plans(solved) else []
    return {
        "alpha_vectors": named.scale.sign * plans.vectors,
        "plan_count": len(plans),
        "best_plan": solved.start_plan,
        "plan_actions": plans.actions,
        "conditional_plans": words.wording(solved, solved.horizon),
        "plan_successors": _successors(plans),
        "interval_state": named.states.item(problem.live[1]) if regions else None,
        "belief_intervals": words.intervals(problem, plans.vectors),
        "action_regions": regions or None,
        "earlier_plans": [
            {"horizon": horizon, "actions": each.actions, "successors": _successors(each)}
            for horizon, each in enumerate(earlier, 1)
        ]
        or None,
    }


def _successors(plans: ValueFunction) -> list[list[int | None]]:
    cells = plans.successors.astype(object)
    cells[plans.successors == NO_PLAN] = None
    return list(cells.tolist())


def _all_plans(solved: Solved, census: Census) -> list[dict[str, Any]]:
    problem, vectors = solved.problem, census.history[-1].vectors
    spans = words.census_intervals(problem, vectors, census.overall)
    return [
        {
            "number": n,
            "plan": text,
            "vector": np.asarray(problem.named.scale.sign * vectors[n]),
            "interval": spans[n],
            "reason": words.reason(census.overall[n]),
        }
        for n, text in enumerate(words.in_full(problem, census.history))
    ]
