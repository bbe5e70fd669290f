"""Chapter 11: evaluate a policy, exactly and by simulation."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.lookahead import prose
from math_ai_agents.chapters.lookahead.figure import figure
from math_ai_agents.chapters.lookahead.metrics import METRICS, metrics
from math_ai_agents.chapters.lookahead.problem import SCHEMA, read
from math_ai_agents.chapters.lookahead.solution import solve
from math_ai_agents.chapters.lookahead.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings:
    problem = read(fields)
    solved = solve(problem)
    return Findings(
        metrics=metrics(solved),
        steps=worked_steps(solved),
        interpretation=prose.interpretation(solved),
        assumptions=prose.assumptions(solved),
        limitations=prose.limitations(solved),
        figure=figure(solved),
        axes=(problem.named.states, problem.actions, problem.named.observations),
        units=problem.scale.units,
    )


CHAPTER = Chapter(11, "lookahead", "What does looking further ahead earn?", SCHEMA, METRICS, run)
