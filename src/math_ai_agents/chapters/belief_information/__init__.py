"""Chapter 8: predict, update, and price one observation."""

from math_ai_agents.chapters.belief_information import prose
from math_ai_agents.chapters.belief_information.figure import figure
from math_ai_agents.chapters.belief_information.problem import SCHEMA, read
from math_ai_agents.chapters.belief_information.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.belief_information.steps import worked_steps
from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved = solve(problem)
    axes = (problem.states, problem.actions, problem.signals)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, problem.scale.units)


CHAPTER = Chapter(8, "belief-information", "Act now, or pay to look first?", SCHEMA, METRICS, run)
