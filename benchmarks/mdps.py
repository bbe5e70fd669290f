"""Race `solve_discounted` against QuantEcon, mdpsolver and pymdptoolbox at an accuracy of 1e-6.

    pip install -e ".[bench]" MDPSOLVER  # a checkout of github.com/areenberg/MDPSolver
    python benchmarks/mdps.py --models random grid chain --states 100 10000 --discounts 0.99

Each method runs in a forked process (so not on Windows), which is stopped once it cannot win.
Converting the model to a peer's format is not timed. Grids need a square number of states.
"""

import argparse
import multiprocessing
import signal
import time
import warnings
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise, product
from statistics import geometric_mean

import mdpsolver
import numpy as np
from mdp_models import MODELS
from mdptoolbox.mdp import PolicyIteration, ValueIteration
from quantecon.markov import DiscreteDP

from math_ai_agents.solvers.mdp.discounted import solve_discounted

ACCURACY = 1e-6
NO_CAP = 10**9
# A peer is stopped at this multiple of our time, and then counts as only this much slower.
MOST_SPEEDUP = 30
# pymdptoolbox builds state-by-state arrays in full, even for a sparse model.
MOST_TOOLBOX_STATES = 2000


def ours(mdp):
    """Like every entrant, set up a fresh solver and return the call to be timed."""
    fresh = replace(mdp)
    return lambda: solve_discounted(fresh, ACCURACY).values


def quantecon(mdp, **options):
    problem = DiscreteDP(mdp.reward, mdp.transition, mdp.discount, mdp.state, mdp.action)
    # Its values are within epsilon / 2.
    return lambda: problem.solve(epsilon=2 * ACCURACY, max_iter=NO_CAP, **options).v


@cache
def nested_lists(mdp):
    def nest(entries):
        rows = [entries[start:stop] for start, stop in pairwise(mdp.transition.indptr.tolist())]
        return [rows[start:stop] for start, stop in pairwise(mdp.first_choice.tolist())]

    return {
        "rewards": mdp.reward.reshape(mdp.n_states, -1).tolist(),
        "tranMatProbs": nest(mdp.transition.data.tolist()),
        "tranMatColumns": nest(mdp.transition.indices.tolist()),
    }


def mdp_solver(mdp, **options):
    model = mdpsolver.model()
    model.mdp(discount=mdp.discount, **nested_lists(mdp))

    def solve():
        model.solve(tolerance=ACCURACY, **options)
        return model.getValueVector()

    return solve


def toolbox(mdp, method, **options):
    width = mdp.choices_per_state
    matrices = [mdp.transition[action::width].toarray() for action in range(width)]
    reward = mdp.reward.reshape(-1, width)
    solver = method(matrices, reward, mdp.discount, **options)

    def solve():
        solver.run()
        return solver.V

    return solve


PEERS = {
    "QuantEcon mpi": partial(quantecon, method="mpi"),
    "QuantEcon mpi k=100": partial(quantecon, method="mpi", k=100),
    "QuantEcon pi": partial(quantecon, method="pi"),
    "QuantEcon vi": partial(quantecon, method="vi"),
    "mdpsolver mpi": partial(mdp_solver, algorithm="mpi"),
    "mdpsolver mpi serial": partial(mdp_solver, algorithm="mpi", parallel=False),
    "mdpsolver mpi gs": partial(mdp_solver, algorithm="mpi", update="gs"),
    "mdpsolver pi": partial(mdp_solver, algorithm="pi"),
    "mdpsolver vi": partial(mdp_solver, algorithm="vi"),
    "mdpsolver vi serial": partial(mdp_solver, algorithm="vi", parallel=False),
    "pymdptoolbox pi": partial(toolbox, method=PolicyIteration, max_iter=NO_CAP),
    "pymdptoolbox vi": partial(toolbox, method=ValueIteration, epsilon=ACCURACY),
}


def reference_values(mdp):
    """Values within ACCURACY / 100, as checked by a backup that uses none of our solvers."""
    values = solve_discounted(mdp, ACCURACY / 1000).values
    q = mdp.reward + mdp.discount * (mdp.transition @ values)
    residual = np.abs(q.reshape(mdp.n_states, -1).max(axis=1) - values).max()
    assert residual / (1 - mdp.discount) <= ACCURACY / 100
    return values


def race(entrant, mdp, reference, limit):
    """The best time of up to five runs and the largest error, or None if stopped at `limit`."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run():
        times = []
        while len(times) < 5 and sum(times) < 0.25:
            solve = entrant(mdp)
            # The extra time lets a first run warm the caches.
            signal.setitimer(signal.ITIMER_REAL, limit + 0.03)
            start = time.perf_counter()
            values = solve()
            times.append(time.perf_counter() - start)
            signal.setitimer(signal.ITIMER_REAL, 0)
            sender.send((min(times), np.abs(np.asarray(values) - reference).max()))

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    sender.close()
    result = None
    try:
        while True:
            result = receiver.recv()
    except EOFError:
        process.join()
    if process.exitcode not in (0, -signal.SIGALRM):
        raise RuntimeError(f"An entrant crashed with exit code {process.exitcode}.")
    return result


def compare(mdp, peers, verbose):
    """Our time and error, and the name and time of the fastest peer that was accurate enough."""
    reference = reference_values(mdp)
    our_time, our_error = race(ours, mdp, reference, limit=3600)
    assert our_error <= ACCURACY
    if any(name.startswith("mdpsolver") for name in peers):
        nested_lists.cache_clear()
        nested_lists(mdp)
    winner, best = "all stopped", MOST_SPEEDUP * our_time
    for name in peers:
        if name.startswith("pymdptoolbox") and mdp.n_states > MOST_TOOLBOX_STATES:
            continue
        result = race(PEERS[name], mdp, reference, limit=1.1 * best)
        if verbose:
            print(f"    {name}:", "{:.4f} s, error {:.1e}".format(*result) if result else "stopped")
        if result and result[0] < best and result[1] <= 1.01 * ACCURACY:
            winner, best = name, result[0]
    return our_time, our_error, winner, best


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--states", nargs="+", type=int, default=[100, 1024, 10_000])
    parser.add_argument("--discounts", nargs="+", type=float, default=[0.9, 0.99, 0.999])
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=list(PEERS))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--verbose", action="store_true", help="show every peer's time and error")
    arguments = parser.parse_args()

    warnings.simplefilter("ignore")
    warm_up = MODELS["random"](100, 0.9, np.random.default_rng(0))
    for method in ("mpi", "pi", "vi"):
        quantecon(warm_up, method=method)()  # Numba compiles on the first call.

    print(
        "| Model | States | Discount | Ours (ms) | Error | Fastest peer | Its time (ms) | Ratio |"
    )
    print("| --- " * 8 + "|")
    ratios = defaultdict(list)
    for name, states, discount in product(arguments.models, arguments.states, arguments.discounts):
        mdp = MODELS[name](states, discount, np.random.default_rng(arguments.seed))
        our_time, error, winner, best = compare(mdp, arguments.peers, arguments.verbose)
        for group in (name, f"every {name.split('-')[0]} model", f"{states:,} states", "all"):
            ratios[group].append(best / our_time)
        print(
            f"| {name} | {states:,} | {discount} | {1000 * our_time:,.2f} | {error:.0e} "
            f"| {winner} | {1000 * best:,.2f} | {best / our_time:.1f} |",
            flush=True,
        )
    for group, values in sorted(ratios.items()):
        print(f"{group}: geometric mean {geometric_mean(values):.2f}, least {min(values):.2f}")


if __name__ == "__main__":
    main()
