"""What chapter 11's result means, what it rests on, and where it stops."""

import math
from itertools import pairwise

from math_ai_agents.chapters.lookahead.metrics import margin
from math_ai_agents.chapters.lookahead.problem import Problem
from math_ai_agents.chapters.lookahead.solution import Solved, Trial
from math_ai_agents.report.wording import amount, counted, listing, marked, number
from math_ai_agents.solvers.policies.exact_play import NEGLIGIBLE


def interpretation(solved: Solved) -> str:
    sentences = [_earnings(solved), _endless(solved), _habits(solved), _comparison(solved)]
    return " ".join(filter(None, sentences))


def _value(problem: Problem, trial: Trial) -> str:
    """A return. A simulated one shows its margin, and only the digits that it supports."""
    mean, half, units = problem.scale.sign * trial.mean, margin(trial), problem.scale.units
    if half is None:
        return amount(mean, units)
    if not half:
        return f"about {amount(mean, units)}"
    places = 1 - math.floor(math.log10(half))
    return f"about {number(round(mean, places))} ± {amount(round(half, places), units)}"


def _earnings(solved: Solved) -> str:
    problem, own = solved.problem, solved.own
    verb = "costs" if problem.scale.minimize else "earns"
    opening = f"Over {counted(problem.steps, 'step')}, {own.agent.name} {verb}"
    if own.sample and not own.exact:
        return (
            f"{opening} {_value(problem, own)}. That is an estimate from {own.sample.runs} "
            f"simulated runs, with 95% confidence. Single runs scatter by about "
            f"{number(own.spread, 3)}."
        )
    if not own.spread:
        return f"{opening} {_value(problem, own)} in every run."
    return (
        f"{opening} {_value(problem, own)} on average, and single runs scatter around that with a "
        f"standard deviation of {number(own.spread, 4)}."
    )


def _endless(solved: Solved) -> str:
    scale, mean = solved.problem.scale, solved.own.endless.mean
    if math.isnan(mean) or number(mean) == number(solved.own.mean):
        return ""
    if math.isinf(mean):
        way = "grows" if scale.sign * mean > 0 else "falls"
        return f"In endless play the total {way} without bound."
    return f"In endless play the average is {amount(scale.sign * mean, scale.units)}."


def _habits(solved: Solved) -> str:
    problem, own = solved.problem, solved.own
    if not problem.listens:
        return ""
    listen, uncapped = marked(problem.actions, problem.play.listening), own.endless.listens
    about = "" if own.exact else "about "
    if math.isinf(uncapped):
        wait = f"It can go on choosing {listen} for ever"
    elif not own.listens:
        wait = f"It does not begin with {listen}"
    elif math.isnan(uncapped):
        wait = (
            f"Counting up to {problem.cap}, it chooses {listen} {about}{number(own.listens, 3)} "
            "times on average before it first acts"
        )
    else:
        times = "once" if number(uncapped, 4) == "1" else f"{number(uncapped, 4)} times"
        wait = f"On average it chooses {listen} {times} before it first acts"
    if not own.record.opens:
        return f"{wait}. In the steps that count it does nothing else."
    share = number(100 * own.record.accuracy, 4 if own.exact else 3)
    return f"{wait}, and {about}{share}% of its acts suit the true state."


def _beats(one: Trial, other: Trial) -> bool:
    """Whether the difference is more than rounding or sampling could explain."""
    noise = 1e-12 * (abs(one.mean) + one.spread) + (margin(one) or 0) + (margin(other) or 0)
    return one.mean - other.mean > noise


def _comparison(solved: Solved) -> str:
    problem, table = solved.problem, solved.table
    if len(table) < 2:
        return ""
    top = max(table, key=lambda trial: trial.mean)
    best = [trial for trial in table if not _beats(top, trial)]
    exact = all(trial.exact for trial in table)
    if len(best) == len(table):
        return "The compared policies " + (
            "do equally well." if exact else "are too close to call."
        )
    names = listing(trial.agent.name for trial in best)
    verb = "does best" if len(best) == 1 else "tie for best" if exact else "are about level on top"
    verdict = f"Of the compared policies, {names} {verb}, with {_value(problem, top)}"
    other = table[0] if solved.own in best else solved.own
    if other not in best and other is not solved.own:
        verdict += f" against {_value(problem, other)} for {other.agent.name}"
    drop = next(((a, b) for a, b in pairwise(table) if _beats(a, b)), None)
    if problem.kind != "lookahead" or not drop:
        return f"{verdict}."
    return (
        f"{verdict}. Looking further is no guarantee: {drop[1].agent.name} does worse than "
        f"{drop[0].agent.name}, because it plans for an end that is not the real one."
    )


