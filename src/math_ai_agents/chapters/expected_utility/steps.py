"""Chapter 2's worked solution."""

from collections.abc import Iterator
from itertools import pairwise

from math_ai_agents.chapters.expected_utility.solution import Solved
from math_ai_agents.chapters.shared_steps import (
    expected_value_lines,
    perfect_information_lines,
    rewards_table,
)
from math_ai_agents.report.steps import (
    MOST_ROWS,
    Block,
    Step,
    formula,
    matrix_table,
    step,
    vectors_table,
    working,
)
from math_ai_agents.report.wording import amount, factor, marked, number
from math_ai_agents.solvers.utility import Exponential, Logarithmic, Power, Utility


def worked_steps(solved: Solved) -> Iterator[Step]:
    problem, scale = solved.problem, solved.problem.scale
    best = marked(problem.actions, solved.by_value.best)
    yield step(
        "The inputs",
        vectors_table("The belief", problem.states, {"probability": problem.belief}),
        rewards_table(problem.rewards, problem.actions, problem.states, scale),
    )
    yield step(
        f"Expected {scale.noun}",
        formula(
            r"Q(a) = \sum_s b(s)\, r(a, s)", f"value of an action = sum of P(state) × {scale.noun}"
        ),
        expected_value_lines(
            problem.actions, problem.belief, problem.rewards, solved.expected_values
        ),
        f"{'Smallest' if scale.minimize else 'Largest'}: {best}.",
    )
    if not problem.neutral:
        yield _expected_utility(solved)
    if solved.dominated is not None:
        yield _dominance(solved, solved.dominated)
    if solved.stretches:
        yield _break_even(solved)
    yield _perfect_information(solved)


def _utility_formula(utility: Utility) -> Block:
    match utility:
        case Exponential(tolerance):
            r = factor(tolerance)
            return formula(
                rf"u(x) = {r}\,(1 - e^{{-x / {r}}})", f"u(x) = {r} × (1 - exp(-x / {r}))"
            )
        case Logarithmic(wealth):
            return formula(rf"u(x) = \ln({number(wealth)} + x)", f"u(x) = ln({number(wealth)} + x)")
        case Power(wealth, exponent):
            base, power = f"({number(wealth)} + x)", number(exponent)
            return formula(f"u(x) = {base}^{{{power}}}", f"u(x) = {base} ^ {power}")
    return formula("u(x) = x", "u(x) = x")


def _expected_utility(solved: Solved) -> Step:
    problem, scale = solved.problem, solved.problem.scale
    utilities = problem.utility(problem.gains[:MOST_ROWS])
    columns = {
        f"expected {scale.noun}": solved.expected_values,
        "certainty equivalent": solved.equivalents,
        "risk premium": solved.premiums,
    }
    return step(
        "Expected utility",
        "Turn each outcome x into its utility first, and only then average."
        + (" A cost counts as a negative x." if scale.minimize else ""),
        _utility_formula(problem.utility),
        matrix_table("The utility of each outcome", utilities, problem.actions, problem.states),
        expected_value_lines(problem.actions, problem.belief, utilities, solved.expected_utilities),
        "The certainty equivalent is the sure amount with that same utility. The risk premium is "
        "how much worse it is than the expected value.",
        vectors_table("", problem.actions, dict(columns)),
        f"Best: {marked(problem.actions, solved.by_utility.best)}.",
    )


def _dominance(solved: Solved, dominated: list[tuple[int, int, bool]]) -> Step:
    label = solved.problem.actions.label
    lines = (
        f"{label(action)} is worse than {label(rival)} in every state"
        if strictly
        else f"{label(action)} is never better than {label(rival)}, and sometimes worse"
        for action, rival, strictly in dominated
    )
    if not dominated:
        return step("Dominance", "No action is dominated by another.")
    reason = "A dominated action can be dropped, whatever the belief and the attitude to risk."
    return step("Dominance", reason, working(lines, len(dominated)))


def _break_even(solved: Solved) -> Step:
    problem = solved.problem

    def lines() -> Iterator[str]:
        for state, found in solved.stretches.items():
            name = f"P({problem.states.label(state)})"
            if problem.states.size == 2:
                for below, above in pairwise(found):
                    pair = problem.rewards[[below.best.argmax(), above.best.argmax()]]
                    pair = pair if problem.neutral else problem.utility(problem.scale.sign * pair)
                    sides = (
                        f"p × {factor(first)} + (1 - p) × {factor(second)}"
                        for first, second in pair
                    )
                    yield f"{' = '.join(sides)} at p = {number(below.end)}"
            for stretch in found:
                span = f"from {number(stretch.start)} to {number(stretch.end)}"
                yield f"{name} {span}: {marked(problem.actions, stretch.best)}"

    count = sum(map(len, solved.stretches.values()))
    return step(
        "Break-even probabilities",
        "Let one state's probability p run from 0 to 1"
        + (", the others keeping their proportions." if problem.states.size > 2 else ".")
        + " The best action changes where two of them tie.",
        working(lines(), 2 * count - 1 if problem.states.size == 2 else count, most=2 * MOST_ROWS),
    )


def _perfect_information(solved: Solved) -> Step:
    problem = solved.problem
    title, idea = (
        "The value of perfect information",
        "Knowing the state, you would take its best action.",
    )
    if problem.neutral:
        lines = perfect_information_lines(
            problem.belief, problem.rewards, solved.value, solved.perfect, problem.scale
        )
        return step(title, idea, lines)
    return step(
        title,
        f"{idea} Its value is the largest fee c that leaves you no worse off than now.",
        formula(
            r"\sum_s b(s)\, u(\max_a x(a, s) - c) = \max_a \sum_s b(s)\, u(x(a, s))",
            "sum of P(state) × u(best outcome there - c) = best expected utility now",
        ),
        f"By bisection, c = {amount(solved.perfect, problem.scale.units)}.",
    )
