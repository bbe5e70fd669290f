"""Chapter 11: evaluate a policy, exactly and by simulation."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.lookahead import prose
from math_ai_agents.chapters.lookahead.figure import figure
from math_ai_agents.chapters.lookahead.metrics import METRICS, metrics
from math_ai_agents.chapters.lookahead.problem import SCHEMA, read
from math_ai_agents.chapters.lookahead.solution import Solved, solve
from math_ai_agents.chapters.lookahead.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved = solve(problem)
    axes = (problem.named.states, problem.actions, problem.named.observations)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, problem.scale.units)


CHAPTER = Chapter(11, "lookahead", "What does looking further ahead earn?", SCHEMA, METRICS, run)
