"""Chapter 10: the best conditional plan for every belief."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.conditional_plans import prose
from math_ai_agents.chapters.conditional_plans.figure import figure
from math_ai_agents.chapters.conditional_plans.metrics import METRICS, metrics
from math_ai_agents.chapters.conditional_plans.problem import SCHEMA, read
from math_ai_agents.chapters.conditional_plans.solution import Solved, solve
from math_ai_agents.chapters.conditional_plans.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved, named = solve(problem), problem.named
    axes = (named.states, named.actions, named.observations)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, named.scale.units)


CHAPTER = Chapter(
    10, "conditional-plans", "What is the best plan for every belief?", SCHEMA, METRICS, run
)
