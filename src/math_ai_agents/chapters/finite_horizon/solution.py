"""Chapter 4's numbers, with the user's sign."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.finite_horizon.problem import Problem
from math_ai_agents.chapters.mdp_shared.answer import (
    DETAILS,
    VALUES,
    Answer,
    metrics_of,
    policy_lists,
)
from math_ai_agents.chapters.mdp_shared.steps import shown_states
from math_ai_agents.chapters.progress import progress
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.report.steps import MOST_ROWS
from math_ai_agents.solvers.mdp.backward_induction import Stage, backward_induction

MOST_LISTED = 300_000  # stages times states

METRICS = {
    **VALUES,
    **DETAILS,
    "policy_settles_at": Metric(
        "The fewest steps left from which the policy stays the same up to the horizon."
    ),
    "values_by_steps_left": Metric(
        f"Entry n holds the values with n steps left, up to {MOST_LISTED} numbers in all.",
        "stages",
        "states",
    ),
    "policy_by_steps_left": Metric(
        "Entry n holds the policy with n steps left, for the same n.", "stages", "states"
    ),
}


@dataclass(frozen=True, eq=False)
class Phase:
    """The best choices are the same from `fewest` to `most` steps left.

    `values` are those with `most` steps left, with the user's sign.
    """

    fewest: int
    most: int
    best: Bools
    values: Floats

    @property
    def label(self) -> str:
        return str(self.most) if self.fewest == self.most else f"{self.fewest} to {self.most}"


@dataclass(frozen=True, eq=False)
class Solved:
    """`stages` are the first ones, maximised. `history` follows the shown states from stage 0."""

    problem: Problem
    answer: Answer
    stages: list[Stage]
    listed: int
    history: Floats
    phases: list[Phase]  # the last ones
    n_phases: int


def solve(problem: Problem) -> Solved:
    named, mdp, horizon = problem.named, problem.named.model, problem.horizon
    sign, states = named.scale.sign, shown_states(named)
    listed = min(horizon, MOST_LISTED // mdp.n_states)
    stages: list[Stage] = []
    phases: list[Phase] = []
    history, n_phases = [problem.final_values[states]], 0
    induction = backward_induction(mdp, horizon, sign * problem.final_values)
    for stage in progress(induction, "step", horizon):
        if stage.steps_left <= max(listed, 2):
            stages.append(stage)
        values = sign * stage.values
        history.append(values[states])
        if phases and np.array_equal(stage.best, phases[-1].best):
            phases[-1] = Phase(phases[-1].fewest, stage.steps_left, stage.best, values)
        else:
            phases.append(Phase(stage.steps_left, stage.steps_left, stage.best, values))
            del phases[:-MOST_ROWS]
            n_phases += 1
    answer = Answer(named, problem.start, values, sign * stage.q, stage.best)
    return Solved(problem, answer, stages, listed, np.array(history), phases, n_phases)


def metrics(solved: Solved) -> dict[str, Any]:
    problem, named, stages = solved.problem, solved.problem.named, solved.stages[: solved.listed]
    values = [problem.final_values, *(named.scale.sign * stage.values for stage in stages)]
    bests = [np.zeros_like(solved.answer.best), *(stage.best for stage in stages)]
    return metrics_of(
        solved.answer,
        METRICS,
        policy_settles_at=solved.phases[-1].fewest,
        values_by_steps_left=np.array(values) if stages else None,
        policy_by_steps_left=[policy_lists(named, best) for best in bests] if stages else None,
    )
