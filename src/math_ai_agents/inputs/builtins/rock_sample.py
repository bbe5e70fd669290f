"""The parameters of the built-in RockSample."""

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.named import Builtin, Named
from math_ai_agents.models.pomdp import POMDP
lazy from math_ai_agents.models.rock_sample import MOVES, OBSERVATIONS, rock_sample, rock_squares

_MOST_STATES = 250_000


def _build(fields: Fields) -> Named[POMDP]:
    size, rocks = fields.integer("size"), fields.integer("rocks")
    half_distance, discount = fields.number("half_distance"), fields.number("discount")
    if 0 < size * size < rocks:
        fields.refuse(
            "rocks", f"found {rocks}", f"A grid of size {size} holds {size * size} at most."
        )
    elif (states := size * size * 2**rocks + 1) > _MOST_STATES:
        found = f"is {rocks}, which with size {size} makes {states} states"
        fields.refuse("rocks", found, f"Lower either, to have at most {_MOST_STATES}.")
    fields.check()
    squares = rock_squares(size, rocks)
    pomdp, start = rock_sample(size, squares, half_distance, discount)
    fields.notes.append(
        f"The rocks lie at {', '.join(f'({x},{y})' for x, y in squares)}, counted east and north "
        "from 0. A state names the rover's square and each rock, G for good and B for bad. The "
        f"discount is {discount:g}."
    )
    patterns = ["".join("BG"[n >> rock & 1] for rock in range(rocks)) for n in range(2**rocks)]
    names = [f"({x},{y})-{each}" for x in range(size) for y in range(size) for each in patterns]
    return Named(
        pomdp,
        Axis("states", [*names, "end"]),
        Axis("actions", [*MOVES, *(f"check-{n + 1}" for n in range(rocks)), "sample"]),
        Axis("observations", OBSERVATIONS),
        start=start,
    )


ROCK_SAMPLE = Builtin(
    "rock-sample",
    "Smith and Simmons's rover. Sampling a good rock pays 10 and a bad one costs 10, and checks "
    "from afar are unreliable. Leaving to the east pays 10. Leaving any other way, or sampling "
    "bare ground, costs 100 and ends the mission.",
    {
        "size": schema.integer("The side of the square grid.", minimum=1, maximum=19, default=4),
        "rocks": schema.integer(
            "The number of rocks. With size 7 and 8 rocks they lie where the published problem "
            "has them; the report lists their squares.",
            minimum=1,
            maximum=14,
            default=4,
        ),
        "half_distance": schema.number(
            "The distance at which a check is right 3 times in 4.", minimum=1e-9, default=20
        ),
        "discount": schema.discount(0.95),
    },
    _build,
)
