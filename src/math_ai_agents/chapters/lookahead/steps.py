"""Chapter 11's worked solution."""

import math
from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.lookahead.metrics import estimates
from math_ai_agents.chapters.lookahead.problem import Problem
from math_ai_agents.chapters.lookahead.solution import Exact, Solved
from math_ai_agents.chapters.shared_steps import pomdp_inputs
from math_ai_agents.models.arrays import dense
from math_ai_agents.report.selection import largest
from math_ai_agents.report.steps import (
    MOST_COLUMNS,
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    formula,
    step,
    table,
    working,
)
from math_ai_agents.report.wording import (
    MOST_TERMS,
    amount,
    counted,
    factor,
    joined,
    marked,
    number,
    sum_of_products,
)
from math_ai_agents.solvers.policies.controllers import Controller, node_leads
from math_ai_agents.solvers.policies.simulation import Sample

_WORKED_STEPS = 4


def worked_steps(solved: Solved) -> Iterator[Step]:
    problem, own = solved.problem, solved.own
    yield pomdp_inputs(problem.named, problem.play.belief)
    yield _policy(solved)
    if own.exact:
        yield _nodes(problem, own.exact.controller)
        yield _push(problem, own.exact)
        if problem.listens:
            yield _listening(solved)
        if math.isfinite(own.endless.mean):
            yield _endless(solved)
    if own.sample:
        yield _simulation(solved, own.sample)


def _policy(solved: Solved) -> Step:
    problem, scale, values = solved.problem, solved.problem.scale, solved.action_values
    first = f"It starts with {marked(problem.actions, solved.first_actions)}."
    if values is None:
        rules = {
            "lead": f"It counts observations until one is {problem.reach} ahead. Then it takes the "
            "best opening for the state most likely to give that observation, and counts afresh.",
            "optimal": "Chapter 10's solver gives a policy graph, which the agent follows.",
            "graph": "The agent starts at node 0, and each observation picks the next node.",
            "vectors": "At each belief the agent takes the action of the best alpha vector there.",
        }
        return step("The policy", f"{rules[problem.kind]} {first}")
    now, later = problem.pomdp.reward @ problem.play.belief, problem.reach - 1

    def line(action: int) -> str:
        terms = sum_of_products(problem.play.belief, scale.sign * problem.pomdp.reward[action])
        rest = f" + {factor(scale.sign * (values[action] - now[action]))} later" if later else ""
        total = number(scale.sign * values[action])
        return f"{problem.actions.label(action)}: {terms}{rest} = {total}"

    return step(
        "The policy",
        f"At each belief the agent values every action by its expected {scale.noun} "
        + (f"and the best that {counted(later, 'more step')} could add." if later else "alone."),
        formula(
            r"Q_h(b, a) = \sum_s b(s)\, r(a, s) + \gamma \sum_o P(o \mid b, a)\, V_{h-1}(b_{a,o})",
            f"value of an action = {scale.noun} now + discount × best value of the steps left",
        )
        if later
        else None,
        working(map(line, range(problem.actions.size)), problem.actions.size),
        first,
    )


