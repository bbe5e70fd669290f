"""Chapter 2: one decision by expected utility, and how firm it is."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.expected_utility import prose
from math_ai_agents.chapters.expected_utility.figure import figure
from math_ai_agents.chapters.expected_utility.problem import SCHEMA, read
from math_ai_agents.chapters.expected_utility.solution import METRICS, metrics, solve
from math_ai_agents.chapters.expected_utility.steps import worked_steps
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
        axes=(problem.states, problem.actions),
        units=problem.scale.units,
    )


CHAPTER = Chapter(
    2, "expected-utility", "Which action is best, and how firmly?", SCHEMA, METRICS, run
)
