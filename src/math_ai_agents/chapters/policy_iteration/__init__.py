"""Chapter 6: evaluate a policy, improve it, and repeat."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.policy_iteration import prose
from math_ai_agents.chapters.policy_iteration.figure import figure
from math_ai_agents.chapters.policy_iteration.problem import SCHEMA, read
from math_ai_agents.chapters.policy_iteration.solution import (
    METRICS,
    Solved,
    metrics,
    own_axes,
    solve,
)
from math_ai_agents.chapters.policy_iteration.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved, named = solve(problem), problem.named
    axes = (named.states, named.actions, *own_axes(solved))
    return Findings(solved, metrics, worked_steps, prose, figure, axes, named.scale.units)


QUESTION = "How good is this policy, and what improves it?"
CHAPTER = Chapter(6, "policy-iteration", QUESTION, SCHEMA, METRICS, run)
