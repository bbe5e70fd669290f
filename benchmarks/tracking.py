"""Time filtering, smoothing and the most likely path, beside hmmlearn if it is installed.

    python benchmarks/tracking.py

hmmlearn has no actions, so the models have one. It runs in its default form, with logarithms,
and in its quicker scaled form, which can lose a state to underflow.
"""

from importlib.util import find_spec
from timeit import repeat

import numpy as np
from scipy.sparse import csr_array

from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.filtering.tracking import (
    filter_history,
    most_likely_path,
    smooth_history,
)

# States, successors of each state, steps.
CASES = ((2, 2, 100_000), (4, 4, 100_000), (12, 12, 100_000), (60, 60, 10_000), (870, 4, 300))
N_OBSERVATIONS = 3


def best_time(job):
    return f"{min(repeat(job, number=1, repeat=2)):.3f}"


def compare(n_states, n_successors, n_steps, rng):
    transition = np.zeros((n_states, n_states))
    for row in transition:
        successors = rng.choice(n_states, n_successors, replace=False)
        row[successors] = rng.dirichlet(np.ones(n_successors))
    sensor = rng.dirichlet(np.ones(N_OBSERVATIONS), n_states)
    belief = np.full(n_states, 1 / n_states)
    history = np.zeros(n_steps, int), rng.integers(N_OBSERVATIONS, size=n_steps)
    moves = transition if n_successors == n_states else csr_array(transition)
    pomdp = POMDP((moves,), (sensor,), np.zeros((1, n_states)), 1.0, np.zeros(n_states, bool))

    def smooth():
        return smooth_history(pomdp, filter_history(pomdp, belief, *history), *history)

    smoothing, path = (
        [best_time(smooth)],
        [best_time(lambda: most_likely_path(pomdp, belief, *history))],
    )
    if not find_spec("hmmlearn"):
        return [*smoothing, "-", "-", *path, "-"]
    from hmmlearn.hmm import CategoricalHMM

    seen = history[1][:, None]
    for form in ("log", "scaling"):
        peer = CategoricalHMM(n_states, n_features=N_OBSERVATIONS, implementation=form)
        peer.startprob_, peer.transmat_, peer.emissionprob_ = (
            belief @ transition,
            transition,
            sensor,
        )
        smoothing.append(best_time(lambda peer=peer: peer.predict_proba(seen)))
    assert np.allclose(peer.predict_proba(seen), smooth()[1:])
    return [*smoothing, *path, best_time(lambda: peer.decode(seen))]


if __name__ == "__main__":
    print("| States | Steps | Smooth: ours | hmmlearn | scaled | Path: ours | hmmlearn |")
    print("| --- " * 7 + "|")
    for n_states, n_successors, n_steps in CASES:
        cells = compare(n_states, n_successors, n_steps, np.random.default_rng(0))
        print(f"| {n_states} | {n_steps:,} | {' | '.join(cells)} |", flush=True)
