"""What chapter 1's result means, what it rests on, and where it stops."""

from math import exp

import numpy as np

from math_ai_agents.chapters.bayes_rule.solution import MOST_TRACED, Solved
from math_ai_agents.models.arrays import column
from math_ai_agents.report.wording import counted, marked, number


def interpretation(solved: Solved) -> str:
    problem, posterior = solved.problem, solved.posterior
    states, prior, readings = problem.states, problem.belief, problem.readings
    seen = (
        problem.signals.label(readings[0])
        if len(readings) == 1
        else counted(len(readings), "reading")
    )
    top = int(posterior.argmax())
    verdict = (
        f"After {seen}, the most likely state is {marked(states, solved.likeliest)}"
        f"{' (a tie)' if solved.likeliest.sum() > 1 else ''}, "
        f"with probability {number(posterior[top])}"
    )
    if (np.abs(posterior - prior) <= 1e-12 * prior).all():
        return f"{verdict}. The evidence changes nothing: it fits all possible states equally."
    whose = states.label(top) if solved.likeliest.sum() > 1 else "it"
    verdict += f" ({whose} was {number(prior[top])})."
    favoured = solved.favoured
    if solved.likeliest[favoured]:
        return verdict
    verdict += (
        f" The evidence favours {states.label(favoured)}, but that state starts at only "
        f"{number(prior[favoured])} and so rises to no more than {number(posterior[favoured])}."
    )
    if len(readings) == 1:
        likelihood = column(problem.observation, readings[0])[favoured]
        verdict += (
            f" Do not mistake this for {number(likelihood)}, the chance of {seen} in that state."
        )
    return verdict


def assumptions(solved: Solved) -> list[str]:
    found = ["Exactly one of the states is true, and it does not change between readings."]
    if len(solved.problem.readings) > 1:
        found.append("The readings are independent once the state is known.")
    return found


def limitations(solved: Solved) -> list[str]:
    problem = solved.problem
    found = ["The prior and the likelihoods are taken on trust: nothing here checks them."]
    if len(problem.readings) > 1:
        found.append("If a test tends to repeat its own mistake, this posterior is too confident.")
    if not problem.belief.all():
        ruled_out = marked(problem.states, problem.belief == 0, "and")
        found.append(f"No evidence can revive a state whose prior is 0, as it is for {ruled_out}.")
    if exp(solved.log_likelihood) < 1e-300:
        found.append(
            "observed_probability is too small for floating point, though not 0: use "
            "log_likelihood. A posterior shown as 0 or 1 may be rounded in the same way."
        )
    if len(problem.readings) > MOST_TRACED:
        found.append(f"belief_by_reading stops after {MOST_TRACED} readings; posterior uses all.")
    return found
