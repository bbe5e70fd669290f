"""Sentences about an MDP's answer."""

import numpy as np

from math_ai_agents.chapters.mdp_shared.answer import Answer
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Bools
from math_ai_agents.models.mdp import MDP
from math_ai_agents.report.wording import MOST_TERMS, amount, counted, listing, marked, number
from math_ai_agents.solvers.mdp.optimum import MOST_EXACT_TRANSITIONS
from math_ai_agents.solvers.mdp.undiscounted import Optimum


def actions_in(named: Named[MDP], marks: Bools, state: int) -> str:
    """The marked actions of one state: `left or up`."""
    choices = named.model.choices(state)
    actions = named.model.action[choices][marks[choices]]
    return listing(named.actions.labels(actions[:MOST_TERMS]), "or", len(actions))


def place(named: Named[MDP], state: int) -> str:
    """A state's name in a sentence, where a bare "2" would read as a quantity."""
    label = named.states.label(state)
    return f"state {label}" if label.isdecimal() else label


def places(named: Named[MDP], marks: Bools) -> str:
    states = np.flatnonzero(marks)
    if len(states) == 1:
        return place(named, int(states[0]))
    text = marked(named.states, marks, "and")
    return f"states {text}" if named.states.label(states[0]).isdecimal() else text


def plan(answer: Answer) -> str:
    """`b in state 1; a in state 2`, or only the start if there are many states."""
    named, mdp = answer.named, answer.named.model
    states = mdp.active[np.isfinite(answer.values[mdp.active])]
    if named.start is not None and not np.isfinite(answer.start_value):
        return ""
    if len(states) > MOST_TERMS:
        start = answer.start_state
        states = states[states == start] if start in states else states[:3]
    rules = (f"{actions_in(named, answer.best, s)} in {place(named, s)}" for s in states)
    more = ", and so on (see the policy)" if len(mdp.active) > MOST_TERMS else ""
    return "; ".join(rules) + more if len(states) else ""


def worth(answer: Answer, hedge: str = "") -> str:
    """The value at the start, or the range of the values if no start was given."""
    named, scale = answer.named, answer.named.scale
    total = f"the expected {'total' if named.model.discount == 1 else 'discounted'} {scale.noun}"
    if named.start is not None:
        state = answer.start_state
        where = "the starting belief" if state is None else place(named, state)
        return f"From {where}, {total} is {hedge}{amount(answer.start_value, scale.units)}."
    active = named.model.active
    low, high = active[answer.values[active].argmin()], active[answer.values[active].argmax()]
    top = f"{hedge}{amount(answer.values[high], scale.units)}"
    if answer.values[low] == answer.values[high]:
        return f"From {place(named, low) if len(active) == 1 else 'every state'}, {total} is {top}."
    return (
        f"{total.capitalize()} runs from {hedge}{number(answer.values[low])} in "
        f"{place(named, low)} to {top} in {place(named, high)}."
    )


def unbounded(named: Named[MDP], optimum: Optimum) -> str:
    """Which values are infinite, and why."""
    better, worse = ("below", "above") if named.scale.minimize else ("above", "below")
    sentences = []
    if (gaining := optimum.values == np.inf).any():
        sentences.append(
            f"The value is unbounded {better} in {places(named, gaining)}: from there the agent "
            "can reach a loop that gains on average, and stay in it for ever."
        )
    if (losing := optimum.values == -np.inf).any():
        sentences.append(
            f"The value is unbounded {worse} in {places(named, losing)}: whatever it does there, "
            "the agent risks a loop that loses for ever."
        )
    if sentences:
        sentences.append("For a finite answer, use a discount below 1 or a horizon (chapter 4).")
    return " ".join(sentences)


def assumptions(named: Named[MDP]) -> list[str]:
    discount, noun = named.model.discount, named.scale.noun
    return [
        "The agent sees the state, and what happens next depends only on that and its action.",
        f"A {noun} counts in full however late it comes."
        if discount == 1
        else f"A {noun} that comes one step later counts {number(discount)} times as much.",
        f"Only the expected {noun} counts, not its spread.",
    ]


def limitations(named: Named[MDP], optimum: Optimum | None = None) -> list[str]:
    mdp = named.model
    found = [
        f"The probabilities and {named.scale.noun}s are taken on trust: nothing here checks them "
        "against data. If the state is hidden, see chapters 9 to 12."
    ]
    if optimum is None:
        return found
    if (optimum.values == np.inf).any():
        found.append(
            "Infinite totals cannot be ranked. Where the gain is endless, the policy is one way "
            "to get it, and another may gain more each step."
        )
    if len(circling := np.flatnonzero(optimum.circling)):
        state = mdp.state[circling[0]]
        others = f" and {counted(len(circling) - 1, 'other choice')}" if len(circling) > 1 else ""
        found.append(
            f"The policy leaves out {named.actions.label(mdp.action[circling[0]])} in "
            f"{place(named, state)}{others}. Such a choice has the best Q-value and loses nothing "
            "if made once, but a policy of them can circle for ever and never collect that value."
        )
    if mdp.discount < 1 and mdp.transition.nnz > MOST_EXACT_TRANSITIONS:
        found.append(
            "In a model this large, the policy lists every action that the error bound cannot "
            "tell from the best."
        )
    return found
