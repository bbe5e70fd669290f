"""Time the loading of .pomdp files, beside pomdp-solve and rl_parsers where they are installed.

    MAA_MODELS=FOLDER python benchmarks/pomdp_files.py [NAME or FILE ...]

Each reader runs in a process of its own, which gives its peak memory.
"""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from itertools import product
from math import dist
from pathlib import Path
from tempfile import TemporaryDirectory

PUBLIC = ("tiger.95", "hallway2", "aloha.10", "machine", "TagAvoid")
REPEATS = 3
PATIENCE = 40  # seconds

# Imports stay outside the clock, and inside the peak memory.
TIMER = """
import re, sys, time
{setup}
start = time.perf_counter()
{load}
print(time.perf_counter() - start)
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""
OURS = TIMER.format(
    setup="import scipy.sparse; from math_ai_agents.inputs.pomdp_file import read_pomdp",
    load="read_pomdp(sys.argv[1]).pomdp()",
)
RL_PARSERS = TIMER.format(
    setup="import resource; resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))\n"
    "from rl_parsers.pomdp import parse",
    load="parse(open(sys.argv[1]).read())",
)
POMDP_SOLVE = TIMER.format(
    setup="import subprocess",
    load="run = subprocess.run(['pomdp-solve', '-pomdp', sys.argv[1]], capture_output=True,"
    f" timeout={PATIENCE - 1})\nassert b'probability sum' in (run.stdout + run.stderr).lower()",
)


def rock_sample(size=7, rocks=((2, 0), (0, 1), (3, 1), (6, 3), (2, 4), (3, 4), (5, 5), (1, 6))):
    """The lines of a model of the size of RockSample(7,8), by Smith and Simmons (2004)."""
    moves = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
    checks = [f"check{rock}" for rock in range(len(rocks))]
    states = list(product(range(size), range(size), range(2 ** len(rocks))))

    def name(x, y, good):
        return f"s{x}-{y}-{good:0{len(rocks)}b}" if 0 <= min(x, y) <= max(x, y) < size else "end"

    yield "discount: 0.95\nvalues: reward\nobservations: good bad"
    yield f"actions: {' '.join(moves)} {' '.join(checks)} sample"
    yield f"states: {' '.join(name(*state) for state in states)} end"
    yield "T: * : end : end 1\nO: * : end : good 1"
    for x, y, good in states:
        here = name(x, y, good)
        for move, (east, north) in moves.items():
            yield f"T: {move} : {here} : {(there := name(x + east, y + north, good))} 1"
            yield f"O: {move} : {here} : good 1"
            if there == "end":
                yield f"R: {move} : {here} : * : * {10 if move == 'east' else -100}"
        for rock, check in enumerate(checks):
            right = round((1 + 2 ** (-dist((x, y), rocks[rock]) / 20)) / 2, 6)
            says_good = right if good >> rock & 1 else 1 - right
            yield f"T: {check} : {here} : {here} 1"
            yield f"O: {check} : {here} : good {says_good:.6f}"
            yield f"O: {check} : {here} : bad {1 - says_good:.6f}"
        bit = 1 << rocks.index((x, y)) if (x, y) in rocks else 0
        yield f"T: sample : {here} : {name(x, y, good & ~bit)} 1\nO: sample : {here} : good 1"
        yield f"R: sample : {here} : * : * {10 if good & bit else -10}"


def measure(program, path):
    """The best time in seconds with its peak memory in MB, or the reason that there is none."""
    results = []
    for _ in range(REPEATS):
        command = [sys.executable, "-c", program, str(path)]
        try:
            run = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            return f"over {PATIENCE} s"
        if run.returncode:
            reasons = {"MemoryError": "over 2 GB", "TimeoutExpired": f"over {PATIENCE - 1} s"}
            return next((text for error, text in reasons.items() if error in run.stderr), "fails")
        seconds, kilobytes = map(float, run.stdout.split()[-2:])
        results.append((seconds, kilobytes / 1000))
        if seconds > 5:
            break
    return min(results)


def cell(result, memory=True):
    if isinstance(result, str):
        return result
    return f"{result[0]:.3f} s" + (f", {result[1]:.0f} MB" if memory else "")


def main(names):
    print("| File | Size | Ours | pomdp-solve | rl_parsers |\n| --- | --- | --- | --- | --- |")
    with TemporaryDirectory() as scratch:
        for name in names:
            if name == "rock-sample":
                path = Path(scratch, "rock-sample.pomdp")
                path.write_text("\n".join(rock_sample()))
            elif name not in PUBLIC:
                path = Path(name).resolve()
            elif "MAA_MODELS" in os.environ:
                path = Path(os.environ["MAA_MODELS"], f"{name}.pomdp").resolve()
            else:
                print(f"Skipped {name}: MAA_MODELS names no folder of models.", file=sys.stderr)
                continue
            # pomdp-solve cannot just load, so one spoilt row stops it at its check of the sums.
            spoilt = Path(scratch, "spoilt.pomdp")
            spoilt.write_text(path.read_text() + "\nT: 0 : 0 : * 0.0\n")
            cells = [
                cell(measure(OURS, path)),
                cell(measure(POMDP_SOLVE, spoilt), False) if shutil.which("pomdp-solve") else "-",
                cell(measure(RL_PARSERS, path)) if find_spec("rl_parsers") else "-",
            ]
            size = f"{path.stat().st_size / 1000:,.0f} kB"
            print(f"| {path.stem} | {size} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or [*PUBLIC, "rock-sample"])
