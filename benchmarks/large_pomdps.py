"""Chapter 12 beside SARSOP: how soon it has SARSOP's lower bound, and the gap at the end.

    MAA_MODELS=FOLDER python benchmarks/large_pomdps.py [--seconds 20] [MODEL ...]

The folder holds the .pomdp files; SARSOP's `pomdpsol` must be on PATH. Each solver has one core.
SARSOP's clock starts after it has read the model. Ours starts as `analyze` is called, in a fresh
process, so it includes checking the model and importing SciPy.
"""

import argparse
import math
import os
import re
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from math_ai_agents import core

ROCK_SAMPLE = "RockSample(7,8)"
MODELS = ("hallway", "hallway2", "TagAvoid", ROCK_SAMPLE)


def ours(path, seconds):
    model = core.load_model(path) if path else {"builtin": "rock-sample", "size": 7, "rocks": 8}
    start = time.perf_counter()
    metrics = core.analyze(12, {"model": model, "time_limit": seconds, "gap": 0})["metrics"]
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    return metrics, time.perf_counter() - start, megabytes


def sarsop(path, seconds, folder):
    """Its last lower and upper bound, or None if it reports none in three times the limit."""
    command = ["pomdpsol", "--timeout", str(seconds), "-o", f"{folder}/policy", path]
    try:
        run = subprocess.run(command, capture_output=True, text=True, timeout=3 * seconds)
    except subprocess.TimeoutExpired:
        return None
    rows = re.findall(r"^ [\d.]+ +\d+ +\d+ +(\S+) +(\S+)", run.stdout, re.MULTILINE)
    return tuple(map(float, rows[-1])) if rows else None


def rock_sample_pomdpx(size=7, n_rocks=8):
    """The built-in model in factored form, with the rover's square declared as seen."""
    from math_ai_agents.models.rock_sample import CRASH, MOVES, PRIZE, rock_squares

    rocks = rock_squares(size, n_rocks)
    squares = {(x, y): f"s{x}_{y}" for x in range(size) for y in range(size)}
    checks = [f"check{n}" for n in range(n_rocks)]
    before, after = (" ".join(f"rock{n}_{t}" for n in range(n_rocks)) for t in (0, 1))

    def pattern(rock=None, word="*"):
        return " ".join(word if n == rock else "*" for n in range(n_rocks))

    def table(variable, parents, entries, tags=("CondProb", "ProbTable")):
        rows = "\n".join(
            f"<Entry><Instance>{case}</Instance><{tags[1]}>{numbers}</{tags[1]}></Entry>"
            for case, numbers in entries
        )
        head = f"<Var>{variable}</Var><Parent>{parents}</Parent>"
        return f'<{tags[0]}>{head}<Parameter type="TBL">{rows}</Parameter></{tags[0]}>\n'

    def variable(name, values, seen):
        names = f'vnamePrev="{name}_0" vnameCurr="{name}_1" fullyObs="{seen}"'
        return f"<StateVar {names}><ValueEnum>{values}</ValueEnum></StateVar>\n"

    moves, rewards, readings = [("* end end", 1)], [], [(f"* * {pattern()} -", "1 0")]
    for (x, y), here in squares.items():
        for move, (right, up) in MOVES.items():
            moves.append((f"{move} {here} {squares.get((x + right, y + up), 'end')}", 1))
            if (x + right, y + up) not in squares:
                rewards.append((f"{move} {here} {pattern()}", PRIZE if right == 1 else CRASH))
        for n, rock in enumerate(rocks):
            right = (1 + 2 ** (-math.dist((x, y), rock) / 20)) / 2
            moves.append((f"check{n} {here} {here}", 1))
            chances = f"{1 - right:.6f} {right:.6f} {right:.6f} {1 - right:.6f}"
            readings.append((f"check{n} {here} {pattern(n, '-')} -", chances))
        moves.append((f"sample {here} {here if (x, y) in rocks else 'end'}", 1))
        if (x, y) not in rocks:
            rewards.append((f"sample {here} {pattern()}", CRASH))
    variables = variable("rover", " ".join([*squares.values(), "end"]), "true")
    start = table("rover_0", "null", [(squares[0, size // 2], 1)])
    steps = table("rover_1", "action rover_0", moves)
    for n, rock in enumerate(rocks):
        variables += variable(f"rock{n}", "bad good", "false")
        start += table(f"rock{n}_0", "null", [("-", "uniform")])
        fate = [("* * - -", "1 0 0 1"), (f"sample {squares[rock]} * -", "1 0")]
        steps += table(f"rock{n}_1", f"action rover_0 rock{n}_0", fate)
        for word, reward in (("good", PRIZE), ("bad", -PRIZE)):
            rewards.append((f"sample {squares[rock]} {pattern(n, word)}", reward))
    actions = " ".join([*MOVES, *checks, "sample"])
    sensor = table("reading", f"action rover_1 {after}", readings)
    pay = table("reward", f"action rover_0 {before}", rewards, ("Func", "ValueTable"))
    return f"""<?xml version="1.0"?>
<pomdpx version="1.0"><Discount>0.95</Discount>
<Variable>{variables}<ObsVar vname="reading"><ValueEnum>ogood obad</ValueEnum></ObsVar>
<ActionVar vname="action"><ValueEnum>{actions}</ValueEnum></ActionVar>
<RewardVar vname="reward"/></Variable>
<InitialStateBelief>{start}</InitialStateBelief>
<StateTransitionFunction>{steps}</StateTransitionFunction>
<ObsFunction>{sensor}</ObsFunction><RewardFunction>{pay}</RewardFunction></pomdpx>
"""


def compare(name, seconds):
    path = None if name == ROCK_SAMPLE else Path(os.environ["MAA_MODELS"], f"{name}.pomdp")
    with TemporaryDirectory() as folder:
        factored = Path(folder, "rocks.pomdpx")
        if path is None:
            factored.write_text(rock_sample_pomdpx())
        theirs = sarsop(path or factored, seconds, folder)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        metrics, took, megabytes = pool.submit(ours, path, seconds).result()
    low, high = metrics["lower_bound"], metrics["upper_bound"]
    their_cells, caught_up = ["no answer", "-"], "-"
    if theirs:
        their_cells = [f"{theirs[0]:.4f} to {theirs[1]:.4f}", f"{theirs[1] - theirs[0]:.3f}"]
        times = [row["seconds"] or took for row in metrics["history"] if row["lower"] >= theirs[0]]
        caught_up = f"{times[0]:.2f} s" if times else "never"
    own = [f"{low:.4f} to {high:.4f}", f"{high - low:.3f}", caught_up]
    return [name, *their_cells, *own, f"{took:.1f} s", f"{megabytes:.0f} MB"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--seconds", type=float, default=20)
    arguments = parser.parse_args()
    if "MAA_MODELS" not in os.environ or not shutil.which("pomdpsol"):
        print("Skipped: this needs MAA_MODELS, and pomdpsol on PATH.", file=sys.stderr)
        return
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the processes that are started from here
    print("| Model | SARSOP | Gap | Chapter 12 | Gap | Has SARSOP's lower bound | Took | Memory |")
    print("| --- |" + " --: |" * 7)
    for name in arguments.models:
        print("|", " | ".join(compare(name, arguments.seconds)), "|", flush=True)


if __name__ == "__main__":
    main()
