"""Chapter 1's worked solution."""

from collections.abc import Iterator
from math import exp

import numpy as np

from math_ai_agents.chapters.bayes_rule.solution import Solved
from math_ai_agents.chapters.shared_steps import bayes_lines
from math_ai_agents.models.arrays import column, dense
from math_ai_agents.report.steps import (
    MOST_COLUMNS,
    MOST_ROWS,
    Step,
    cut_short,
    formula,
    matrix_table,
    step,
    table,
    vectors_table,
    working,
)
from math_ai_agents.report.wording import MOST_TERMS, counted, joined, listing, number


def worked_steps(solved: Solved) -> Iterator[Step]:
    problem = solved.problem
    states, readings = problem.states, problem.readings
    seen = listing(problem.signals.labels(readings[:MOST_TERMS]), "then", len(readings))
    sensor = "The chance of each reading (column) in each state (row)"
    yield step(
        "The inputs",
        vectors_table("The belief before the evidence", states, {"probability": problem.belief}),
        matrix_table(sensor, problem.observation, states, problem.signals),
        f"Seen: {seen}.",
    )
    shown = min(len(readings), MOST_TERMS)
    yield from (_reading(solved, n) for n in range(shown))
    if len(readings) > 1:
        yield _all_readings(solved, shown)
    yield _natural_frequencies(solved, shown)


def _chance_of_reading(solved: Solved, n: int) -> float:
    return exp(solved.trace[n + 1][1] - solved.trace[n][1])


def _reading(solved: Solved, n: int) -> Step:
    problem = solved.problem
    name, likelihood = (
        problem.signals.label(problem.readings[n]),
        column(problem.observation, problem.readings[n]),
    )
    prior, posterior = solved.trace[n][0], solved.trace[n + 1][0]
    rule = formula(
        r"P(s \mid o) = \frac{P(s)\, P(o \mid s)}{P(o)}, \qquad P(o) = \sum_s P(s)\, P(o \mid s)",
        "P(state | reading) = P(state) × P(reading | state) / P(reading)",
    )
    opening = {
        0: "Weigh each state by how well it explains the reading, then rescale to a sum of 1.",
        1: "The last posterior is the new prior, so each P below is given the earlier readings.",
    }
    return step(
        f"Reading {n + 1}: {name}" if len(problem.readings) > 1 else f"Update on {name}",
        opening.get(n),
        None if n else rule,
        bayes_lines(
            problem.states, name, prior, likelihood, _chance_of_reading(solved, n), posterior
        ),
    )


def _all_readings(solved: Solved, shown: int) -> Step:
    unshown = len(solved.problem.readings) - shown
    chances = (number(_chance_of_reading(solved, n)) for n in range(shown))
    product = joined(chances, " × ", shown + unshown)
    total = exp(solved.log_likelihood)
    result = number(total) if total else f"exp({number(solved.log_likelihood)})"
    return step(
        "All the readings together",
        cut_short(reading=unshown),
        working([f"P(these readings) = {product} = {result}"]),
        vectors_table("The final belief", solved.problem.states, {"probability": solved.posterior}),
    )


def _natural_frequencies(solved: Solved, shown: int) -> Step:
    problem, people = solved.problem, solved.population
    states = min(problem.states.size, MOST_ROWS)
    if len(problem.readings) == 1:
        caption = "How many are in each state (row) and give each reading (column)"
        corner = dense(problem.observation[:states, :MOST_COLUMNS])
        header = problem.signals.labels(range(corner.shape[1]))
        counts = people * problem.belief[:states, None] * corner
        totals = list(people * (problem.belief @ problem.observation)[:MOST_COLUMNS])
        note = cut_short(
            row=problem.states.size - states, column=problem.signals.size - MOST_COLUMNS
        )
    else:
        caption = "How many in each state (row) have given the same readings so far (column)"
        header = [f"{n + 1}: {problem.signals.label(problem.readings[n])}" for n in range(shown)]
        totals = [people * exp(log) for _, log in solved.trace[1 : shown + 1]]
        counts = np.array([belief[:states] for belief, _ in solved.trace[1 : shown + 1]]).T * totals
        note = cut_short(row=problem.states.size - states, column=len(problem.readings) - shown)
    rows = [
        [problem.states.label(s), people * problem.belief[s], *counts[s]] for s in range(states)
    ]
    top, matching = solved.favoured, solved.frequencies.sum()
    share = (
        f"Of the {number(matching)} that give what was seen, {number(solved.frequencies[top])} are "
        f"in the row {problem.states.label(top)}: a share of {number(solved.posterior[top])}."
    )
    return step(
        "The same in natural frequencies",
        f"Imagine {counted(people, 'case')}.",
        table(caption, ["", "all", *header], [*rows, ["total", people, *totals]], note),
        share if matching >= 0.01 else "Too few give these very readings to be counted.",
    )
