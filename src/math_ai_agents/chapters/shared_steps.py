"""Pieces of a worked solution that several chapters write."""

from collections.abc import Iterator

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Scale
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.report.steps import (
    Block,
    Step,
    cut_short,
    matrix_table,
    step,
    vectors_table,
    working,
)
from math_ai_agents.report.wording import amount, factor, number, sum_of_products, with_units

MOST_ACTIONS = 4  # whose tables are shown among the inputs


def rewards_table(rewards: Floats, actions: Axis, states: Axis, scale: Scale) -> Block:
    caption = (
        f"The {with_units(scale.noun, scale.units)} of each action (row) in each state (column)"
    )
    return matrix_table(caption, rewards, actions, states)


def pomdp_inputs(named: Named[POMDP], belief: Floats) -> Step:
    """A model with hidden state and its start, as labelled tables."""
    pomdp, states, signals = named.model, named.states, named.observations
    tables = []
    for action in range(min(pomdp.n_actions, MOST_ACTIONS)):
        name = named.actions.label(action)
        moves = f"Under {name}, the chance of moving from each state (row) to each next (column)"
        sensor = f"After {name}, the chance of each observation (column) in the new state (row)"
        tables.append(matrix_table(moves, pomdp.transition[action], states, states))
        tables.append(matrix_table(sensor, pomdp.observation[action], states, signals))
    return step(
        "The inputs",
        vectors_table("The belief to begin with", states, {"probability": belief}),
        rewards_table(named.scale.sign * pomdp.reward, named.actions, states, named.scale),
        *tables,
        cut_short(action=pomdp.n_actions - MOST_ACTIONS),
        f"The discount is {number(pomdp.discount)}.",
    )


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
