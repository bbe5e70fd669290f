"""Time stationary distributions beside QuantEcon, then chapters 3 and 7 through `analyze`.

python benchmarks/chains_and_games.py
"""

from time import perf_counter

import numpy as np
from quantecon import MarkovChain
from scipy.sparse import csr_array, diags_array, eye_array, kron

from math_ai_agents import core
from math_ai_agents.plotting import figure_svg
from math_ai_agents.solvers.markov.chains import Chain


def timed(function, *arguments):
    """The best time in milliseconds of up to 20 runs within half a second, and the result."""
    times = []
    while len(times) < 20 and sum(times) < 0.5:
        start = perf_counter()
        result = function(*arguments)
        times.append(perf_counter() - start)
    return 1000 * min(times), result


def walk(n):
    ends = np.zeros(n)
    ends[[0, -1]] = 0.5
    return csr_array(diags_array([0.5, ends, 0.5], offsets=[-1, 0, 1], shape=(n, n)))


def chains(rng):
    for n in (10, 200, 2000):
        yield f"dense, {n} states", rng.dirichlet(np.ones(n), n)
    yield "line, 2000 states", walk(2000)
    line, same = walk(45), eye_array(45)
    yield "grid, 2025 states", csr_array(kron(line, same) + kron(same, line)) / 2


def keyed_chain(successors):
    names = [f"s{state}" for state in range(len(successors))]
    rows = [{names[state]: 1 / len(set(row)) for state in row} for row in successors]
    transition = dict(zip(names, rows, strict=True))
    return {"states": names, "transition": transition, "belief": "s0", "targets": names[-1]}


def reports(rng, n=100_000):
    yield "3: the agent case", 3, core.case(3, "agent")
    line = [(max(state - 1, 0), min(state + 1, n - 1)) for state in range(n)]
    yield f"3: line, {n} states, 100 steps", 3, keyed_chain(line) | {"steps": 100}
    tangle = keyed_chain(rng.integers(n, size=(n, 5)).tolist())
    yield f"3: random, {n} states, 10^12 steps", 3, tangle | {"steps": 10**12}
    for squares, slip in ((4, 0), (500, 0), (100, 0.1)):
        game = {"builtin": "row-game", "squares": squares, "slip": slip}
        yield f"7: row game, {squares} squares, slip {slip}", 7, {"game": game}
    names = [f"{sticks} left" for sticks in range(n)]
    moves = {"both": {names[k]: names[max(0, k - 3) : k] for k in range(1, n)}}
    game = {"states": names, "moves": moves, "payoff": {names[0]: [-1, 1]}, "start": names[-1]}
    yield f"7: sticks, {n} positions written out", 7, {"game": game}


def main():
    rng = np.random.default_rng(0)
    MarkovChain(np.full((2, 2), 0.5)).stationary_distributions  # noqa: B018 (compiles it)
    print("| Chain | Ours (ms) | QuantEcon (ms) | Largest relative difference |")
    for name, matrix in chains(rng):
        ours, found = timed(lambda matrix: Chain(matrix).stationary, matrix)
        peer, wanted = timed(lambda matrix: MarkovChain(matrix).stationary_distributions[0], matrix)
        print(f"| {name} | {ours:.2f} | {peer:.2f} | {np.abs(found / wanted - 1).max():.0e} |")
    figure_svg(core.analyze(7, core.case(7)))
    print("| Input | analyze (ms) | Figure (ms) |")
    for name, chapter, inputs in reports(rng):
        solving, report = timed(core.analyze, chapter, inputs)
        print(f"| {name} | {solving:.0f} | {timed(figure_svg, report)[0]:.0f} |")


if __name__ == "__main__":
    main()
