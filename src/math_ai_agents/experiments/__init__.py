"""Five experiments on the repeated Tiger, in which opening a door hides the tiger afresh.

Each returns an `Experiment`: tables that show in Jupyter, and a figure for `plotting.figure_svg`.
Here b is the belief that the tiger is on the left. No number rests on a grid or on sampling.

>>> [row["opening_lead"] for row in e02_lookahead()["tables"]["lookaheads"]]
[2, 2, 3, 3, 3]
"""

from math_ai_agents.experiments.experiment import Experiment
from math_ai_agents.experiments.playing import e02_lookahead, e03_hearing, e05_discount
from math_ai_agents.experiments.values import e01_value_function, e04_planning_surplus

EXPERIMENTS = {
    "E01": e01_value_function,
    "E02": e02_lookahead,
    "E03": e03_hearing,
    "E04": e04_planning_surplus,
    "E05": e05_discount,
}

__all__ = [
    "EXPERIMENTS",
    "Experiment",
    "e01_value_function",
    "e02_lookahead",
    "e03_hearing",
    "e04_planning_surplus",
    "e05_discount",
]
