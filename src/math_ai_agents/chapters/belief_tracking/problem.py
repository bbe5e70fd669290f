"""Chapter 9's inputs."""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.chapters.belief_tracking.history import HISTORY, read_history
from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_pomdp_model, start_belief
from math_ai_agents.inputs.model_schema import pomdp_fields
from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.filtering.tracking import NOTHING_SEEN

# A step's work is its stored transition entries, plus this much for each state.
_WORK_PER_STATE = 20
MAX_WORK = 5_000_000_000

SCHEMA = schema.record({**pomdp_fields(planning=False), "history": HISTORY}, required=("model",))


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. `taken` and `seen` hold the action and the observation of each step."""

    pomdp: POMDP
    states: Axis
    actions: Axis
    signals: Axis
    belief: Floats
    taken: Ints
    seen: Ints

    @property
    def n_steps(self) -> int:
        return len(self.taken)

    def action_at(self, time: int) -> str:
        """The action of the step that ends at `time`, which is from 1 up."""
        return self.actions.label(self.taken[time - 1])

    def signal_at(self, time: int) -> str:
        signal = self.seen[time - 1]
        return "no look" if signal == NOTHING_SEEN else self.signals.label(signal)


def read(fields: Fields) -> Problem:
    named = read_pomdp_model(fields)
    pomdp, actions, signals = named.model, named.actions, named.observations
    taken, seen = fields.read(
        "history",
        lambda value, path: read_history(value, path, actions, signals),
        np.empty((2, 0), np.intp),
    )
    fields.check()
    sizes = np.array([moves.size for moves in pomdp.transition]) + _WORK_PER_STATE * pomdp.n_states
    if (work := int(sizes[taken].sum())) > MAX_WORK:
        remedy = (
            f"A model of this size can be followed for about {len(taken) * MAX_WORK // work} "
            "steps. Run the history in parts, each from the belief that the last one ended with."
        )
        raise fields.error("history", f"has {len(taken)} steps", remedy)
    return Problem(pomdp, named.states, actions, signals, start_belief(named, fields), taken, seen)
