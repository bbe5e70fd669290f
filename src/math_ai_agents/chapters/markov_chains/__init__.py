"""Chapter 3: where a Markov chain goes, and how long it takes."""

from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.chapters.markov_chains import prose
from math_ai_agents.chapters.markov_chains.figure import figure
from math_ai_agents.chapters.markov_chains.problem import SCHEMA, read
from math_ai_agents.chapters.markov_chains.solution import METRICS, metrics, solve
from math_ai_agents.chapters.markov_chains.steps import worked_steps
from math_ai_agents.inputs.fields import Fields


def run(fields: Fields) -> Findings:
    solved = solve(read(fields))
    return Findings(
        metrics=metrics(solved),
        steps=list(worked_steps(solved)),
        interpretation=prose.interpretation(solved),
        assumptions=prose.assumptions(solved),
        limitations=prose.limitations(solved),
        figure=figure(solved),
        axes=(solved.problem.states, solved.target_axis, solved.closed_axis),
    )


QUESTION = "Where does this process go, and when?"
CHAPTER = Chapter(3, "markov-chains", QUESTION, SCHEMA, METRICS, run)
