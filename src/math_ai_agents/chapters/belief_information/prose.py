"""What chapter 8's result means, what it rests on, and where it stops."""

import numpy as np

from math_ai_agents.chapters.belief_information.solution import Solved
from math_ai_agents.report.wording import MOST_TERMS, amount, marked, number, vector

_CLOSE_CALL = 0.05  # the net value, as a share of the gross


def interpretation(solved: Solved) -> str:
    sentences = [_verdict(solved), _why_worthless(solved), _plan(solved), _seen(solved)]
    return " ".join(filter(None, sentences))


def _verdict(solved: Solved) -> str:
    problem, appraisal, units = solved.problem, solved.appraisal, solved.problem.scale.units
    if problem.observed is None:
        advice = ("Observe first", "Do not observe", "Observing and acting now tie")
    else:
        advice = ("Observing was worth it", "Observing was not worth it", "Observing broke even")
    verdict = advice[0 if appraisal.net > 0 else 1 if appraisal.net else 2]
    gain = amount(appraisal.gross, units) if appraisal.gross else "nothing"
    verb = "saves" if problem.scale.minimize else "gains"
    return (
        f"{verdict}: on average the signal {verb} {gain}, "
        f"and it costs {amount(problem.cost, units) if problem.cost else 'nothing'}. "
        f"The expected {problem.scale.noun} is {amount(solved.after_cost, units)} "
        f"with it, against {amount(solved.act_now, units)} without it "
        f"({marked(problem.actions, appraisal.now.best)})."
    )


def _why_worthless(solved: Solved) -> str:
    appraisal = solved.appraisal
    if appraisal.gross:
        return ""
    if (solved.prediction > 0).sum() == 1:
        return "The signal says nothing new, because the state is already certain."
    if solved.uninformative:
        return "The signal says nothing: it is equally likely in every state, so the belief stays."
    always = marked(solved.problem.actions, np.asarray(appraisal.after.best.all(axis=0)))
    return f"The signal moves the belief but never changes the decision: {always} stays best."


def _plan(solved: Solved) -> str:
    problem, appraisal = solved.problem, solved.appraisal
    if appraisal.net <= 0:
        price = amount(appraisal.gross, problem.scale.units)
        return f"It would pay at any cost below {price}." if appraisal.gross else ""
    if problem.observed is not None or len(solved.possible) > MOST_TERMS:
        return ""
    rules = (
        f"after {problem.signals.label(o)}, {marked(problem.actions, appraisal.after.best[o])}"
        for o in solved.possible
    )
    return f"Then choose: {'; '.join(rules)}."


def _seen(solved: Solved) -> str:
    problem, seen = solved.problem, solved.problem.observed
    if seen is None:
        return ""
    best = solved.appraisal.after.best[seen]
    return (
        f"After seeing {problem.signals.label(seen)}, the belief is "
        f"({vector(problem.states, solved.posterior(seen))}), and the best choice is "
        f"{marked(problem.actions, best)}{' (a tie)' if best.sum() > 1 else ''}."
    )


def assumptions(solved: Solved) -> list[str]:
    problem = solved.problem
    return [
        "The transition comes before the signal"
        + (", and here the state stays put." if problem.transition is None else "."),
        "One decision follows, with the same actions on offer whether or not you observe.",
        "Nothing changes while you wait for the signal; any delay is part of its cost.",
        f"Only the expected {problem.scale.noun} counts, not its spread.",
        *([] if problem.cost else ["Observing is free. Set observation_cost if it is not."]),
    ]


def limitations(solved: Solved) -> list[str]:
    appraisal = solved.appraisal
    found = [
        "The likelihoods and the belief are taken on trust: nothing here checks them against data.",
        "This prices one observation. A second look can pay where one does not (chapter 10).",
    ]
    if solved.problem.observed is not None:
        found.append(
            "The value of information is an average over all signals, as it stood before looking. "
            "Once the signal is seen, its cost is spent and has no bearing on the choice."
        )
    if appraisal.gross and abs(appraisal.net) <= _CLOSE_CALL * appraisal.gross:
        found.append(
            f"This is a close call: the verdict turns at a cost of {number(appraisal.gross)}, so a "
            "small error in the inputs could reverse it."
        )
    if solved.posteriors_are_keyed:
        found.append("signal_posteriors lists only the nonzero probabilities, keyed by state.")
    return found
