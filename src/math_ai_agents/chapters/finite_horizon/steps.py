"""Chapter 4's worked solution."""

from collections.abc import Iterator

from math_ai_agents.chapters.finite_horizon.solution import Solved
from math_ai_agents.chapters.mdp_shared.prose import actions_in
from math_ai_agents.chapters.mdp_shared.steps import (
    backup_formula,
    backup_lines,
    changing_states,
    inputs_step,
    q_table,
    shown_states,
    table_rows,
)
from math_ai_agents.report.steps import Step, cut_short, step, table, vectors_table
from math_ai_agents.report.wording import counted

MOST_STAGES = 4  # worked line by line


def worked_steps(solved: Solved) -> Iterator[Step]:
    problem, named = solved.problem, solved.problem.named
    yield inputs_step(
        named,
        f"The horizon is {counted(problem.horizon, 'step')}.",
        vectors_table("With no steps left", named.states, {"final value": problem.final_values})
        if problem.final_values.any()
        else "With no steps left, every state is worth 0.",
    )
    before = named.scale.sign * problem.final_values
    for stage in solved.stages[:MOST_STAGES]:
        first = stage.steps_left == 1
        yield step(
            f"With {counted(stage.steps_left, 'step')} left",
            "Work back from the end. Each action is judged by what it brings now and by the values "
            "with one step fewer." * first,
            backup_formula(named, "n") if first else None,
            backup_lines(named, before, stage.values),
        )
        before = stage.values
    yield _plan(solved)


def _plan(solved: Solved) -> Step:
    named, horizon, answer = solved.problem.named, solved.problem.horizon, solved.answer
    states, stages = shown_states(named), table_rows(horizon)
    changing = changing_states(named, [phase.best for phase in solved.phases])
    unshown = len(named.model.active) - len(states)
    return step(
        "The whole plan",
        table(
            "The value of each state (column)",
            ["steps left", *named.states.labels(states)],
            ([n, *solved.history[n]] for n in stages),
            cut_short(row=horizon - len(stages), state=unshown),
        ),
        table(
            "The best action in each state (column)",
            ["steps left", *named.states.labels(changing)],
            ([p.label, *(actions_in(named, p.best, s) for s in changing)] for p in solved.phases),
            cut_short(
                row=solved.n_phases - len(solved.phases),
                state=len(named.model.active) - len(changing),
            ),
        ),
        q_table(
            named, f"Q-values with {counted(horizon, 'step')} left", answer.q, answer.best, "best"
        ),
    )
