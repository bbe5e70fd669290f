"""Pieces of a worked solution that several chapters write."""

from collections.abc import Iterator

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Scale
from math_ai_agents.models.arrays import Floats
from math_ai_agents.report.steps import Block, matrix_table, working
from math_ai_agents.report.wording import amount, factor, number, sum_of_products, with_units


def rewards_table(rewards: Floats, actions: Axis, states: Axis, scale: Scale) -> Block:
    caption = (
        f"The {with_units(scale.noun, scale.units)} of each action (row) in each state (column)"
    )
    return matrix_table(caption, rewards, actions, states)


def expected_value_lines(actions: Axis, belief: Floats, rewards: Floats, values: Floats) -> Block:
    """`car: 0.4 × 60 + 0.6 × 30 = 42`, for each action."""
    lines = (
        f"{actions.label(a)}: {sum_of_products(belief, rewards[a])} = {number(values[a])}"
        for a in range(actions.size)
    )
    return working(lines, actions.size)


def bayes_lines(
    states: Axis,
    signal: str,
    prior: Floats,
    likelihood: Floats,
    probability: float,
    posterior: Floats,
) -> Block:
    """The probability of a signal, then the posterior of each state."""
    total = number(probability)

    def lines() -> Iterator[str]:
        yield f"P({signal}) = {sum_of_products(prior, likelihood)} = {total}"
        for s in range(states.size):
            joint = f"{number(prior[s])} × {number(likelihood[s])}"
            yield f"P({states.label(s)} | {signal}) = {joint} / {total} = {number(posterior[s])}"

    return working(lines(), states.size + 1)


def gain_text(informed: float, uninformed: float, gain: float, scale: Scale) -> str:
    """`40 - 36 = 4 minutes`, subtracted whichever way round makes it a gain."""
    first, second = (uninformed, informed) if scale.minimize else (informed, uninformed)
    return f"{number(first)} - {factor(second)} = {amount(gain, scale.units)}"


def perfect_information_lines(
    belief: Floats, rewards: Floats, uninformed: float, gain: float, scale: Scale
) -> Block:
    ideal = rewards.min(axis=0) if scale.minimize else rewards.max(axis=0)
    knowing = float(belief @ ideal)
    return working(
        [
            f"knowing the state: {sum_of_products(belief, ideal)} = {number(knowing)}",
            f"value of perfect information: {gain_text(knowing, uninformed, gain, scale)}",
        ]
    )
