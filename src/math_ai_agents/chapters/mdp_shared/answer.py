"""The values and best choices that a chapter reports, and the metrics made from them."""

from dataclasses import dataclass
from math import ceil, log10
from typing import Any

import numpy as np

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Bools, Floats
from math_ai_agents.models.mdp import MDP
from math_ai_agents.report.wording import marked
from math_ai_agents.solvers.mdp.optimum import solve_mdp
from math_ai_agents.solvers.mdp.undiscounted import Optimum, TooSlowError

TOLERANCE = 1e-6
MOST_CELLS = 100_000  # in a metric that is a table
MOST_WORK = 5_000_000_000  # sweeps times transitions

VALUES = {
    "values": Metric('The value of each state; "inf" or "-inf" if it is unbounded.', "states"),
    "policy": Metric("Every best action in each state; none in a terminal state.", "states"),
}
DETAILS = {
    "start_value": Metric("The value at the start, or its average under the starting belief."),
    "best_actions": Metric("Every best action at the start; null unless that is one state."),
    "q_values": Metric(
        "The value of taking each action first; null if it is not on offer. The whole table is "
        f"null if it has over {MOST_CELLS} cells.",
        "states",
        "actions",
    ),
}
UNBOUNDED = {
    "unbounded_states": Metric("The states whose value is infinite; null if there are none.")
}


@dataclass(frozen=True, eq=False)
class Answer:
    """`values` (by state) and `q` (by choice) have the user's sign; `best` marks choices."""

    named: Named[MDP]
    start: Floats
    values: Floats
    q: Floats
    best: Bools

    @property
    def start_state(self) -> int | None:
        possible = np.flatnonzero(self.start)
        return int(possible[0]) if len(possible) == 1 else None

    @property
    def start_value(self) -> float:
        possible = self.start > 0
        with np.errstate(invalid="ignore"):  # ∞ − ∞ is reported as undefined
            return float(self.start[possible] @ self.values[possible])


def metrics_of(answer: Answer, declared: dict[str, Metric], **own: Any) -> dict[str, Any]:
    """The shared metrics together with the chapter's `own`, in the declared order."""
    named, mdp = answer.named, answer.named.model
    policy, start, table = policy_lists(named, answer.best), answer.start_state, None
    if mdp.n_states * named.actions.size <= MOST_CELLS:
        table = np.full((mdp.n_states, named.actions.size), np.nan)
        table[mdp.state, mdp.action] = answer.q
    shared = {
        "values": answer.values,
        "policy": policy,
        "start_value": answer.start_value,
        "best_actions": None if start is None else list(policy[start]),
        "q_values": table,
        "unbounded_states": named.states.chosen(np.isinf(answer.values)) or None,
    }
    return {name: own[name] if name in own else shared[name] for name in declared}


def policy_lists(named: Named[MDP], best: Bools) -> list[list[Any]]:
    """The actions of the marked choices, as a list for each state."""
    mdp, actions = named.model, named.actions
    items = np.array(actions.names or range(actions.size), dtype=object)[mdp.action[best]].tolist()
    ends = np.cumsum(np.bincount(mdp.state[best], minlength=mdp.n_states)).tolist()
    return list(map(items.__getitem__, map(slice, [0, *ends], ends, strict=False)))


def usual_tolerance(mdp: MDP, optimum: Optimum | None = None) -> float:
    """1e-6, but less where rewards are tiny, and more where rounding hides so small an error."""
    largest = float(np.abs(mdp.reward).max())
    tolerance = TOLERANCE * (max(largest, 1e-290) if 0 < largest < 0.01 else 1)
    if optimum is not None and tolerance < optimum.error_bound:
        size = np.abs(optimum.values[np.isfinite(optimum.values)]).max(initial=0)
        if optimum.error_bound <= 1e-8 * size:
            return float(10.0 ** ceil(log10(optimum.error_bound)))
    return tolerance


def find_optimum(named: Named[MDP], tolerance: float) -> Optimum:
    """Solve the model, or say why it has no solution."""
    remedy = "Use a discount below 1, or a fixed horizon (chapter 4)."
    try:
        optimum = solve_mdp(named.model, tolerance)
    except TooSlowError:
        found = "is 1, and ending takes so many steps that the total cannot be computed"
        raise InputError(Fault("model.discount", found, remedy)) from None
    if not (undefined := np.isnan(optimum.values)).any():
        return optimum
    if named.model.discount < 1:
        raise InputError(Fault("model.discount", "is too close to 1", "Write 1, or a little less."))
    found = (
        f"is 1, and from {marked(named.states, undefined, 'and')} the total has no value: gains "
        "and losses both go on for ever, so it keeps swinging or is infinite both ways"
    )
    raise InputError(Fault("model.discount", found, remedy))


def check_work(mdp: MDP, field: str, sweeps: int) -> None:
    """Refuse more sweeps than this model can have in a minute or two."""
    if sweeps * mdp.transition.nnz > MOST_WORK:
        found = f"is {sweeps}, for a model with {mdp.transition.nnz} transitions"
        raise InputError(Fault(field, found, f"Use at most {MOST_WORK // mdp.transition.nnz}."))
