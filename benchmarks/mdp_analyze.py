"""Time chapter 5 from JSON text to JSON text, beside the bare solver on the same model.

    python benchmarks/mdp_analyze.py random 50000
    python benchmarks/mdp_analyze.py built-in 1000000

`built-in` is a grid typed as rows of text. The others are written out as objects keyed by name.
Peak memory is that of the whole process (on Linux), so each run takes one model.
"""

import argparse
import json
import resource
import time
from itertools import pairwise

import numpy as np
from mdp_models import MODELS

from math_ai_agents.core import analyze
from math_ai_agents.inputs.json_text import parse_json
from math_ai_agents.solvers.mdp.discounted import solve_discounted

DISCOUNT = 0.99


def written_out(mdp):
    states = [f"s{state}" for state in range(mdp.n_states)]
    actions = [f"a{action}" for action in range(mdp.choices_per_state)]
    transition, reward = {}, {}
    for index, action in enumerate(actions):
        matrix = mdp.transition[index :: len(actions)]
        entries = list(zip([states[s] for s in matrix.indices], matrix.data.tolist(), strict=True))
        rows = (dict(entries[start:stop]) for start, stop in pairwise(matrix.indptr))
        transition[action] = dict(zip(states, rows, strict=True))
        reward[action] = mdp.reward[index :: len(actions)].tolist()
    return {"states": states, "actions": actions, "transition": transition, "reward": reward}


def typed_grid(n_states):
    side = round(n_states**0.5)
    return {"builtin": "grid", "rows": ["." * side] * (side - 1) + ["." * (side - 1) + "+"]}


def timed(label, function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(f"{label:<18}{seconds:9.4f} s   peak so far {peak:.2f} GB")
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", choices=["built-in", *MODELS])
    parser.add_argument("states", type=int)
    parser.add_argument("--solver-only", action="store_true")
    arguments = parser.parse_args()

    analyze(5, {"model": typed_grid(400) | {"discount": DISCOUNT}})  # Imports are not timed.
    if arguments.model == "built-in":
        model = typed_grid(arguments.states)
    else:
        mdp = MODELS[arguments.model](arguments.states, DISCOUNT, np.random.default_rng(2027))
        timed("solve_discounted", solve_discounted, mdp)
        if arguments.solver_only:
            return
        model = written_out(mdp)
    text = json.dumps({"model": model | {"discount": DISCOUNT}})
    del model
    print(f"{len(text) / 1e6:.2f} MB of JSON")
    report = timed("analyze", analyze, 5, timed("read JSON", parse_json, text))
    assert report["metrics"]["converged"]
    timed("write JSON", json.dumps, report)


if __name__ == "__main__":
    main()
