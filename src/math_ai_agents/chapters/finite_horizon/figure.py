"""Chapter 4's figure: the answer, and how values and actions change with the steps left."""

from math_ai_agents.chapters.finite_horizon.solution import Solved
from math_ai_agents.chapters.mdp_shared.figure import (
    MOST_POLICIES,
    answer_panel,
    history_panel,
    policies_panel,
)
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.wording import counted


def figure(solved: Solved) -> list[Panel]:
    named, horizon = solved.problem.named, solved.problem.horizon
    phases = solved.phases[-MOST_POLICIES:]
    return [
        answer_panel(solved.answer, f"With {counted(horizon, 'step')} left"),
        history_panel(named, "Values", "steps left", range(horizon + 1), solved.history),
        policies_panel(
            named,
            "The best action, by steps left",
            ("steps left", [phase.label for phase in phases]),
            [phase.best for phase in phases],
            [phase.values for phase in phases],
        ),
    ]
