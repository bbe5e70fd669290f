"""Chapter 12's inputs."""

from dataclasses import dataclass

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_pomdp_model, start_belief
from math_ai_agents.inputs.model_schema import pomdp_fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.models.arrays import Floats
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.budget import Budget

# How many numbers the report's alpha vectors may hold: unasked, and on request.
FEW_NUMBERS, MOST_NUMBERS = 5000, 20_000_000
# Nearer to 1, rounding errors divided by 1 − γ would swamp the bounds.
_LARGEST_DISCOUNT = 0.999999

SCHEMA = schema.record(
    {
        **pomdp_fields(),
        "time_limit": schema.time_limit(
            "Seconds after which to stop and report the best plan so far. Ctrl-C does the same.",
            default=10,
        ),
        "gap": schema.number(
            "Stop once the bounds are this close, in the units of the rewards. The default is a "
            "thousandth of the value.",
            minimum=0,
        ),
        "rounds": schema.integer(
            "Stop after this many rounds of search; 0 gives only the baselines. Unlike a time "
            "limit, this gives the same result every time.",
            minimum=0,
            maximum=1_000_000,
        ),
        "seed": schema.integer(
            "The same seed samples the same beliefs.", minimum=0, maximum=2**53, default=0
        ),
        "keep_vectors": schema.flag(
            f"Whether to report `alpha_vectors` even if they hold over {FEW_NUMBERS} numbers. "
            "A .alpha file needs them.",
            default=False,
        ),
    },
    required=("model",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. The `budget` has been running since before the model was read."""

    named: Named[POMDP]
    belief: Floats
    budget: Budget
    gap: float | None
    rounds: int | None
    seed: int
    keep_vectors: bool

    @property
    def pomdp(self) -> POMDP:
        return self.named.model


def read(fields: Fields) -> Problem:
    budget = Budget(fields.number("time_limit"))
    gap = fields.number("gap") if "gap" in fields else None
    rounds = fields.integer("rounds") if "rounds" in fields else None
    seed, keep_vectors = fields.integer("seed"), fields.flag("keep_vectors")
    named = read_pomdp_model(fields)
    if named.model.discount > _LARGEST_DISCOUNT:
        remedy = (
            f"These bounds need a discount of at most {_LARGEST_DISCOUNT}. Lower it, or use "
            "chapter 10, which also takes a horizon."
        )
        raise fields.section("model").error("discount", f"is {named.model.discount:.15g}", remedy)
    return Problem(named, start_belief(named, fields), budget, gap, rounds, seed, keep_vectors)
