"""Time each notebook in a fresh kernel, and each stop of its sliders.

python benchmarks/notebook_speed.py [NOTEBOOK ...]
"""

import contextlib
import io
import sys
from pathlib import Path
from statistics import median
from time import perf_counter

import nbformat
from nbclient import NotebookClient

from math_ai_agents import notebook as toolkit

FOLDER = Path(__file__).parents[1] / "notebooks"
MAKE_SLIDER = toolkit.slider


def run_seconds(notebook):
    started = perf_counter()
    NotebookClient(notebook, resources={"metadata": {"path": FOLDER}}).execute()
    return perf_counter() - started


def redraw_milliseconds(notebook):
    """From setting the slider to having the new picture, for each stop that is not yet drawn."""
    controls = []

    def remembered(*arguments, **options):
        controls.append(MAKE_SLIDER(*arguments, **options).children[0])

    toolkit.slider = remembered
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    with contextlib.chdir(FOLDER), contextlib.redirect_stdout(io.StringIO()):
        exec(code, {})
    times = []
    for control in controls:
        for stop in sorted(set(range(len(control.options))) - {control.value}):
            started = perf_counter()
            control.value = stop
            times.append(1e3 * (perf_counter() - started))
    return times


if __name__ == "__main__":
    print("| Notebook | Run (s) | Redraw, median (ms) | Slowest redraw (ms) |")
    print("| --- | --: | --: | --: |")
    for file in map(Path, sys.argv[1:] or sorted(FOLDER.glob("*.ipynb"))):
        notebook = nbformat.read(file, as_version=4)
        seconds, times = run_seconds(notebook), redraw_milliseconds(notebook)
        print(f"| {file.stem} | {seconds:.1f} | {median(times):.0f} | {max(times):.0f} |")
