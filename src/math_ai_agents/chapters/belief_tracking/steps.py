"""Chapter 9's worked solution."""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.belief_tracking.prose import chance, route
from math_ai_agents.chapters.belief_tracking.solution import WORKED_STEPS, Solved
from math_ai_agents.chapters.shared_steps import MOST_ACTIONS, bayes_lines
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.models.arrays import Floats, Ints, column
from math_ai_agents.report.selection import largest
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
    vectors_table,
    working,
)
from math_ai_agents.report.wording import MOST_TERMS, joined, number, sum_of_products
from math_ai_agents.solvers.belief import predict
from math_ai_agents.solvers.filtering.tracking import NOTHING_SEEN, later_evidence


def worked_steps(solved: Solved) -> Iterator[Step]:
    n_steps = solved.problem.n_steps
    yield _inputs(solved)
    if n_steps:
        for time in range(1, min(n_steps, WORKED_STEPS) + 1):
            yield _filter(solved, time)
        yield _likelihood(solved)
        yield _smooth(solved)
        yield _path(solved)


def _inputs(solved: Solved) -> Step:
    problem, states = solved.problem, solved.problem.states
    used = np.unique(problem.taken).tolist() or list(range(problem.actions.size))
    tables = []
    for action in used[:MOST_ACTIONS]:
        name = problem.actions.label(action)
        moves = f"{name}: the chance of moving from each state (row) to each next state (column)"
        sensor = f"{name}: the chance of each observation (column) on arriving in each state (row)"
        tables += [
            matrix_table(moves, problem.pomdp.transition[action], states, states),
            matrix_table(sensor, problem.pomdp.observation[action], states, problem.signals),
        ]
    times = range(1, min(problem.n_steps, MOST_ROWS) + 1)
    history = table(
        "The history",
        ["time", "action", "observation"],
        ([str(time), problem.action_at(time), problem.signal_at(time)] for time in times),
        cut_short(step=problem.n_steps - MOST_ROWS),
    )
    return step(
        "The inputs",
        vectors_table("The belief at time 0", states, {"probability": problem.belief}),
        *tables,
        cut_short(action=len(used) - MOST_ACTIONS),
        history if problem.n_steps else "The history is empty.",
    )


def _filter(solved: Solved, time: int) -> Step:
    problem, before, after = solved.problem, solved.beliefs[time - 1], solved.beliefs[time]
    action, signal = problem.taken[time - 1], problem.seen[time - 1]
    transition, blind = problem.pomdp.transition[action], signal == NOTHING_SEEN
    predicted = predict(before, transition)
    reached = _worth_showing(predicted)
    states = Axis("states", problem.states.labels(reached[: MOST_ROWS + 1]))

    def arrival(state: int) -> str:
        ways = column(transition, state)
        terms = _worth_showing(before * ways)
        total = f"{sum_of_products(before[terms], ways[terms])} = {number(predicted[state])}"
        return f"P({problem.states.label(state)}) = {total}"

    update: Block | str = "Nothing was observed, so the prediction is the new belief."
    if not blind:
        likelihood = column(problem.pomdp.observation[action], signal)[reached]
        name, probability = problem.signal_at(time), solved.chances[time - 1]
        update = bayes_lines(
            states, name, predicted[reached], likelihood, probability, after[reached]
        )
        update["note"] = cut_short(line=len(reached) + 1 - len(update["lines"]))
    predict_rule = formula(
        r"b^-(s') = \sum_s b(s)\, T(s' \mid s, a)", "P(next) = sum of P(state) × P(next | state)"
    )
    update_rule = formula(
        r"b'(s') = \frac{b^-(s')\, O(o \mid s', a)}{P(o)}, \qquad "
        r"P(o) = \sum_{s'} b^-(s')\, O(o \mid s', a)",
        "P(state | observation) = P(state) × P(observation | state) / P(observation)",
    )
    then = "without looking" if blind else f"then see {problem.signal_at(time)}"
    return step(
        f"Time {time}: {problem.action_at(time)}, {then}",
        "Predict: add up the ways of arriving in each state." if time == 1 else "Predict.",
        predict_rule if time == 1 else None,
        working(map(arrival, reached), len(reached)),
        "States with probability 0 are left out." if len(reached) < len(predicted) else None,
        None if blind else "Update by Bayes' rule.",
        update_rule if time == 1 and not blind else None,
        update,
    )


def _worth_showing(weights: Floats) -> Ints:
    """Every state of a small model. In a large one the zeros would crowd out the rest."""
    if len(weights) <= MOST_TERMS or not weights.any():
        return np.arange(len(weights))
    return np.flatnonzero(weights)


