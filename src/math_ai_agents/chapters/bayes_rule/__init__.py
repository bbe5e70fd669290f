"""Chapter 1: Bayes' rule over one or several readings."""

from math_ai_agents.chapters.bayes_rule import prose
from math_ai_agents.chapters.bayes_rule.figure import figure
from math_ai_agents.chapters.bayes_rule.problem import SCHEMA, read
from math_ai_agents.chapters.bayes_rule.solution import METRICS, metrics, solve
from math_ai_agents.chapters.bayes_rule.steps import worked_steps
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
        axes=(problem.states, problem.signals),
    )


CHAPTER = Chapter(
    1, "bayes-rule", "What should I believe after this evidence?", SCHEMA, METRICS, run
)
