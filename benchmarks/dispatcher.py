"""Time the way in: a cold command, a warm call, and large inputs beside json.loads."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np

from math_ai_agents.core import analyze, case


def side_by_side(jobs, repeats):
    """The median seconds of each job, run in turn so that all meet the same machine."""
    times = [[] for _ in jobs]
    for _ in range(repeats + 1):
        for job, spent in zip(jobs, times, strict=True):
            start = perf_counter()
            job()
            spent.append(perf_counter() - start)
    return [median(spent[1:]) for spent in times]


def command(*arguments):
    return lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)


def large_inputs(size=1000):
    rng = np.random.default_rng(0)
    names = [f"state-{n}" for n in range(size)]

    def rows(count, width):
        return rng.dirichlet(np.ones(width), count).tolist()

    def by_name(row):
        return dict(zip(names, row, strict=True))

    small = {"belief": rows(1, size)[0], "observation": rows(size, 5), "observed": 0}
    small["action_rewards"] = rng.normal(size=(4, size)).tolist()
    full = rows(size, size)
    yield "full transition matrix", small | {"transition": full}
    yield "identity matrix of integers", small | {"transition": np.eye(size, dtype=int).tolist()}
    yield "full, and 1,000 signals", small | {"transition": full, "observation": rows(size, size)}
    named = small | {"states": names}
    yield "full, keyed by name", named | {"transition": by_name(map(by_name, full))}
    ring = ({names[n - 1]: 0.25, name: 0.75} for n, name in enumerate(names))
    yield "sparse, keyed by name", named | {"transition": by_name(ring)}
    yield "no transition", small


def main():
    maa = str(Path(sys.executable).with_name("maa"))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input.json")
        file.write_text(json.dumps(case(8, "agent") | {"observation_cost": 12}))
        jobs = {
            'python -c "import numpy"': command(sys.executable, "-c", "import numpy"),
            "maa analyze 8": command(maa, "analyze", "8"),
            "maa analyze 8 FILE --json": command(maa, "analyze", "8", str(file), "--json"),
        }
        times = side_by_side(list(jobs.values()), 15)
    for name, seconds in zip(jobs, times, strict=True):
        print(f"cold  {name:30}{seconds * 1e3:8.0f} ms {seconds / times[0]:6.2f} x NumPy")

    default = case(8)
    (seconds,) = side_by_side([lambda: analyze(8, default)], 1000)
    print(f"warm  {'default case':30}{seconds * 1e3:8.2f} ms")

    for name, inputs in large_inputs():
        text = json.dumps(inputs)
        parsed = json.loads(text)
        jobs = [lambda text=text: json.loads(text), lambda parsed=parsed: analyze(8, parsed)]
        loads, ours = side_by_side(jobs, 3 if len(text) > 1e6 else 30)
        print(f"large {name:30}{ours * 1e3:8.1f} ms {ours / loads:6.2f} x json.loads")


if __name__ == "__main__":
    main()
