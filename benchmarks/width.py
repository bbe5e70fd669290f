"""Time every chapter through every interface, on 4, 40 and 400 states.

python benchmarks/width.py [CHAPTER ...]
"""

import json
import sys
import tempfile
from pathlib import Path

from dispatcher import command, side_by_side
from sized_inputs import sized_input

from math_ai_agents.chapters import METHODS
from math_ai_agents.core import analyze, report_text
from math_ai_agents.plotting import figure_svg

SIZES = (4, 40, 400)
INTERFACES = ("`analyze`", "Text", "JSON", "Notebook", "Figure", "Command line")


def milliseconds(chapter, states, folder):
    inputs = sized_input(chapter, states, seed=states)
    report = analyze(chapter, inputs)
    file = Path(folder, "input.json")
    file.write_text(json.dumps(inputs))
    jobs = [
        lambda: analyze(chapter, inputs),
        lambda: report_text(report, steps=True),
        lambda: json.dumps(report),
        report._repr_markdown_,
        lambda: figure_svg(report),
        command(sys.executable, "-m", "math_ai_agents", "analyze", str(chapter), str(file)),
    ]
    return [1e3 * side_by_side([job], 3)[0] for job in jobs]


if __name__ == "__main__":
    print(f"| Chapter | {' | '.join(INTERFACES)} |\n|{' --- |' * (1 + len(INTERFACES))}")
    for chapter in map(int, sys.argv[1:] or METHODS):
        with tempfile.TemporaryDirectory() as folder:
            by_size = [milliseconds(chapter, states, folder) for states in SIZES]
        cells = (
            " / ".join(f"{ms:.{int(ms < 10)}f}" for ms in each)
            for each in zip(*by_size, strict=True)
        )
        print(f"| {chapter} | {' | '.join(cells)} |")
