"""Chapter 8's worked solution."""

from collections.abc import Iterator

from math_ai_agents.chapters.belief_information.solution import Solved
from math_ai_agents.chapters.shared_steps import (
    bayes_lines,
    expected_value_lines,
    gain_text,
    perfect_information_lines,
    rewards_table,
)
from math_ai_agents.models.arrays import Matrix, column
from math_ai_agents.report.steps import (
    MOST_ROWS,
    Step,
    cut_short,
    formula,
    matrix_table,
    step,
    vectors_table,
    working,
)
from math_ai_agents.report.wording import (
    MOST_TERMS,
    amount,
    marked,
    number,
    sum_of_products,
)


def worked_steps(solved: Solved) -> Iterator[Step]:
    problem, possible = solved.problem, solved.possible
    yield _inputs(solved)
    if problem.transition is not None:
        yield _predict(solved, problem.transition)
    yield _act_now(solved)
    # Arithmetic on many states is cut short anyway, so one signal shows the method well enough.
    shown = possible[: MOST_TERMS if problem.states.size <= MOST_ROWS else 1]
    if problem.observed is not None and problem.observed not in shown:
        shown[-1] = problem.observed
    for signal in shown:
        yield _after(solved, signal, first=signal == shown[0])
    yield _observe_first(solved, unshown=len(possible) - len(shown))
    yield _value_of_information(solved)


def _inputs(solved: Solved) -> Step:
    problem = solved.problem
    states, moves = problem.states, problem.transition
    transition = "The chance of moving from each state (row) to each next state (column)"
    sensor = "The chance of each signal (column) in each state (row)"
    return step(
        "The inputs",
        vectors_table("The belief to begin with", states, {"probability": problem.belief}),
        "The state stays put."
        if moves is None
        else matrix_table(transition, moves, states, states),
        matrix_table(sensor, problem.observation, states, problem.signals),
        rewards_table(problem.rewards, problem.actions, states, problem.scale),
        f"Observing costs {amount(problem.cost, problem.scale.units)}.",
    )


def _predict(solved: Solved, transition: Matrix) -> Step:
    problem = solved.problem
    lines = (
        f"P({problem.states.label(s)}) = "
        f"{sum_of_products(problem.belief, column(transition, s))} = {number(solved.prediction[s])}"
        for s in range(problem.states.size)
    )
    return step(
        "Predict",
        "The state moves before the signal comes. Add up all the ways of arriving in each state.",
        formula(r"b^-(s') = \sum_s b(s)\, T(s, s')", "P(next) = sum of P(state) × P(next | state)"),
        working(lines, problem.states.size),
    )


def _act_now(solved: Solved) -> Step:
    problem, scale = solved.problem, solved.problem.scale
    belief = "b" if problem.transition is None else "b^-"
    return step(
        "Act now",
        f"Weigh each action's {scale.noun}s by the belief, and take the "
        f"{'smallest' if scale.minimize else 'largest'} result.",
        formula(
            rf"Q(a) = \sum_s {belief}(s)\, r(a, s)",
            f"value of an action = sum of P(state) × {scale.noun}",
        ),
        expected_value_lines(
            problem.actions, solved.prediction, problem.rewards, solved.values_now
        ),
        f"Best: {marked(problem.actions, solved.appraisal.now.best)}, with "
        f"{amount(solved.act_now, scale.units)}.",
    )


def _after(solved: Solved, signal: int, *, first: bool) -> Step:
    problem, appraisal = solved.problem, solved.appraisal
    name, posterior = problem.signals.label(signal), solved.posterior(signal)
    belief = "b" if problem.transition is None else "b^-"
    rule = formula(
        rf"b_o(s) = \frac{{{belief}(s)\, O(s, o)}}{{P(o)}}, \qquad "
        rf"P(o) = \sum_s {belief}(s)\, O(s, o)",
        "P(state | signal) = P(state) × P(signal | state) / P(signal)",
    )
    likelihood, probability = column(problem.observation, signal), appraisal.probabilities[signal]
    return step(
        f"If the signal is {name}" + (" (as it was)" if signal == problem.observed else ""),
        "Update the belief by Bayes' rule, then weigh the actions again." if first else None,
        rule if first else None,
        bayes_lines(problem.states, name, solved.prediction, likelihood, probability, posterior),
        expected_value_lines(
            problem.actions, posterior, problem.rewards, solved.values_after(signal)
        ),
        f"Best: {marked(problem.actions, appraisal.after.best[signal])}, with "
        f"{amount(solved.value_after(signal), problem.scale.units)}.",
    )


def _observe_first(solved: Solved, unshown: int) -> Step:
    problem, appraisal, scale = solved.problem, solved.appraisal, solved.problem.scale
    terms = solved.possible[: MOST_TERMS + 1]
    mean = sum_of_products(appraisal.probabilities[terms], [solved.value_after(o) for o in terms])
    before, after = solved.before_cost, solved.after_cost
    best, charge = ("min", "+") if scale.minimize else ("max", "-")
    never = marked(problem.signals, appraisal.probabilities == 0, "and")
    return step(
        "Observe first",
        cut_short(signal=unshown),
        f"Signals that cannot occur play no part: {never}." if never else None,
        "The signal is not known in advance, so weigh the best result after each by its chance.",
        formula(
            rf"V_\text{{observe}} = \sum_o P(o) \{best}_a \sum_s b_o(s)\, r(a, s) {charge} c",
            f"sum of P(signal) × best value after that signal {charge} cost",
        ),
        working(
            [
                f"before the cost: {mean} = {number(before)}",
                f"after the cost: {number(before)} {charge} {number(problem.cost)} = "
                f"{amount(after, scale.units)}",
            ]
        ),
    )


def _value_of_information(solved: Solved) -> Step:
    problem, appraisal, units = solved.problem, solved.appraisal, solved.problem.scale.units
    gross = gain_text(solved.before_cost, solved.act_now, appraisal.gross, problem.scale)
    net = amount(appraisal.net, units)
    return step(
        "The value of information",
        f"Observing first gives {amount(solved.after_cost, units)}, against "
        f"{amount(solved.act_now, units)} for acting now.",
        working(
            [
                f"gross value, which is also the break-even cost: {gross}",
                f"net value: {number(appraisal.gross)} - {number(problem.cost)} = {net}",
            ]
        ),
        "No signal can beat seeing the state itself and taking the best action for it.",
        perfect_information_lines(
            solved.prediction, problem.rewards, solved.act_now, solved.perfect, problem.scale
        ),
    )
