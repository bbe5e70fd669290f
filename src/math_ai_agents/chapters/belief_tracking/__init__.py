"""Chapter 9: filter, smooth and explain a history of actions and observations."""

from math_ai_agents.chapters.belief_tracking import prose
from math_ai_agents.chapters.belief_tracking.figure import figure
from math_ai_agents.chapters.belief_tracking.problem import SCHEMA, read
from math_ai_agents.chapters.belief_tracking.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.belief_tracking.steps import worked_steps
from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved = solve(problem)
    axes = (problem.states, problem.actions, problem.signals, solved.times)
    return Findings(solved, metrics, worked_steps, prose, figure, axes)


CHAPTER = Chapter(9, "belief-tracking", "Where am I after this history?", SCHEMA, METRICS, run)