def _by_time(caption: str, solved: Solved, beliefs: Floats) -> Block:
    """The first times, for the states that matter most in them."""
    early, states = beliefs[:MOST_ROWS], solved.problem.states
    shown = largest(early.max(axis=0), MOST_COLUMNS)
    rows = zip(solved.filtered.times.tolist(), early[:, shown].tolist(), strict=False)
    return table(
        caption,
        ["time", *states.labels(shown)],
        ([str(time), *row] for time, row in rows),
        cut_short(row=solved.problem.n_steps + 1 - len(early), state=states.size - len(shown)),
    )


def _product(factors: list[float], count: int) -> str:
    return joined(map(number, factors), " × ", count, most=len(factors))


def _likelihood(solved: Solved) -> Step:
    n_steps, log_likelihood = solved.problem.n_steps, solved.filtered.log_likelihood
    product = _product(solved.chances[:MOST_TERMS].tolist(), n_steps)
    return step(
        "The beliefs, and the chance of the history",
        cut_short(step=n_steps - WORKED_STEPS),
        _by_time("The belief at each time", solved, solved.beliefs),
        "Each update found the chance of its observation. Multiply these to get the chance of them "
        "all. The product shrinks with every step, so in practice the logarithms are added.",
        formula(
            r"\ln P(o_1, \dots, o_n) = \sum_t \ln P(o_t \mid o_1, \dots, o_{t-1})",
            "log-likelihood = sum of ln P(observation | all before it)",
        ),
        working(
            [
                f"likelihood: {product} = {chance(log_likelihood)}",
                f"log-likelihood: {number(log_likelihood)}",
            ]
        ),
    )


def _smooth(solved: Solved) -> Step:
    return step(
        "Look back",
        "Later observations tell of earlier states too. Weigh each belief by how well each state "
        "explains what came after it. That chance is 1 at the end, and is worked out backwards.",
        formula(
            r"\beta_{t-1}(s) = \sum_{s'} T(s' \mid s, a_t)\, O(o_t \mid s', a_t)\, "
            r"\beta_t(s'), \qquad "
            r"P(s_t = s \mid o_1, \dots, o_n) \propto b_t(s)\, \beta_t(s)",
            "P(state | whole history) is proportional to belief × P(later observations | state)",
        ),
        *_last_step_back(solved),
        _by_time("The belief about each time, with hindsight", solved, solved.smoothed),
    )


def _last_step_back(solved: Solved) -> Iterator[Block | str]:
    problem, time = solved.problem, solved.problem.n_steps - 1
    if solved.thinned:
        return
    later = later_evidence(problem.pomdp, problem.taken[-1], problem.seen[-1])
    belief, total = solved.beliefs[time], number(solved.chances[-1])
    shown = _worth_showing(belief)
    yield f"For time {time}, only the last observation comes later:"
    lines = (
        f"P({problem.states.label(s)}) = {number(belief[s])} × {number(later[s])} / {total} = "
        f"{number(solved.smoothed[time, s])}"
        for s in shown
    )
    yield working(lines, len(shown))


def _path(solved: Solved) -> Step:
    problem, path = solved.problem, solved.path
    factors = [problem.belief[path.states[0]]]
    for index in range(min(problem.n_steps, WORKED_STEPS)):
        action, signal = problem.taken[index], problem.seen[index]
        here, there = path.states[index : index + 2]
        factors.append(problem.pomdp.transition[action][here, there])
        blind = signal == NOTHING_SEEN
        factors.append(1.0 if blind else problem.pomdp.observation[action][there, signal])
    joint = chance(path.log_probability)
    return step(
        "The most likely path",
        "Filter again, but keep only the best way into each state instead of the sum of all ways. "
        "Then walk back along those ways from the best last state (Viterbi's algorithm).",
        formula(
            r"m_t(s') = O(o_t \mid s', a_t) \max_s m_{t-1}(s)\, T(s' \mid s, a_t)",
            "score of next = P(observation | next) × largest of score × P(next | state)",
        ),
        working(
            [
                f"path: {route(solved)}",
                "start × move × observation × ...: "
                f"{_product(factors, 2 * problem.n_steps + 1)} = {joint}",
                f"given the history: {joint} / {chance(solved.filtered.log_likelihood)} = "
                f"{chance(solved.path_log_probability)}",
            ]
        ),
        "Another path is just as likely." if path.tied else None,
    )
