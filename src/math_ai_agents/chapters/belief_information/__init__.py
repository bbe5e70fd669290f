"""Chapter 8: predict, update, and price one observation."""

from math_ai_agents.chapters.belief_information import prose
from math_ai_agents.chapters.belief_information.figure import figure
from math_ai_agents.chapters.belief_information.problem import SCHEMA, read
from math_ai_agents.chapters.belief_information.solution import METRICS, metrics, solve
from math_ai_agents.chapters.belief_information.steps import worked_steps
from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings:
    problem = read(fields)
    solved = solve(problem)
    return Findings(
        metrics=metrics(solved),
        steps=list(worked_steps(solved)),
        interpretation=prose.interpretation(solved),
        assumptions=prose.assumptions(solved),
        limitations=prose.limitations(solved),
        figure=figure(solved),
        axes=(problem.states, problem.actions, problem.signals),
        units=problem.scale.units,
    )


CHAPTER = Chapter(8, "belief-information", "Act now, or pay to look first?", SCHEMA, METRICS, run)
