"""Chapter 1: Bayes' rule over one or several readings."""

from math_ai_agents.chapters.bayes_rule import prose
from math_ai_agents.chapters.bayes_rule.figure import figure
from math_ai_agents.chapters.bayes_rule.problem import SCHEMA, read
from math_ai_agents.chapters.bayes_rule.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.bayes_rule.steps import worked_steps
from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved = solve(problem)
    axes = (problem.states, problem.signals)
    return Findings(solved, metrics, worked_steps, prose, figure, axes)


CHAPTER = Chapter(
    1, "bayes-rule", "What should I believe after this evidence?", SCHEMA, METRICS, run
)
