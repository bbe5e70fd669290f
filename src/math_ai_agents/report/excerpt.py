"""As much of a report as fits in an assistant's context.

A value is printed whole or not at all, so a part can never pass for the whole.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.errors import Path, path_text
from math_ai_agents.report.wording import counted

MOST_CHARACTERS = 28_000  # Claude Code cuts a command's output at 30,000
MOST_BRIEF_CHARACTERS = 9_000
REMEDY = (
    "Every value shown is whole. Add --state NAME for one state's results, "
    "or --output FILE to write the whole report."
)


def at_states(report: Mapping[str, Any], states: Sequence[str]) -> list[dict[str, Any]]:
    """For each state, its entry of every metric that runs along the states."""
    labels, metrics = report["labels"], report["metrics"]
    axis = Axis("states", labels["names"].get("states"), labels["sizes"]["states"])
    along = [name for name, axes in labels["axes"].items() if axes[0] == "states" and metrics[name]]
    rows = []
    for state in states:
        is_index = axis.names is None and state.isdecimal() and len(state) < 20
        index = axis.find(int(state) if is_index else state, ("--state",))
        rows.append({"state": axis.item(index)} | {name: metrics[name][index] for name in along})
    return rows


def excerpt(report: Mapping[str, Any], unwanted: Collection[str] = ()) -> dict[str, Any]:
    """The report itself if it fits. Otherwise the figure goes, and then the largest values.

    `left_out` then comes first, and gives the path and the length of each value that is gone.
    """
    most = MOST_BRIEF_CHARACTERS if "steps" in unwanted else MOST_CHARACTERS
    if not unwanted and _size(report) <= most:
        return dict(report)
    kept = dict(report, metrics=dict(report["metrics"]))
    kept["labels"] = dict(report["labels"], names=dict(report["labels"]["names"]))
    if "at_states" in report:
        kept["at_states"] = list(map(dict, report["at_states"]))
    left_out = {key: _length(kept.pop(key)) for key in ("steps", "figure") if key in unwanted}
    if "figure" in kept:
        left_out["figure"] = _length(kept.pop("figure"))
    shown = {"left_out": left_out, "to_see_more": REMEDY} | kept
    parts = [(_size(holder[path[-1]]), holder, path) for holder, path in _parts(shown)]
    for size, holder, path in sorted(parts, key=lambda part: -part[0]):
        if size < 200 or _size(shown) <= most:  # a short value takes less room than its note
            break
        left_out[path_text(path)] = _length(holder.pop(path[-1]))
    return shown


def _parts(report: dict[str, Any]) -> Iterator[tuple[dict[Any, Any], Path]]:
    """Each value that can grow with the input: the dict that holds it, and its path."""
    for key in ("steps", "interpretation", "assumptions", "limitations"):
        if key in report:
            yield report, (key,)
    yield report["labels"], ("labels", "units")
    holders: dict[Path, dict[str, Any]] = {
        ("metrics",): report["metrics"],
        ("labels", "names"): report["labels"]["names"],
    }
    holders |= {("at_states", n): row for n, row in enumerate(report.get("at_states", ()))}
    for path, holder in holders.items():
        yield from ((holder, (*path, key)) for key in holder)


def _size(value: Any) -> int:
    """Its length as JSON, counted only until it is plainly too long."""
    size = 0
    for piece in json.JSONEncoder().iterencode(value):
        if (size := size + len(piece)) > MOST_CHARACTERS:
            break
    return size


def _length(value: Collection[Any]) -> str:
    return counted(len(value), "character" if isinstance(value, str) else "item")