def _nodes(problem: Problem, controller: Controller) -> Step:
    shown = min(len(controller), MOST_ROWS)
    signals = problem.named.observations.labels(
        range(min(problem.named.observations.size, MOST_COLUMNS // 2))
    )
    header: list[str] = []
    about: list[list[float]] = [[]] * shown
    if controller.beliefs is not None:
        beliefs = dense(controller.beliefs[:shown])
        states = largest(beliefs.max(axis=0), MOST_COLUMNS // 2)
        header = [f"P({label})" for label in problem.named.states.labels(states)]
        about = beliefs[:, states].tolist()
        text = (
            "From the start, apply Bayes' rule for the chosen action and each observation. A "
            "belief that was met before, to 12 digits in every state, is the same node. "
            f"That gives {counted(len(controller), 'node')}"
            f"{'' if controller.closed else ', enough for the steps that count'}."
        )
    else:
        text = f"The policy is a graph of {counted(len(controller), 'node')}."
        if problem.kind == "lead":
            header, about = [f"lead of {signals[0]}"], node_leads(problem.reach)[:, None].tolist()
    arrows = controller.successors[:shown, : len(signals)].tolist()
    arrows += [[-1] * len(signals)] * (shown - len(arrows))
    rows = (
        [str(node), *about[node], problem.actions.label(controller.actions[node])]
        + [str(target) if target >= 0 else "-" for target in arrows[node]]
        for node in range(shown)
    )
    note = cut_short(
        node=len(controller) - shown,
        state=problem.named.states.size - len(header) if controller.beliefs is not None else 0,
        observation=problem.named.observations.size - len(signals),
    )
    header = ["node", *header, "action", *(f"after {signal}" for signal in signals)]
    return step("Where the agent can be", text, table("", header, rows, note))


def _push(problem: Problem, exact: Exact) -> Step:
    record, scale, discount = exact.record, problem.scale, problem.pomdp.discount
    times = list(range(min(problem.steps, MOST_TERMS)))
    rows = (
        [
            str(t),
            discount**t,
            scale.sign * record.rewards[t],
            scale.sign * record.returns[t],
            spread,
        ]
        for t in dict.fromkeys([*times, problem.steps - 1])
        for spread in [record.spreads[t]]
    )
    header = ["step", "weight", f"expected {scale.noun}", "return so far", "standard deviation"]
    return step(
        "Push the probability through",
        "Start with all the probability at node 0 and move it along the arrows. At each step, "
        f"weigh the {scale.noun} at each node by the chance of being there.",
        _first_steps(problem, exact),
        formula(
            r"G = \sum_{t=0}^{T-1} \gamma^t \sum_k P_t(k)\, r(k)",
            f"return = sum over the steps of weight × expected {scale.noun}",
        ),
        table("", header, rows, cut_short(step=problem.steps - len(times) - 1)),
        "For the standard deviation, the same push keeps track of the true state at each node.",
    )


def _first_steps(problem: Problem, exact: Exact) -> Block:
    chain, sign = exact.chain, problem.scale.sign
    onward = chain.matrix(chain.chance, transposed=True)
    chances, pairs, lines = chain.start, slice(len(chain) - 2), []
    for time in range(min(problem.steps, _WORKED_STEPS)):
        at = np.bincount(chain.node[pairs], chances[pairs]).astype(float)
        nodes = at.nonzero()[0][: MOST_TERMS + 1]
        paid = np.bincount(chain.node[pairs], (chances * chain.reward)[pairs])[nodes] / at[nodes]
        where = joined(map(str, nodes), ", ", len(nodes))
        if len(nodes):
            lines.append(
                f"step {time}, at node{'s' * (len(nodes) > 1)} {where}: "
                f"{sum_of_products(at[nodes], sign * paid)} = "
                f"{number(sign * exact.record.rewards[time])}"
            )
        chances = onward @ chances
    return working(lines)


def _listening(solved: Solved) -> Step:
    record, uncapped = solved.own.record, solved.own.endless.listens
    waits = joined(map(number, record.first_listens), " + ", solved.problem.cap)
    total = number(solved.own.listens)
    lines = [f"listens, capped at {solved.problem.cap}: {waits} = {total}"]
    if not math.isnan(uncapped):
        lines.append(f"listens, with no cap: {number(uncapped)}")
    if record.opens:
        lines.append(
            f"accuracy: {number(record.tallies[:, 2].sum())} correct openings / "
            f"{number(record.opens)} openings = {number(record.accuracy)}"
        )
    return step(
        "Listens and accuracy",
        "The expected number of listens before the first opening is the sum, over the steps, of "
        "the chance of having done nothing but listen.",
        working(lines),
    )


def _endless(solved: Solved) -> Step:
    scale, endless = solved.problem.scale, solved.own.endless
    return step(
        "Endless play",
        "With no last step, each pair of a node and a true state has one value. These solve a "
        "system of linear equations.",
        formula(
            r"V(k, s) = r(a_k, s) + \gamma \sum_{k', s'} P(k', s' \mid k, s)\, V(k', s')",
            f"value = {scale.noun} + discount × expected value of the next pair",
        ),
        f"From the start that gives {amount(scale.sign * endless.mean, scale.units)}, with a "
        f"standard deviation of {number(endless.spread)}.",
    )


def _simulation(solved: Solved, sample: Sample) -> Step:
    problem, own = solved.problem, solved.own
    truths = problem.scale.sign * own.mean, own.record.accuracy, own.listens
    rows = (
        [name.replace("_", ", "), each.value, each.low, each.high, *[truth] * bool(own.exact)]
        for (name, each), truth in zip(estimates(problem, sample).items(), truths, strict=False)
    )
    return step(
        "Check by simulation" if own.exact else "Simulate",
        None if own.exact else "The beliefs are too many to follow them all, so sample instead.",
        f"Play {sample.runs} runs from seed {problem.seed}, drawing the true states and the "
        "observations at random. About 19 such intervals in 20 hold the true value.",
        formula(
            r"\bar G \pm 1.96\, \frac{s}{\sqrt n}",
            "interval = average ± 1.96 × standard deviation / square root of the number of runs",
        ),
        table("", ["quantity", "average", "from", "to", *["exact"] * bool(own.exact)], rows),
    )
