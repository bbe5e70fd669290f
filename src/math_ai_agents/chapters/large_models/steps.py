"""Chapter 12's worked solution: the baselines, the search, the plan and the proof."""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.large_models.prose import outwards
from math_ai_agents.chapters.large_models.solution import Solved
from math_ai_agents.chapters.shared_steps import pomdp_inputs
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.steps import (
    MOST_COLUMNS,
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    formula,
    matrix_table,
    step,
    table,
    working,
)
from math_ai_agents.report.wording import bound_text, counted, factor, number, sum_of_products


def worked_steps(solved: Solved) -> Iterator[Step]:
    yield pomdp_inputs(solved.problem.named, solved.problem.belief)
    yield from _baselines(solved)
    if len(solved.history) > 1:
        yield _search(solved)
    yield _plan(solved)
    last = solved.history[-1]
    yield step(
        "What is proven",
        working(
            [
                f"{outwards(last['lower'], up=False)} <= the optimal value <= "
                f"{outwards(last['upper'], up=True)}",
                f"gap: {number(last['upper'])} - {factor(last['lower'])}, which is at most "
                f"{bound_text(solved.gap)}",
            ]
        ),
    )


def _baselines(solved: Solved) -> Iterator[Step]:
    baselines, best = solved.bounds.baselines, "min" if solved.sign < 0 else "max"
    unfinished = "This was cut short, so the numbers are looser bounds than the equation gives."
    qmdp_note, blind_note, informed_note = (
        unfinished * (baselines.finished <= n) for n in range(3)
    )
    yield step(
        "A first plan: the blind policy",
        "Take one action for ever, whatever is observed. The best plan does at least as well.",
        formula(
            r"\alpha_a(s) = r(s,a) + \gamma \sum_{s'} T(s' \mid s,a)\, \alpha_a(s')",
            "value(a, s) = reward(a, s) + discount × expected value(a, next state)",
        ),
        blind_note,
        *_at_the_start(solved, baselines.blind),
    )
    yield step(
        "A first limit: QMDP",
        "Pretend that the state will be in view from the next step on. No real agent does better. "
        "An action that only gathers information then looks like a wasted step.",
        formula(
            rf"Q(s,a) = r(s,a) + \gamma \sum_{{s'}} T(s' \mid s,a) \{best}_{{a'}} Q(s',a')",
            "Q(s, a) = reward(a, s) + discount × expected best Q(next state, next action)",
        ),
        qmdp_note,
        *_at_the_start(solved, baselines.qmdp),
    )
    yield step(
        "A closer limit: the fast informed bound",
        "Pretend to learn each state one step late. The next action must then be chosen for each "
        "observation, and not for each next state.",
        formula(
            rf"Q(s,a) = r(s,a) + \gamma \sum_o \{best}_{{a'}} \sum_{{s'}} "
            r"T(s' \mid s,a)\, O(o \mid s',a)\, Q(s',a')",
            "Q(s, a) = reward(a, s) + discount × sum over observations of the best next action's "
            "expected Q",
        ),
        informed_note,
        *_at_the_start(solved, baselines.informed),
    )


def _at_the_start(solved: Solved, vectors: Floats) -> list[Block]:
    named, belief = solved.problem.named, solved.problem.belief
    possible, signed = np.flatnonzero(belief), solved.sign * vectors
    lines = (
        f"{named.actions.label(action)}: "
        f"{sum_of_products(belief[possible], signed[action, possible])} = {number(value)}"
        for action, value in enumerate(solved.by_action(vectors))
    )
    return [
        matrix_table(
            "For each action (row) and state (column)", signed, named.actions, named.states
        ),
        working(lines, named.actions.size),
        working([f"the best of these at the start: {number(solved.baseline(vectors))}"]),
    ]


def _search(solved: Solved) -> Step:
    bounds, history = solved.bounds, solved.history
    shown = np.unique(np.linspace(0, len(history) - 1, MOST_ROWS).round().astype(int))
    rows = (
        [row["round"], row["backups"], row["lower"], row["upper"], row["upper"] - row["lower"]]
        for row in (history[n] for n in shown)
    )
    regions = (
        f"Much of the state is always known: every reachable belief lies in one of "
        f"{len(bounds.widths)} regions, typically of {int(np.median(bounds.widths))} states out of "
        f"{solved.problem.pomdp.n_states}, and the search works within these."
        if len(bounds.widths) > 1
        else ""
    )
    return step(
        "Close in from both sides",
        regions,
        "Each round plays the best plans so far, with some exploration. At each belief that it "
        "meets, a backup joins one action to the best known plan for each observation:",
        formula(
            r"\alpha(s) = r(s,a) + \gamma \sum_o \sum_{s'} T(s' \mid s,a)\, O(o \mid s',a)\, "
            r"\alpha_{a,o}(s')",
            "new plan(s) = reward(a, s) + discount × expected value of the plan that follows",
        ),
        "For the other bound, each belief is replaced by a mixture of a few known ones, as if the "
        "agent were told which of them applies. That can only help it, and it leaves a finite MDP "
        f"to solve, here over {counted(bounds.points, 'belief')}.",
        table(
            "The bounds at the start, after each round",
            ["round", "backups", "lower", "upper", "gap"],
            rows,
            cut_short(round=len(history) - len(shown)),
        ),
    )


def _plan(solved: Solved) -> Step:
    named, plan = solved.problem.named, solved.bounds.plan
    signals = named.observations.labels(range(min(named.observations.size, MOST_COLUMNS)))
    rows = (
        [str(node), named.actions.label(action), *("-" if n < 0 else str(n) for n in arrows)]
        for node, (action, arrows) in enumerate(
            zip(plan.actions, plan.successors[:MOST_ROWS, :MOST_COLUMNS], strict=False)
        )
    )
    belief = solved.problem.belief[plan.supports[0]]
    terms = sum_of_products(belief[belief > 0], solved.sign * plan.values[0][belief > 0])
    return step(
        "The plan, and its value",
        table(
            "Each node's action, and the next node after each observation",
            ["node", "action", *signals],
            rows,
            cut_short(
                node=len(plan.actions) - MOST_ROWS,
                observation=named.observations.size - len(signals),
            ),
        ),
        "A node and a state together form a Markov chain, whose value is found as in chapter 6. "
        "Weigh node 0's value in each state by the belief:",
        working([f"{terms} = {number(solved.plan_value)}"]),
    )
