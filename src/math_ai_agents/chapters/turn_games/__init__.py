"""Chapter 7: who wins a turn-taking game, and how."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.turn_games import prose
from math_ai_agents.chapters.turn_games.figure import figure
from math_ai_agents.chapters.turn_games.problem import SCHEMA, read
from math_ai_agents.chapters.turn_games.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.turn_games.steps import worked_steps
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    problem = read(fields)
    solved = solve(problem)
    moves = Axis("actions", list(dict.fromkeys(problem.game.actions)))
    axes = (problem.states, problem.players, moves)
    return Findings(solved, metrics, worked_steps, prose, figure, axes, problem.units)


CHAPTER = Chapter(7, "turn-games", "Who wins when both sides play well?", SCHEMA, METRICS, run)
