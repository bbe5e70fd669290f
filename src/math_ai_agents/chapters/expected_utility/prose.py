"""What chapter 2's result means, what it rests on, and where it stops."""

from math_ai_agents.chapters.expected_utility.solution import MOST_COMPARED, MOST_VARIED, Solved
from math_ai_agents.report.wording import amount, listing, marked, number


def interpretation(solved: Solved) -> str:
    problem, units = solved.problem, solved.problem.scale.units
    measure = f"an expected {problem.scale.noun}" if problem.neutral else "a certainty equivalent"
    lead = {None: "", 0.0: ": they tie"}.get(solved.lead)
    if lead is None:
        lead = f", which beats the next best by {amount(solved.lead or 0, units)}"
    sentences = [
        f"Choose {marked(problem.actions, solved.by_utility.best)}, with {measure} of "
        f"{amount(solved.value, units)}{lead}."
    ]
    if not (solved.by_value.best & solved.by_utility.best).any():
        neutral = marked(problem.actions, solved.by_value.best)
        sentences.append(f"The attitude to risk decides it: on average {neutral} does better.")
    sentences.append(_firmness(solved))
    if solved.dominated:
        names = listing(problem.actions.label(action) for action, _, _ in solved.dominated)
        sentences.append(f"Dominated, so safe to drop: {names}.")
    worth = f"at most {amount(solved.perfect, units)}" if solved.perfect else "nothing"
    sentences.append(f"Any information about the state is worth {worth}.")
    return " ".join(filter(None, sentences))


def _firmness(solved: Solved) -> str:
    """The smallest change in one state's probability that changes the choice."""
    problem = solved.problem
    if not solved.stretches or not solved.lead:
        return ""
    turns = [
        (abs(stretch.end - problem.belief[state]), state, stretch.end)
        for state, found in solved.stretches.items()
        for stretch in found[:-1]
    ]
    if not turns:
        return "The choice holds at any belief." if problem.states.size == 2 else ""
    _, state, turn = min(turns)
    now = problem.belief[state]
    return (
        f"The choice changes if P({problem.states.label(state)}), now {number(now)}, "
        f"{'falls below' if turn < now else 'rises above'} {number(turn)}."
    )


def assumptions(solved: Solved) -> list[str]:
    problem = solved.problem
    attitude = (
        f"You are neutral to risk: only the expected {problem.scale.noun} counts."
        if problem.neutral
        else f"Your attitude to risk is the {type(problem.utility).__name__.lower()} utility given."
    )
    return ["One decision is made, and it does not change the chances of the states.", attitude]


def limitations(solved: Solved) -> list[str]:
    problem = solved.problem
    found = [
        f"The belief and the {problem.scale.noun}s are taken on trust: nothing here checks them."
    ]
    if solved.dominated is None:
        found.append(f"Dominance and break-even points are left out above {MOST_COMPARED} actions.")
    elif problem.states.size > 2:
        which = f", for the {MOST_VARIED} likeliest" if problem.states.size > MOST_VARIED else ""
        found.append(
            f"Break-even points move one state's probability at a time{which}. Moving several at "
            "once can change the choice sooner."
        )
        if (problem.belief > 0).sum() == 1:
            found.append("Where the certain state is varied, the others share the rest equally.")
    return found
