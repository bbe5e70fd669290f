"""Chapter 12: a good plan for a large model, with a proof of how good it is."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.large_models import prose
from math_ai_agents.chapters.large_models.figure import figure
from math_ai_agents.chapters.large_models.problem import SCHEMA, read
from math_ai_agents.chapters.large_models.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.large_models.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved, named = solve(problem), problem.named
    axes = (named.states, named.actions, named.observations)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, named.scale.units)


CHAPTER = Chapter(
    12, "large-models", "How good a plan can I prove in the time I have?", SCHEMA, METRICS, run
)
