"""Chapter 3: where a Markov chain goes, and how long it takes."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.markov_chains import prose
from math_ai_agents.chapters.markov_chains.figure import figure
from math_ai_agents.chapters.markov_chains.problem import SCHEMA, read
from math_ai_agents.chapters.markov_chains.solution import METRICS, Solved, metrics, solve
from math_ai_agents.chapters.markov_chains.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings[Solved]:
    solved = solve(read(fields))
    axes = (solved.problem.states, solved.target_axis, solved.closed_axis)
    return Findings(solved, metrics, worked_steps, prose, figure, axes)


QUESTION = "Where does this process go, and when?"
CHAPTER = Chapter(3, "markov-chains", QUESTION, SCHEMA, METRICS, run)
