"""The public entry points, shared by notebooks, skills and graded exercises."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from math_ai_agents import __version__
from math_ai_agents.chapters import MODEL_CHAPTERS, find_chapter
from math_ai_agents.chapters.chapter import Chapter, Findings
from math_ai_agents.inputs.editing import edit
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.json_text import load_inputs
from math_ai_agents.inputs.schema import publish
from math_ai_agents.report.policy_files import WRITERS
from math_ai_agents.report.report import Report, to_json
from math_ai_agents.report.text import report_text
lazy from math_ai_agents.inputs.pomdp_file import read_pomdp
lazy from math_ai_agents.inputs.pomdp_writer import model_text

__all__ = [
    "InputError",
    "Report",
    "analyze",
    "case",
    "load_inputs",
    "load_model",
    "report_text",
    "save_model",
    "save_policy",
    "schema",
    "sweep",
    "with_changes",
]


def analyze(chapter: int | str, inputs: Mapping[str, Any]) -> Report:
    """Check the inputs, solve the chapter's problem and explain the result.

    >>> analyze(8, case(8, "bay-bridge"))["metrics"]["observe_then_act_value"]
    41.0

    Raises:
        InputError: With the path, the value and the remedy of every fault in the inputs.
    """
    return _report(find_chapter(chapter), _as_object(inputs), brief=False)


def _report(found: Chapter, values: dict[str, Any], *, brief: bool) -> Report:
    fields = Fields(values, found.schema, found.validator.faults(values))
    findings = found.run(fields)
    solved, prose = findings.solved, findings.prose
    return Report(
        chapter=found.number,
        method=found.method,
        question=found.question,
        evidence_kind=_evidence_kind(found, values),
        metrics=(metrics := to_json(dict(findings.metrics(solved)))),
        steps=[] if brief else list(findings.steps(solved)),
        interpretation=prose.interpretation(solved),
        assumptions=[*prose.assumptions(solved), *fields.notes],
        limitations=list(prose.limitations(solved)),
        receipt={"version": __version__, "inputs_sha256": fields.fingerprint()},
        labels=_labels(found, findings, metrics),
        figure=[] if brief else to_json(list(findings.figure(solved))),
    )


def case(chapter: int | str, name: str = "default") -> dict[str, Any]:
    """The inputs of a shipped case, as a copy that is yours to change."""
    cases = find_chapter(chapter).cases
    if (key := str(name).strip().casefold()) not in cases:
        raise InputError(Fault("case", f"found {quote(name)}", suggest(name, list(cases))))
    return dict(deepcopy(cases[key]["inputs"]))


def schema(chapter: int | str) -> dict[str, Any]:
    """The chapter's complete JSON Schema (2020-12)."""
    found = find_chapter(chapter)
    return publish(found.schema, f"Chapter {found.number}: {found.method}", found.question)


def with_changes(
    chapter: int | str, inputs: Mapping[str, Any], changes: Mapping[str, Any]
) -> dict[str, Any]:
    """The inputs with a new value at each path, such as `{"model.discount": 0.9}`.

    Setting one probability, as in `{"belief.jam": 0.3}`, rescales the rest of its row.
    """
    return edit(_as_object(inputs), find_chapter(chapter).schema, changes)


def sweep(
    chapter: int | str,
    inputs: Mapping[str, Any],
    path: str,
    values: Iterable[Any],
    *,
    brief: bool = False,
) -> list[Report]:
    """One report for each value of the input at `path` (see `with_changes`).

    `brief` leaves `steps` and `figure` empty, which saves time when only the numbers are wanted.

    >>> reports = sweep(8, case(8), "observation_cost", [0, 8])
    >>> [report["metrics"]["net_value_of_information"] for report in reports]
    [8.0, 0.0]
    """
    changed = (with_changes(chapter, inputs, {path: value}) for value in values)
    return [_report(find_chapter(chapter), each, brief=brief) for each in changed]


def load_model(path: str | Path, *, hidden: bool = True) -> dict[str, Any]:
    """The `model` in a .pomdp file, as in `analyze(10, {"model": load_model("tiger.pomdp")})`.

    With `hidden=False` the observations are left out, which gives chapters 4 to 6 an MDP.
    """
    return read_pomdp(path).model(hidden=hidden)


def save_model(chapter: int | str, inputs: Mapping[str, Any], path: str | Path) -> None:
    """Write the `model` of these inputs as a .pomdp file, with any `belief` as its start."""
    found, values = find_chapter(chapter), _as_object(inputs)
    if found.model_kind is None:
        raise InputError(Fault("chapter", f"{found.number} has no model", MODEL_CHAPTERS))
    fields = Fields(values, found.schema, found.validator.faults(values))
    text = model_text(fields, hidden=found.model_kind == "POMDP")
    Path(path).write_text(text, encoding="utf-8", newline="\n")


def save_policy(report: Mapping[str, Any], path: str | Path) -> None:
    """Write the plans of chapter 10 or 12.

    A .json file holds inputs for chapter 11. As for pomdp-solve, .alpha holds the vectors and .pg
    their links.
    """
    if (writer := WRITERS.get(Path(path).suffix.lower())) is None:
        remedy = "End it with .json, .alpha or .pg."
        raise InputError(Fault(str(path), "names no policy format", remedy))
    if not report["metrics"].get("plan_successors"):
        remedy = 'Run chapter 10 with "search": "vectors", and enough time to find some.'
        raise InputError(Fault(str(path), "needs plans, and the report holds none", remedy))
    if writer is WRITERS[".alpha"] and not report["metrics"]["alpha_vectors"]:
        remedy = 'Run it with "keep_vectors": true. If they are too large even so, save as .json.'
        raise InputError(Fault(str(path), "needs alpha vectors, which the report omits", remedy))
    Path(path).write_text(writer(report["metrics"]), encoding="utf-8", newline="\n")


def _as_object(inputs: object) -> dict[str, Any]:
    if not isinstance(inputs, Mapping):
        remedy = 'Give one object: {"field": value, ...}. `maa example CHAPTER` prints one.'
        raise InputError(Fault("inputs", f"found {quote(inputs)}", remedy))
    return {key: value for key, value in inputs.items() if key != "$schema"}  # editors add it


def _evidence_kind(chapter: Chapter, inputs: dict[str, Any]) -> str:
    for name, shipped in chapter.cases.items():
        try:
            if shipped["inputs"] == inputs:
                return f"shipped teaching case: {name}"
        except ValueError:  # a NumPy array has no single truth value, and no case holds one
            break
    return "supplied inputs, unverified"


def _labels(chapter: Chapter, findings: Findings[Any], metrics: dict[str, Any]) -> dict[str, Any]:
    """What it takes to show the metrics by name."""
    axes = {name: list(chapter.metrics[name].axes) for name in metrics}
    sizes = {axes[name][0]: len(value) for name, value in metrics.items() if axes[name] and value}
    return {
        "units": findings.units,
        "names": {axis.field: list(axis.names) for axis in findings.axes if axis.names},
        "sizes": sizes | {axis.field: axis.size for axis in findings.axes},
        "axes": {name: fields for name, fields in axes.items() if fields},
    }
