"""Chapter 9's figure: the belief through time, as it was and with hindsight."""

import numpy as np

from math_ai_agents.chapters.belief_tracking.solution import Solved
from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.report import panels
from math_ai_agents.report.panels import Panel
from math_ai_agents.report.selection import evenly_spaced, largest
from math_ai_agents.solvers.filtering.tracking import NOTHING_SEEN

_MOST_TIMES = 300
_MOST_NAMED_TIMES = 8
_MOST_STATES = 30


def figure(solved: Solved) -> list[Panel]:
    problem, times = solved.problem, solved.filtered.times
    series = {"at the start": problem.belief, "now": solved.beliefs[-1]}
    now = panels.bars("The belief, first and last", problem.states, series, "probability")
    if not problem.n_steps:
        return [now]
    spread = evenly_spaced(problem.n_steps + 1, min(len(times), _MOST_TIMES))
    rows = np.unique(np.searchsorted(times, spread))
    weight = (solved.beliefs[rows] + solved.smoothed[rows]).sum(axis=0)
    states = largest(weight, _MOST_STATES)
    return [
        _timeline("The belief at the time", solved, solved.beliefs, rows, states, with_path=False),
        _timeline(
            "The belief with hindsight", solved, solved.smoothed, rows, states, with_path=True
        ),
        now,
        _chances(solved),
    ]


def _timeline(
    title: str, solved: Solved, beliefs: Floats, rows: Ints, states: Ints, *, with_path: bool
) -> Panel:
    """Shades of probability, state by time. `path` gives a row for each time, or null."""
    problem, times = solved.problem, solved.filtered.times[rows]
    cuts = []
    if len(states) < problem.states.size:
        cuts.append(f"the likeliest {len(states)} of {problem.states.size} states")
    if len(times) <= problem.n_steps:
        cuts.append(f"{len(times)} of {problem.n_steps + 1} times")
    events = []
    if problem.n_steps < _MOST_NAMED_TIMES:
        events = [[problem.action_at(t), problem.signal_at(t)] if t else [] for t in times.tolist()]
    row_of = {state: row for row, state in enumerate(states.tolist())}
    return {
        "kind": "timeline",
        "title": f"{title} ({'; '.join(cuts)})" if cuts else title,
        "states": problem.states.labels(states),
        "times": times,
        "events": events,
        "probabilities": beliefs[rows][:, states].T,
        "path": [row_of.get(s) for s in solved.path.states[times].tolist()] if with_path else [],
        "wide": problem.n_steps > 3,
    }


def _chances(solved: Solved) -> Panel:
    """Of a long history, the least expected observation in each stretch."""
    n_steps = solved.problem.n_steps
    stretches = np.array_split(np.arange(n_steps), min(n_steps, _MOST_TIMES))
    shown = np.array([steps[solved.chances[steps].argmin()] for steps in stretches])
    chances = np.where(solved.problem.seen == NOTHING_SEEN, np.nan, solved.chances)[shown]
    return panels.lines(
        "How well each observation was foreseen"
        + (f" (the worst in each of {len(shown)} stretches)" if len(shown) < n_steps else ""),
        "time",
        "chance of what was seen",
        [panels.curve("", shown + 1, chances, "markers" if n_steps <= 50 else "line")],
        zero_line=True,
    )
