"""Time exact value iteration beside pomdp-solve's fastest method for each case.

    MAA_MODELS=FOLDER python benchmarks/exact_pomdp.py [MODEL ...]

The folder holds the .pomdp files and reference.json; `pomdp-solve` must be on PATH. Both solvers
read the file inside the clock, and each time is the best of three. Python's start-up is left out.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import numpy as np
import scipy.spatial  # noqa: F401  (the solver would import it inside the clock)

from math_ai_agents.inputs.pomdp_file import read_pomdp
from math_ai_agents.solvers.exact.exact_pomdp import solve_to_horizon

METHODS = ("incprune", "twopass", "enum", "witness")
REPEATS = 3


def ours(path, horizon):
    start = time.perf_counter()
    file = read_pomdp(path)
    solution = solve_to_horizon(file.pomdp(), horizon)
    assert solution.backups == horizon
    return time.perf_counter() - start, solution.plans.vectors


def theirs(path, horizon, method, patience):
    """Seconds and vectors, or infinity if the method fails or outlasts our patience."""
    with TemporaryDirectory() as folder:
        command = ["pomdp-solve", "-pomdp", path, "-horizon", str(horizon), "-method", method]
        start = time.perf_counter()
        try:
            subprocess.run(
                [*command, "-o", "out"],
                cwd=folder,
                capture_output=True,
                timeout=patience,
                check=True,
            )
        except subprocess.SubprocessError:
            return np.inf, None
        seconds = time.perf_counter() - start
        plans = next(Path(folder).glob("out*.alpha")).read_text().strip().split("\n\n")
    return seconds, np.array([plan.split()[1:] for plan in plans], dtype=float)


def compare(folder, case, row_error):
    """One row of the table, the speed-up, and whether our value is as good."""
    path, horizon = folder / f"{case['model']}.pomdp", case["horizon"]
    our_seconds, our_vectors = min(
        (ours(path, horizon) for _ in range(REPEATS)), key=lambda r: r[0]
    )
    seconds, best, vectors = 60.0, None, None
    for method in METHODS:
        # A method is cut off once it is slower than the best so far.
        taken, found = theirs(path, horizon, method, seconds)
        if taken < seconds:
            seconds, best, vectors = taken, method, found
    for _ in range(REPEATS - 1):
        seconds = min(seconds, theirs(path, horizon, best, seconds)[0])

    # Both solvers maximise, so a cost is negative here. We rescale rows and pomdp-solve does not.
    file = read_pomdp(path)
    their_value = max((vectors @ file.belief).max(), file.sign * case["value"])
    lead = ((our_vectors @ file.belief).max() - their_value) / abs(their_value)
    row = (
        f"| {case['model']} | {horizon} | {len(our_vectors)} | {our_seconds:.3f} | {seconds:.3f} "
        f"({best}) | {seconds / our_seconds:.1f} | {lead:+.0e} |"
    )
    return row, seconds / our_seconds, lead >= -3 * horizon * row_error - 1e-12


def main():
    if "MAA_MODELS" not in os.environ or not shutil.which("pomdp-solve"):
        print("Skipped: set MAA_MODELS to the folder of models, and put pomdp-solve on PATH.")
        return 0
    folder = Path(os.environ["MAA_MODELS"]).resolve()
    reference = json.loads((folder / "reference.json").read_text())
    print("| Model | Horizon | Vectors | Ours (s) | pomdp-solve (s) | Times faster | Value |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    ratios, worse = [], []
    for case in reference["exact_benchmark"]:
        if case["model"] in (sys.argv[1:] or [case["model"]]):
            row_error = reference["models"][case["model"]]["largest_row_error"]
            row, ratio, as_good = compare(folder, case, row_error)
            print(row, flush=True)
            ratios.append(ratio)
            worse += [] if as_good else [case["model"]]
    print(f"\nGeometric mean {geometric_mean(ratios):.1f}, least {min(ratios):.1f}.")
    print(f"Worse in value: {', '.join(worse) or 'none'}.")
    return bool(worse)


if __name__ == "__main__":
    sys.exit(main())
