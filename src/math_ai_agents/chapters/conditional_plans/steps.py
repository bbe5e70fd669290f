"""Chapter 10's worked solution."""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.conditional_plans import plans as words
from math_ai_agents.chapters.conditional_plans.solution import Census, Solved
from math_ai_agents.chapters.shared_steps import pomdp_inputs
from math_ai_agents.models.arrays import Floats, dense
from math_ai_agents.report.steps import (
    MOST_COLUMNS,
    MOST_ROWS,
    Block,
    Step,
    cut_short,
    formula,
    step,
    table,
    vectors_table,
    working,
)
from math_ai_agents.report.wording import (
    amount,
    bound_text,
    counted,
    factor,
    marked,
    number,
    sum_of_products,
)
from math_ai_agents.solvers.exact.alpha_vectors import ValueFunction

_FIRST_HORIZONS = 3
_MOST_PLANS = 30

_BACKUP = formula(
    r"\alpha(s) = r(s, a) + \gamma \sum_{s'} \sum_o T(s' \mid s, a)\, O(o \mid s', a)\,"
    r"\alpha_o(s')",
    "vector(s) = r(s, a) + discount × sum over s' and o of P(s', o | s, a) × next vector_o(s')",
)


def worked_steps(solved: Solved) -> Iterator[Step]:
    yield pomdp_inputs(solved.problem.named, solved.problem.belief)
    if solved.horizon:
        finished = solved.run.backups
        for horizon in range(1, min(finished, _FIRST_HORIZONS) + 1):
            yield _horizon(solved, horizon)
        if finished > _FIRST_HORIZONS:
            yield _progress(solved)
            yield _horizon(solved, finished)
    else:
        yield _progress(solved)
        if solved.plans:
            yield _graph(solved, solved.plans)
    if solved.census:
        yield _every_plan(solved, solved.census)
    if not solved.unknown:
        yield _at_the_belief(solved)


def _horizon(solved: Solved, horizon: int) -> Step:
    earlier, plans = solved.run.history[horizon - 1 : horizon + 1]
    noun = solved.problem.named.scale.noun
    if horizon == 1:
        return step(
            "One step left",
            f"A one-step plan is just an action, and its alpha vector is its {noun} in each state. "
            "At a belief it is worth the vector's weighted average. Keep the plans that are best "
            "at some belief.",
            _plan_table(solved, plans, horizon),
            _crossing(solved, plans),
        )
    # The plan that branches the most shows the formula best.
    example = max(range(min(len(plans), MOST_ROWS)), key=lambda k: len(set(plans.successors[k])))
    return step(
        f"{horizon} steps left",
        "A plan is a first action a and, for each observation o, a plan that is one step shorter. "
        "Only those kept in the last round need be tried. Again keep the best."
        if horizon == 2
        else f"Here the plan that follows an observation is one of those for {horizon - 1} steps.",
        _BACKUP if horizon == 2 else None,
        _plan_table(solved, plans, horizon),
        f"The vector of plan {example}, state by state:",
        _backup_lines(solved, plans, example, earlier.vectors),
        _crossing(solved, plans) if horizon == 2 else None,
    )


def _graph(solved: Solved, plans: ValueFunction) -> Step:
    start = solved.start_plan
    return step(
        "The policy graph",
        "With no deadline, each plan hands over to a plan of the same set. Their vectors solve "
        "one linear equation for each plan and state.",
        _BACKUP,
        _plan_table(solved, plans, None),
        f"A check of plan {start}, state by state:",
        _backup_lines(solved, plans, start, plans.vectors),
    )


def _plan_table(solved: Solved, plans: ValueFunction, horizon: int | None) -> Block:
    problem = solved.problem
    live, spans = problem.live[:MOST_COLUMNS], words.intervals(problem, plans.vectors)
    vectors = problem.named.scale.sign * plans.vectors[:MOST_ROWS, live]
    rows = (
        [f"{n}. {text}", *vectors[n], *([words.span_text(spans[n])] if spans else [])]
        for n, text in enumerate(words.wording(solved, horizon, MOST_ROWS))
    )
    header = ["plan", *problem.named.states.labels(live)]
    return table(
        f"{counted(len(plans), 'plan')} kept, with the alpha vector of each",
        [*header, *([f"best for {words.x_label(problem)}"] if spans else [])],
        rows,
        cut_short(plan=len(plans) - MOST_ROWS, state=len(problem.live) - MOST_COLUMNS),
    )


def _backup_lines(solved: Solved, plans: ValueFunction, plan: int, later: Floats) -> Block:
    problem, pomdp, sign = solved.problem, solved.problem.pomdp, solved.problem.named.scale.sign
    action = plans.actions[plan]

    def line(state: int) -> str:
        moves = dense(pomdp.transition[action][state : state + 1])[0]
        reached = np.flatnonzero(moves)
        chances = moves[reached, None] * dense(pomdp.observation[action][reached])
        arrived, seen = np.nonzero(chances)
        futures = sign * later[plans.successors[plan, seen], reached[arrived]]
        future = sum_of_products(chances[arrived, seen], futures) if futures.any() else "0"
        return (
            f"{problem.named.states.label(state)}: {number(sign * pomdp.reward[action, state])} + "
            f"{number(pomdp.discount)} × ({future}) = {number(sign * plans.vectors[plan, state])}"
        )

    return working(map(line, problem.live), len(problem.live), most=4)


