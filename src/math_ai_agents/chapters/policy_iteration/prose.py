"""What chapter 6's result means, what it rests on, and where it stops."""

from dataclasses import replace

import numpy as np

from math_ai_agents.chapters.mdp_shared import prose as shared
from math_ai_agents.chapters.mdp_shared.prose import place, places
from math_ai_agents.chapters.policy_iteration.solution import Solved
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.report.wording import MOST_TERMS, amount, bound_text, counted, joined, number


def policy_text(named: Named[MDP], policy: Ints) -> str:
    """`(b, a)`: the actions of the states that are not terminal, in order."""
    mdp = named.model
    actions = named.actions.labels(mdp.action[policy[mdp.active[:MOST_TERMS]]])
    return f"({joined(actions, ', ', len(mdp.active))})"


def interpretation(solved: Solved) -> str:
    answer, plan = solved.answer, shared.plan(solved.answer)
    sentences = [
        _never_ends(solved),
        _progress(solved),
        shared.unbounded(answer.named, solved.optimum),
        f"Choose {plan}." if plan else "",
        shared.worth(answer, "" if solved.finished else "about "),
        _gain(solved),
    ]
    if not solved.converged and np.isfinite(answer.values).all():
        bound = bound_text(solved.optimum.error_bound)
        sentences.append(f"Not converged: rounding leaves an error of up to {bound}.")
    return " ".join(filter(None, sentences))


def _never_ends(solved: Solved) -> str:
    named, first = solved.problem.named, solved.rounds[0]
    if not solved.trapped.any():
        return ""
    text = (
        f"The initial policy, {policy_text(named, first.policy)}, never ends: it is trapped in "
        f"{places(named, solved.trapped)}"
    )
    if first.move != "repair" or (first.values[solved.trapped] == np.inf).all():
        return f"{text}."
    return f"{text}. The first round repairs it, to {policy_text(named, first.improved)}."


def _progress(solved: Solved) -> str:
    named, rounds = solved.problem.named, solved.rounds
    if not solved.finished:
        return f"A faster method took over after {counted(len(rounds), 'round')}."
    if (solved.optimum.values == np.inf).any():  # a faster endless gain would be an improvement
        return f"The rounds stop at {policy_text(named, rounds[-1].policy)}."
    if len(rounds) == 1:
        return f"Nothing improves on the initial policy, {policy_text(named, rounds[0].policy)}."
    return (
        f"Policy iteration reaches {policy_text(named, rounds[-1].policy)} in round {len(rounds)}, "
        "and nothing improves on that."
    )


def _gain(solved: Solved) -> str:
    named, answer, first = solved.problem.named, solved.answer, solved.rounds[0]
    initial = solved.values(first)
    if first.stable or not np.isfinite(initial).all() or not np.isfinite(answer.values).all():
        return ""
    if named.start is not None:
        before = replace(answer, values=initial).start_value
        return f"Under the initial policy it is {amount(before, named.scale.units)}."
    state = int(np.abs(answer.values - initial).argmax())
    return (
        f"The initial policy is furthest behind in {place(named, state)}, with "
        f"{number(initial[state])} against {number(answer.values[state])}."
    )


def assumptions(solved: Solved) -> list[str]:
    return [
        *shared.assumptions(solved.problem.named),
        "The process has no deadline.",
        "A round keeps an action that ties with the best, so that the rounds come to an end.",
    ]


def limitations(solved: Solved) -> list[str]:
    found = shared.limitations(solved.problem.named, solved.optimum)
    if not solved.finished:
        found.append(
            f"The rounds were stopped after {len(solved.rounds)}, as too slow for this model. The "
            "values and the policy come from a faster method, and are within "
            f"{bound_text(solved.optimum.error_bound)} of the optimum."
        )
    return found
