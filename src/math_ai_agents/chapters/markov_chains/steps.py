"""Chapter 3's worked solution."""

from collections.abc import Callable, Iterator

import numpy as np

from math_ai_agents.chapters.markov_chains.prose import class_names
from math_ai_agents.chapters.markov_chains.solution import Solved
from math_ai_agents.models.arrays import Floats, Ints, column, dense
from math_ai_agents.report.steps import (
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    formula,
    matrix_table,
    step,
    table,
    vectors_table,
    working,
)
from math_ai_agents.report.wording import (
    MOST_TERMS,
    counted,
    listing,
    number,
    sum_of_products,
    weighted_sum,
)

_MOST_SYSTEMS = 3


def worked_steps(solved: Solved) -> Iterator[Step]:
    problem = solved.problem
    caption = "The chance of moving from each state (row) to each next state (column)"
    yield step(
        "The inputs",
        matrix_table(caption, problem.transition, problem.states, problem.states),
        vectors_table("The belief to begin with", problem.states, {"probability": problem.belief}),
    )
    if problem.steps:
        yield _forward(solved)
    yield _classes(solved)
    yield _stationary(solved)
    if len(solved.arrival.targets):
        yield _probabilities(solved)
        yield _times(solved)


def _forward(solved: Solved) -> Step:
    problem, history = solved.problem, solved.history
    states, steps = problem.states, problem.steps

    def lines(time: int) -> Iterator[str]:
        for state in range(states.size):
            chances = column(problem.transition, state)
            ways = np.flatnonzero(history[time - 1] * chances)[: MOST_TERMS + 1]
            terms = f"{sum_of_products(history[time - 1, ways], chances[ways])} = " * (
                len(ways) > 0
            )
            yield f"step {time}, {states.label(state)}: {terms}{number(history[time, state])}"

    shown = {f"step {time}": history[time] for time in range(min(steps, 4))}
    return step(
        f"The distribution after {counted(steps, 'step')}",
        "To go one step, add up all the ways of arriving in each state.",
        formula(
            r"b_{t+1}(s') = \sum_s b_t(s)\, T(s, s'), \qquad b_n = b_0 T^n",
            "P(next) = sum of P(state) × P(next | state)",
        ),
        *(working(lines(time), states.size) for time in range(1, min(steps, 2) + 1)),
        "Every later step goes the same way." if steps > 2 else None,
        vectors_table("The distributions", states, shown | {f"step {steps}": solved.distribution}),
    )


def _classes(solved: Solved) -> Step:
    classes = solved.chain.classes
    rows = (
        [
            str(label + 1),
            class_names(solved, label),
            "closed" if classes.closed[label] else "transient",
            classes.period[label] or "never returns",
            solved.class_probabilities[label],
        ]
        for label in range(min(len(classes.closed), MOST_ROWS))
    )
    return step(
        "Classes and periods",
        "States that can reach each other form a class. A class that no arrow leaves is closed; "
        "any other is transient, and is sooner or later left for good. The period is the greatest "
        "common divisor of the lengths of all the ways back to a state.",
        table(
            "The classes",
            ["class", "states", "kind", "period", "chance of ending up there"],
            rows,
            cut_short(row=len(classes.closed) - MOST_ROWS),
        ),
    )


