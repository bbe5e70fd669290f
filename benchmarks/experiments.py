"""Time the five Tiger experiments from cold, and chapter 11 on larger models.

    python benchmarks/experiments.py [tiger] [sparse] [files]

`tiger` starts a new process for each repeat, so that no cache is warm; only the import of the
package is outside the clock. `files` needs the folder of .pomdp files in MAA_MODELS.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import numpy as np

from math_ai_agents import core

REPEATS = 9
COLD_RUN = """
import json, time
from math_ai_agents.experiments import EXPERIMENTS
seconds = {}
for name, experiment in EXPERIMENTS.items():
    start = time.perf_counter()
    experiment()
    seconds[name] = time.perf_counter() - start
print(json.dumps(seconds | {"together": sum(seconds.values())}))
"""


def tiger():
    command = [sys.executable, "-c", COLD_RUN]
    runs = [json.loads(subprocess.check_output(command)) for _ in range(REPEATS)]
    for name in runs[0]:
        times = [1000 * run[name] for run in runs]
        print(f"{name:9} median {median(times):5.1f} ms, slowest {max(times):5.1f} ms")


def ring_of_rooms(n_rooms=48, n_secrets=250, n_actions=10):
    """The agent knows its room but not the secret, of which each action gives a noisy hint."""
    rng, n_states = np.random.default_rng(0), n_rooms * n_secrets
    names = [f"s{state}" for state in range(n_states)]
    hints = rng.uniform(0.2, 0.8, (n_actions, n_states))
    return {
        "states": names,
        "transition": [
            [{names[(state + action * n_secrets) % n_states]: 1} for state in range(n_states)]
            for action in range(n_actions)
        ],
        "observation": np.stack((hints, 1 - hints), axis=-1),
        "reward": rng.normal(size=(n_actions, n_states)),
        "discount": 0.95,
        "start": (np.arange(n_states) < n_secrets) / n_secrets,
    }


def evaluate(name, **inputs):
    start = time.perf_counter()
    metrics = core.analyze(11, inputs | {"compare": 0})["metrics"]
    seconds = time.perf_counter() - start
    print(f"{name:26} {metrics['evaluation']:9} {metrics['simulated_runs']} runs {seconds:.2f} s")


def sparse():
    model, vectors = ring_of_rooms(), np.random.default_rng(1).normal(size=(100, 12_000))
    actions = np.arange(100) % 10
    evaluate("12,000 states, lookahead 2", model=model, lookahead=2)
    evaluate("12,000 states, 100 vectors", model=model, alpha_vectors=vectors, plan_actions=actions)


def files():
    if not (folder := os.environ.get("MAA_MODELS")):
        print("files: skipped, since MAA_MODELS is not set")
        return
    for name in ("cheese.95", "shuttle.95", "4x3.95", "hallway", "TagAvoid"):
        evaluate(name, model=core.load_model(Path(folder, f"{name}.pomdp")), lookahead=2)


if __name__ == "__main__":
    # Pay for the imports before the clock starts.
    core.analyze(11, {"model": {"builtin": "tiger"}, "lead": 60, "compare": 0})
    for part in (tiger, sparse, files):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
