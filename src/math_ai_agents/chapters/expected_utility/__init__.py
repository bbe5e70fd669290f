"""Chapter 2: one decision by expected utility, and how firm it is."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.expected_utility import prose
from math_ai_agents.chapters.expected_utility.figure import figure
from math_ai_agents.chapters.expected_utility.problem import SCHEMA, read
from math_ai_agents.chapters.expected_utility.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.expected_utility.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved = solve(problem)
    axes = (problem.states, problem.actions)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, problem.scale.units)


CHAPTER = Chapter(
    2, "expected-utility", "Which action is best, and how firmly?", SCHEMA, METRICS, run
)