def _stationary(solved: Solved) -> Step:
    problem, chain = solved.problem, solved.chain
    states = problem.states
    larger = solved.closed[chain.classes.size[solved.closed] > 1]

    def unknown(state: int) -> str:
        return f"p({states.label(state)})"

    def balance(members: Ints) -> Iterator[Block]:
        inside = chain.classes.label == chain.classes.label[members[0]]
        shown = members[:MOST_ROWS].tolist()
        yield working(
            (
                f"{unknown(s)} = {_terms(column(problem.transition, s) * inside, unknown)}"
                for s in shown
            ),
            len(members),
        )
        results = (f"{unknown(s)} = {number(chain.stationary[s])}" for s in shown)
        yield working(
            [f"{_terms(inside * 1.0, unknown)} = 1", f"so {listing(results, count=len(members))}"]
        )

    several = len(solved.closed) > 1
    shares = {"p within its class": chain.stationary} if several else {}
    return step(
        "The long run",
        "A stationary distribution p is one that a step leaves unchanged. Each closed class has "
        "exactly one, and transient states get 0.",
        formula(
            r"p(s') = \sum_s p(s)\, T(s, s'), \qquad \sum_s p(s) = 1",
            "p(next) = sum of p(state) × P(next | state), and the p add up to 1",
        ),
        "An absorbing state is a closed class by itself, with p = 1."
        if len(larger) < len(solved.closed)
        else None,
        *(
            block
            for label in larger[:_MOST_SYSTEMS]
            for block in balance(chain.classes.members(label))
        ),
        cut_short(system=len(larger) - _MOST_SYSTEMS),
        "Weigh each closed class by the chance of ending up there." if several else None,
        vectors_table(
            "The share of time in each state", states, {**shares, "long run": solved.long_run}
        ),
    )


def _probabilities(solved: Solved) -> Step:
    states, arrival, targets = solved.problem.states, solved.arrival, solved.target_axis
    title = "Which target comes first"
    if arrival.probabilities is None:
        return step(title, vectors_table("From the start", targets, {"chance": arrival.from_start}))
    first, chances = targets.label(0), arrival.probabilities[:, 0]
    free = np.setdiff1d(np.flatnonzero(chances), arrival.targets, assume_unique=True)
    caption = "The solution: from each state (row), the chance of each target (column) coming first"
    return step(
        title,
        f"Let h(s) be the chance that {first} is the first target reached from s. It is 1 at "
        f"{first}, and 0 at any other target or where {first} is out of reach. Elsewhere, average "
        "over the next step.",
        formula(
            r"h(s) = \sum_{s'} T(s, s')\, h(s')", "h(state) = sum of P(next | state) × h(next)"
        ),
        _first_step_equations(solved, free, "h", ""),
        "Each other target has the same equations, with the 1 moved." if targets.size > 1 else None,
        matrix_table(caption, arrival.probabilities, states, targets),
    )


def _times(solved: Solved) -> Step:
    arrival, belief = solved.arrival, solved.problem.belief
    title = "How long it takes"
    if arrival.steps is None or solved.steps_from_start is None:
        return step(title, "The expected numbers of steps are out of reach: see the limitations.")
    finite, starts = np.isfinite(arrival.steps), np.flatnonzero(belief)[: MOST_TERMS + 1]
    mean = sum_of_products(belief[starts], arrival.steps[starts])
    return step(
        title,
        "Let t(s) be the expected number of steps from s to a target. It is 0 at a target. "
        "Elsewhere, count one step and average over where it leads.",
        formula(
            r"t(s) = 1 + \sum_{s'} T(s, s')\, t(s')",
            "t(state) = 1 + sum of P(next | state) × t(next)",
        ),
        None
        if finite.all()
        else "Any chance of never reaching a target makes the expected number infinite.",
        _first_step_equations(solved, np.flatnonzero(finite & (arrival.steps > 0)), "t", "1 + "),
        vectors_table("The solution", solved.problem.states, {"expected steps": arrival.steps}),
        working([f"from the start: {mean} = {number(solved.steps_from_start)}"]),
    )


def _first_step_equations(solved: Solved, free: Ints, letter: str, constant: str) -> Block | None:
    states = solved.problem.states

    def unknown(state: int) -> str:
        return f"{letter}({states.label(state)})"

    transition = solved.problem.transition
    lines = (
        f"{unknown(s)} = {constant}{_terms(dense(transition[s : s + 1])[0], unknown)}"
        for s in free[:MOST_ROWS].tolist()
    )
    return working(lines, len(free)) if len(free) else None


def _terms(weights: Floats, unknown: Callable[[int], str]) -> str:
    """`0.9 × p(sunny) + p(rainy)`, without the terms that are 0."""
    present = np.flatnonzero(weights)
    terms = ((weights[state], unknown(int(state))) for state in present)
    return weighted_sum(terms, len(present))