def assumptions(solved: Solved) -> list[str]:
    problem, discount = solved.problem, solved.problem.pomdp.discount
    weighed = f"each discounted by {number(discount)} for every step that it lies ahead"
    found = [
        "The agent's model is the true one, and the first state is drawn from its belief.",
        f"The return adds up the {problem.scale.noun}s of steps 0 to {problem.steps - 1}, "
        f"{weighed if discount < 1 else 'with no discount'}.",
    ]
    if problem.kind == "lookahead":
        found.append("The agent plans afresh at every step: its horizon never counts down.")
    if problem.kind in ("lookahead", "vectors"):
        found.append("Where actions tie, it takes the one that is listed first.")
    if problem.listens:
        listen = marked(problem.actions, problem.play.listening)
        found.append(
            f"Choosing {listen} counts as listening, and any other action as an opening. An "
            f"opening is correct if none has a better immediate {problem.scale.noun} in the true "
            "state."
        )
    return found


def limitations(solved: Solved) -> list[str]:
    problem, own = solved.problem, solved.own
    found = [*_of_the_policy(solved), *_of_exact_play(solved), *_of_sampling(solved)]
    if solved.dropped:
        found.append(f"The comparison leaves out {solved.dropped} that did not fit the limits.")
    if not problem.listens:
        found.append('Listens and accuracy are not counted. Name the actions in "listening".')
    if own.spread and problem.play.move_rewards is None:
        found.append(
            f"The spread takes each {problem.scale.noun} as fixed by the action and the state. "
            "If yours is an average over outcomes, give it by next state."
        )
    return [*found, "The model is taken on trust: nothing here checks it against data."]


def _of_the_policy(solved: Solved) -> list[str]:
    problem, shortfall = solved.problem, solved.own.agent.shortfall
    if shortfall:
        return [
            "The search for the optimum was cut short. In endless play this policy may miss it by "
            f"up to {amount(shortfall, problem.scale.units)}. Raise time_limit, or see chapter 12."
        ]
    if problem.kind == "optimal":
        return [
            "It is optimal for endless play. Knowing the last step could do better (chapter 10)."
        ]
    return []


def _of_exact_play(solved: Solved) -> list[str]:
    if not (exact := solved.own.exact):
        return []
    found, controller = [], exact.controller
    if controller.tied is not None and (ties := int(controller.tied.sum())):
        found.append(
            f"Actions tie at {ties} of the beliefs, so listing them in another order may change "
            "the result."
        )
    if math.isnan(exact.endless.mean):
        found.append(
            "Endless play is not valued: its total never settles, or takes too long to."
            if controller.closed
            else "Endless play is not valued: the reachable beliefs could not all be listed."
        )
    elif not controller.closed:
        found.append(
            "The reachable beliefs could not all be listed. Endless play leaves out histories "
            f"whose discounted chance is below {NEGLIGIBLE:g}."
        )
    return found


def _of_sampling(solved: Solved) -> list[str]:
    problem, own, found = solved.problem, solved.own, []
    runs = own.sample.runs if own.sample else 0
    if not own.exact:
        found.append(
            "These figures are estimates, and endless play is not valued: following every belief "
            f"would pass max_beliefs ({problem.max_beliefs}), the memory or the time allowed."
        )
    if runs < problem.runs:
        found.append(f"Time ran out after {runs} of {problem.runs} runs. Raise time_limit for all.")
    if runs:
        found.append(
            f"An outcome rarer than about 1 in {runs // 3} may be missing from the simulation, and "
            "its intervals cannot allow for what it has not seen."
        )
    return found
