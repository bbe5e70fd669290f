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
from scipy.sparse import csr_array

from math_ai_agents import core
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.belief_policies import VectorPolicy
from math_ai_agents.solvers.play import Play
from math_ai_agents.solvers.simulation import simulate, summarise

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
    states = np.arange(n_states)
    moves = [
        csr_array((np.ones(n_states), (states, (states + action * n_secrets) % n_states)))
        for action in range(n_actions)
    ]
    hints = rng.uniform(0.2, 0.8, (n_actions, n_states))
    sensors = [np.column_stack((hint, 1 - hint)) for hint in hints]
    reward = rng.normal(size=(n_actions, n_states))
    pomdp = POMDP(tuple(moves), tuple(sensors), reward, 0.95, np.zeros(n_states, bool))
    return Play(pomdp, (states < n_secrets) / n_secrets, np.zeros(n_actions, bool))


def sparse():
    play, rng = ring_of_rooms(), np.random.default_rng(1)
    n_states, n_actions = play.pomdp.n_states, play.pomdp.n_actions
    policy = VectorPolicy(rng.normal(size=(100, n_states)), np.arange(100) % n_actions, n_actions)
    start = time.perf_counter()
    sample = summarise(list(simulate(play, policy, 40, 40, 1000, rng)))
    seconds = time.perf_counter() - start
    print(f"{n_states} states, 100 vectors, {sample.runs} runs of 40 steps: {seconds:.2f} s")


def files():
    if not (folder := os.environ.get("MAA_MODELS")):
        print("files: skipped, since MAA_MODELS is not set")
        return
    for name in ("cheese.95", "shuttle.95", "4x3.95", "hallway", "TagAvoid"):
        inputs = {"model": core.load_model(Path(folder, f"{name}.pomdp")), "lookahead": 2}
        start = time.perf_counter()
        metrics = core.analyze(11, inputs)["metrics"]
        seconds = time.perf_counter() - start
        print(
            f"{name:11} {metrics['evaluation']:9} {metrics['simulated_runs']} runs {seconds:.2f} s"
        )


if __name__ == "__main__":
    for part in (tiger, sparse, files):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
