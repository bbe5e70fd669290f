"""Chapter 6's figure: the answer, and the values and actions round by round."""

import numpy as np

from math_ai_agents.chapters.mdp_shared.figure import (
    MOST_POLICIES,
    answer_panel,
    history_panel,
    policies_panel,
)
from math_ai_agents.chapters.mdp_shared.steps import shown_states
from math_ai_agents.chapters.policy_iteration.solution import Solved
from math_ai_agents.report.panels import Panel
from math_ai_agents.solvers.mdp.reachability import chosen


def figure(solved: Solved) -> list[Panel]:
    named, rounds = solved.problem.named, solved.rounds
    states = shown_states(named)
    history = named.scale.sign * np.array([round_.values[states] for round_ in rounds])
    drawn = sorted({*range(min(len(rounds), MOST_POLICIES - 1)), len(rounds) - 1})
    title = "Values by round" if np.isfinite(history).all() else "Finite values by round"
    return [
        answer_panel(solved.answer, "Values and best actions"),
        history_panel(named, title, "round", range(1, len(rounds) + 1), history),
        policies_panel(
            named,
            "The policy in each round",
            ("round", [str(n + 1) for n in drawn]),
            [chosen(named.model, rounds[n].policy) for n in drawn],
            [solved.values(rounds[n]) for n in drawn],
        ),
    ]
