"""Chapter 4: work back from the deadline, one step at a time."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.finite_horizon import prose
from math_ai_agents.chapters.finite_horizon.figure import figure
from math_ai_agents.chapters.finite_horizon.problem import SCHEMA, read
from math_ai_agents.chapters.finite_horizon.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.finite_horizon.steps import worked_steps
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved, named = solve(problem), problem.named
    stages = Axis("stages", [f"{n} left" for n in range(solved.listed + 1)])
    axes = (named.states, named.actions, stages)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, named.scale.units)


CHAPTER = Chapter(4, "finite-horizon", "What is best with n steps left?", SCHEMA, METRICS, run)
