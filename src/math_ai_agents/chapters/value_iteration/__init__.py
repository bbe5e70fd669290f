"""Chapter 5: repeat the Bellman backup until the error is provably small."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.value_iteration import prose
from math_ai_agents.chapters.value_iteration.figure import figure
from math_ai_agents.chapters.value_iteration.problem import SCHEMA, read
from math_ai_agents.chapters.value_iteration.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.value_iteration.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved, named = solve(problem), problem.named
    axes = (named.states, named.actions)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, named.scale.units)


QUESTION = "What is each state worth, within what error?"
CHAPTER = Chapter(5, "value-iteration", QUESTION, SCHEMA, METRICS, run)
