"""Chapter 7: who wins a turn-taking game, and how."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.turn_games import prose
from math_ai_agents.chapters.turn_games.figure import figure
from math_ai_agents.chapters.turn_games.problem import SCHEMA, read
from math_ai_agents.chapters.turn_games.solution import METRICS, metrics, solve
from math_ai_agents.chapters.turn_games.steps import worked_steps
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
        axes=(problem.states, problem.players),
        units=problem.units,
    )


CHAPTER = Chapter(7, "turn-games", "Who wins when both sides play well?", SCHEMA, METRICS, run)
