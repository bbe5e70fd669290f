"""Chapter 10's inputs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_pomdp_model, start_belief
from math_ai_agents.inputs.model_schema import pomdp_fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.exact.alpha_vectors import live_states
from math_ai_agents.solvers.exact.belief_tree import DEEPEST

SCHEMA = schema.record(
    {
        **pomdp_fields(),
        "horizon": schema.integer(
            "How many steps are left, each with its reward. Leave it out to plan for ever.",
            minimum=1,
            maximum=100_000,
        ),
        "tolerance": schema.number(
            "Without a horizon, stop once the value is proven to be this close to the optimum at "
            "every belief. The default is 1e-8 of the size of the values, or 1e-6 of it once "
            "there are over 300 plans.",
            exclusiveMinimum=0,
        ),
        "search": schema.choice(
            '"vectors" finds the plans for every belief. "tree" searches from the one belief only, '
            'which reaches short horizons of large models. "auto" turns to the tree when the '
            "vectors get laborious and the tree is small.",
            "auto",
            "vectors",
            "tree",
        ),
        "time_limit": schema.time_limit(
            "Seconds after which to stop and report the last finished horizon.", default=30
        ),
        "memory_limit": schema.number(
            "Megabytes for the solver's working arrays, beyond which it stops in the same way.",
            minimum=1,
            maximum=1_000_000,
            default=1000,
        ),
    },
    required=("model",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. A `horizon` of None means for ever."""

    named: Named[POMDP]
    belief: Floats
    horizon: int | None
    tolerance: float | None
    search: str
    time_limit: float
    memory_limit: float

    @property
    def pomdp(self) -> POMDP:
        return self.named.model

    @cached_property
    def live(self) -> Ints:
        """The states in which something can still happen."""
        return np.flatnonzero(live_states(self.pomdp))


def read(fields: Fields) -> Problem:
    horizon, tolerance = fields.integer("horizon") or None, fields.number("tolerance") or None
    search = fields.choice("search")
    limits = fields.number("time_limit"), fields.number("memory_limit")
    if search == "tree" and ("horizon" not in fields or (horizon or 0) > DEEPEST):
        fields.refuse("search", 'is "tree"', f'A tree needs a "horizon" of at most {DEEPEST}.')
    named = read_pomdp_model(fields)
    if horizon and tolerance:
        fields.notes.append("The tolerance plays no part, because a horizon is given.")
    return Problem(named, start_belief(named, fields), horizon, tolerance, search, *limits)
