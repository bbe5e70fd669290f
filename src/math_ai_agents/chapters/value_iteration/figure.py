"""Chapter 5's figure: the answer, the values sweep by sweep, and the error bound."""

import numpy as np

from math_ai_agents.chapters.mdp_shared.figure import answer_panel, history_panel, thinned
from math_ai_agents.chapters.value_iteration.solution import Solved
from math_ai_agents.report.panels import Panel, curve, lines
from math_ai_agents.report.wording import counted, with_units


def figure(solved: Solved) -> list[Panel]:
    named, sweeps = solved.problem.named, solved.sweeps
    last, title = len(sweeps.bounds), "Values and best actions"
    if solved.by_sweeps and not solved.converged:
        title = f"After {counted(last, 'sweep')}, not converged"
    history = named.scale.sign * np.array(sweeps.shown)
    kept = np.array(thinned(last))
    series = {"error bound": sweeps.bounds, "largest change": sweeps.changes}
    curves = [
        curve(label, kept + 1, np.array(sizes)[kept], "markers" if last <= 25 else "line")
        for label, sizes in series.items()
        if any(0 < size < np.inf for size in sizes)
    ]
    curves.append(curve("tolerance", [0, last], [solved.tolerance] * 2, "faint"))
    error_label = with_units("size", named.scale.units)
    return [
        answer_panel(solved.answer, title),
        history_panel(named, "Values by sweep", "sweep", range(last + 1), history),
        lines("How far there is to go", "sweep", error_label, curves, log_y=True),
    ]