def _crossing(solved: Solved, plans: ValueFunction) -> Block | None:
    problem = solved.problem
    spans = words.intervals(problem, plans.vectors)
    if not spans or len(plans) < 2 or not (spans[0] and spans[1] and spans[0][1] == spans[1][0]):
        return None
    left, right = (
        f"{number(first)} × (1 - x) + {factor(second)} × x"
        for first, second in problem.named.scale.sign * plans.vectors[:2, problem.live]
    )
    return working(
        [
            f"Plans 0 and 1 tie where their lines cross. With x = {words.x_label(problem)}:",
            f"{left} = {right}, so x = {number(spans[0][1])}",
        ]
    )


def _progress(solved: Solved) -> Step:
    problem, history = solved.problem, solved.run.history
    done = [n for n in range(1, len(history)) if history[n].actions[0] >= 0]
    shown = done if len(done) <= MOST_ROWS else [*done[: MOST_ROWS - 3], *done[-3:]]
    rows = (
        [
            str(n),
            str(len(history[n])),
            problem.named.scale.sign * history[n].value(problem.belief),
            bound_text(solved.bound_of(history[n])),
        ]
        for n in shown
    )
    header = [
        "horizon" if solved.horizon else "backup",
        "plans",
        "value at the belief",
        "error bound",
    ]
    progress = table("", header, rows, cut_short(row=len(done) - len(shown)))
    if solved.horizon:
        return step("Carry on in the same way", progress)
    bound = (
        "If a backup improves no belief by more than d, all later ones together add at most "
        "d × discount / (1 - discount)."
        if problem.pomdp.discount < 1
        else "With no discount, the bound comes from an agent who sees the state and so does at "
        "least as well, and from a backup that improves no belief."
    )
    return step(
        "Back up until nothing is left to gain",
        "Each backup builds plans that are one step longer and keeps those that are best "
        "somewhere. Joining them into a graph gives a way to act for ever, whose exact value is "
        f"the start for the next backup. {bound}",
        progress,
        "The graphs of the backups before these could circle for ever at a loss."
        if done and done[0] > 1
        else None,
    )


def _every_plan(solved: Solved, census: Census) -> Step:
    problem, plans = solved.problem, census.history[-1]
    texts, live = words.in_full(problem, census.history), problem.live[:MOST_COLUMNS]
    within = words.intervals_within_action(problem, census)
    overall = words.census_intervals(problem, plans.vectors, census.overall)
    vectors = problem.named.scale.sign * plans.vectors[:, live]
    branching = len(plans) > problem.pomdp.n_actions

    def verdict(reason: str | None, span: words.Interval | None) -> str:
        return reason or (f"best from {words.span_text(span)}" if span else "best somewhere")

    def row(n: int) -> list[str | float]:
        alike = verdict(words.reason(census.within_action[n]), within[n])
        among_all = verdict(words.reason(census.overall[n]), overall[n])
        return [f"#{n} {texts[n]}", *vectors[n], *[alike] * branching, among_all]

    header = ["plan", *problem.named.states.labels(live)]
    return step(
        "Every plan, and why most are not needed" if branching else "Every plan",
        f"Without pruning there would be {counted(len(plans), 'plan')}. A plan is dominated if at "
        "every belief another is at least as good. This list has its own numbers, marked #."
        + (f" The intervals are of {words.x_label(problem)}." if len(problem.live) == 2 else ""),
        table(
            "",
            [*header, *["among those that start alike"] * branching, "among all"],
            map(row, range(min(len(plans), _MOST_PLANS))),
            cut_short(plan=len(plans) - _MOST_PLANS, state=len(problem.live) - MOST_COLUMNS),
        ),
    )


def _at_the_belief(solved: Solved) -> Step:
    problem, named = solved.problem, solved.problem.named
    if plans := solved.plans:
        vector = named.scale.sign * plans.vectors[solved.start_plan]
        held = problem.belief > 0
        how = (
            f"Weigh each vector by the belief. Plan {solved.start_plan} does best: "
            f"{sum_of_products(problem.belief[held], vector[held])} = "
            f"{number(vector @ problem.belief)}."
        )
    else:
        leaves = f", then use the plans for {counted(solved.run.backups, 'step')}"
        how = (
            f"Search the belief tree: try every action and every observation for "
            f"{counted(solved.tree_depth, 'step')}, updating the belief each time"
            f"{leaves * bool(solved.run.backups)}. On the way back, average over the observations "
            "and take the best action."
        )
    then = "optimally" if solved.exact else "as well as is known"
    caption = f"The value of starting with each action and then carrying on {then}"
    return step(
        "At your belief",
        how,
        vectors_table(caption, named.actions, {"value": solved.action_values}),
        f"Start with {marked(named.actions, solved.best)}, for "
        f"{amount(solved.value, named.scale.units)}."
        + (" The run was cut short, so this is not the full answer." if solved.stopped else ""),
    )
