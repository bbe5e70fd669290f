"""Chapter 6's worked solution."""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.mdp_shared.prose import places
from math_ai_agents.chapters.mdp_shared.steps import (
    MOST_LINES,
    discounted_sum,
    inputs_step,
    policy_step,
    q_line,
    q_table,
)
from math_ai_agents.chapters.policy_iteration.prose import policy_text
from math_ai_agents.chapters.policy_iteration.solution import Solved
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.mdp import MDP
from math_ai_agents.report.steps import (
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    formula,
    step,
    table,
    working,
)
from math_ai_agents.report.wording import MOST_TERMS, joined, number
from math_ai_agents.solvers.mdp.loops import trapped_states
from math_ai_agents.solvers.mdp.policy_iteration import Round
from math_ai_agents.solvers.mdp.reachability import chosen

MOST_WORKED = 6  # rounds


def worked_steps(solved: Solved) -> Iterator[Step]:
    named, rounds = solved.problem.named, solved.rounds
    yield inputs_step(named, f"The initial policy is {policy_text(named, rounds[0].policy)}.")
    worked = sorted({*range(min(len(rounds), MOST_WORKED - 1)), len(rounds) - 1})
    first_improved = next((n for n in worked if rounds[n].move != "repair"), None)
    for n in worked:
        skipped = cut_short(round=len(rounds) - len(worked)) if n == worked[-1] else ""
        yield step(f"Round {n + 1}: evaluate", skipped, *_evaluate(solved, rounds[n], first=n == 0))
        if rounds[n].move == "repair":
            yield step(f"Round {n + 1}: repair", *_repair(named, rounds[n]))
        else:
            blocks = _improve(solved, rounds[n], first=n == first_improved)
            yield step(f"Round {n + 1}: improve", *blocks)
    if not solved.finished:
        yield policy_step(solved.answer, "A faster method finishes the work. Its values give:")


def _evaluate(solved: Solved, round_: Round, *, first: bool) -> Iterator[Block | str]:
    named, mdp = solved.problem.named, solved.problem.named.model
    yield f"Each state gives one equation for the policy {policy_text(named, round_.policy)}."
    if first:
        yield formula(
            r"V(s) = R(s, \pi(s)) + \gamma \sum_{s'} P(s' \mid s, \pi(s))\, V(s')",
            f"V(state) = {named.scale.noun} + discount × sum of P(next) × V(next)",
        )
    yield working((_equation(named, round_.policy[s]) for s in mdp.active), len(mdp.active))
    if mdp.discount == 1 and (trapped := trapped_states(mdp, round_.policy)).any():
        yield (
            f"This policy never ends from {places(named, trapped)}: it leaves no way to a terminal "
            "state, so the agent is trapped. The equations then have no single solution, and the "
            "values follow from what the trap pays."
        )
        yield _what_traps_pay(solved, round_)
    values = solved.values(round_)
    rows = (
        [named.states.label(s), named.actions.label(mdp.action[round_.policy[s]]), values[s]]
        for s in mdp.active[:MOST_ROWS]
    )
    note = cut_short(row=len(mdp.active) - MOST_ROWS)
    yield table("The values of this policy", ["state", "action", "value"], rows, note)


def _equation(named: Named[MDP], choice: int) -> str:
    targets, chances = named.model.outcomes(choice)
    pairs = zip(chances, named.states.labels(targets[:MOST_TERMS]), strict=False)
    products = (f"{number(chance)} × V({name})" for chance, name in pairs)
    terms = joined(products, " + ", len(targets))
    state = named.states.label(named.model.state[choice])
    return f"V({state}) = {discounted_sum(named, choice, terms)}"


def _what_traps_pay(solved: Solved, round_: Round) -> str:
    named, values = solved.problem.named, solved.values(round_)
    fates = {
        "runs to -∞": values == -np.inf,
        "runs to ∞": values == np.inf,
        "has no limit, because gains and losses both go on for ever": np.isnan(values),
    }
    sentences = [
        f"From {places(named, states)} the total {fate}."
        for fate, states in fates.items()
        if states.any()
    ]
    return " ".join(sentences) or "It pays nothing, so staying there for ever is worth 0."


def _repair(named: Named[MDP], round_: Round) -> Iterator[Block | str]:
    mdp, changed = named.model, np.flatnonzero(round_.policy != round_.improved)
    yield (
        "Improvement cannot compare totals that are not finite, and it cannot see an endless gain. "
        if (round_.values[changed] > -np.inf).any()
        else "Improvement cannot compare totals that are infinite. "
    ) + (
        "So switch to actions that head for a terminal state, or else for a loop that loses "
        "nothing. A discount below 1 would also make every total finite."
    )
    lines = (
        f"{named.states.label(s)}: {named.actions.label(mdp.action[round_.policy[s]])} becomes "
        f"{named.actions.label(mdp.action[round_.improved[s]])}"
        for s in changed
    )
    yield working(lines, len(changed))
    yield f"The next policy is {policy_text(named, round_.improved)}."


def _improve(solved: Solved, round_: Round, *, first: bool) -> Iterator[Block | str]:
    named, mdp = solved.problem.named, solved.problem.named.model
    if first:
        yield "Try each action once, with this policy to follow, and switch where that does better."
        yield formula(
            r"Q(s, a) = R(s, a) + \gamma \sum_{s'} P(s' \mid s, a)\, V(s')",
            f"Q(state, action) = {named.scale.noun} + discount × sum of P(next) × V(next)",
        )
    if first or len(mdp.state) <= MOST_LINES:
        lines = (q_line(named, choice, round_.values)[0] for choice in range(len(mdp.state)))
        yield working(lines, len(mdp.state), MOST_LINES)
    yield q_table(named, "Q-values", solved.q(round_), chosen(mdp, round_.improved), "next")
    changed = round_.policy != round_.improved
    if round_.move == "rest":
        yield (
            f"No action does better, yet from {places(named, changed)} the agent could circle for "
            "ever at no cost. That is worth 0, which beats the present value. One step of it only "
            "ties, so the Q-values cannot show this."
        )
    yield (
        "Nothing changes, so this policy is optimal."
        if round_.stable
        else f"The action changes in {places(named, changed)}, so the next policy is "
        f"{policy_text(named, round_.improved)}."
    )
