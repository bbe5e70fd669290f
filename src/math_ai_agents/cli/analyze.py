"""`maa analyze`."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from math_ai_agents import core
from math_ai_agents.chapters import find_chapter
from math_ai_agents.cli.model_files import sort_exports, with_model_file
from math_ai_agents.cli.parser import Commands
from math_ai_agents.inputs.errors import Fault, InputError, quote
from math_ai_agents.inputs.json_text import parse_json, read_json
from math_ai_agents.plotting import save_figure
from math_ai_agents.report.excerpt import at_states, excerpt


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("analyze", help="solve a JSON input or a shipped case")
    add = parser.add_argument
    add("chapter", help="a number or a method; see `maa chapters`")
    add("file", nargs="?", help="a JSON input, or - for standard input; default: the default case")
    add("--case", metavar="NAME", help="run a shipped case")
    add("--model", metavar="FILE", help="take the model from a .pomdp file (POMDP or MDP)")
    add(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one input, as in --set observation_cost=2 or --set belief.jam=0.3",
    )
    add("--steps", action="store_true", help="show the worked solution")
    add("--json", action="store_true", help="print the report, or the errors, as JSON")
    add("--brief", action="store_true", help="with --json, leave out the figure and the steps")
    add(
        "--state",
        action="append",
        default=[],
        metavar="NAME",
        help="also show this state's results, however large the model",
    )
    add("--output", type=Path, metavar="FILE", help="write the whole report as JSON")
    add("--figure", metavar="OUT", help="save the figure as .svg, .png or .pdf")
    add(
        "--export",
        action="append",
        default=[],
        metavar="OUT",
        help="save the model as .pomdp, or a policy as .json, .alpha or .pg",
    )
    parser.set_defaults(run=_analyze)


def _analyze(arguments: Namespace) -> None:
    chapter = find_chapter(arguments.chapter)  # before waiting for standard input
    model_files, policy_files = sort_exports(chapter, arguments)
    _spare_inputs(arguments)
    changes = dict(map(_change, arguments.set))
    inputs = _inputs(arguments)
    if arguments.model is not None:
        inputs = with_model_file(chapter, inputs, arguments)
    inputs = core.with_changes(arguments.chapter, inputs, changes)
    if "keep_vectors" in chapter.schema["properties"]:
        if any(path.lower().endswith(".alpha") for path in policy_files):
            inputs = {"keep_vectors": True} | inputs
    elif policy_files:
        inputs = {"search": "vectors"} | inputs  # a tree search would leave nothing to export
    report = core.analyze(arguments.chapter, inputs)
    for path in model_files:
        core.save_model(arguments.chapter, inputs, path)
    for path in policy_files:
        core.save_policy(report, path)
    if arguments.figure:
        save_figure(report, arguments.figure)
    if arguments.output:
        arguments.output.write_text(json.dumps(report) + "\n", encoding="utf-8")
    _print(report, arguments)


def _print(report: dict[str, Any], arguments: Namespace) -> None:
    if arguments.state:
        report = report | {"at_states": at_states(report, arguments.state)}
    if arguments.json:
        unwanted = ["figure"] if arguments.steps else ["figure", "steps"]
        print(json.dumps(excerpt(report, unwanted if arguments.brief else ())))
    else:
        print(core.report_text(report, steps=arguments.steps))


def _spare_inputs(arguments: Namespace) -> None:
    if arguments.output and arguments.output.exists():
        for source in (arguments.file, arguments.model):
            if source not in (None, "-") and arguments.output.samefile(source):
                raise InputError(Fault("--output", "names an input file", "Choose another name."))


def _inputs(arguments: Namespace) -> Any:
    if arguments.file is None:
        return core.case(arguments.chapter, arguments.case or "default")
    if arguments.case:
        raise InputError(Fault("--case", "stands beside an input file", "Give one or the other."))
    if arguments.file == "-":
        return read_json(sys.stdin.buffer, "standard input")
    return core.load_inputs(arguments.file)


def _change(setting: str) -> tuple[str, Any]:
    """A value is JSON if it reads as JSON, and otherwise text, such as a name or 1/3."""
    path, equals, text = setting.partition("=")
    if not equals:
        remedy = "Write KEY=VALUE, as in --set observation_cost=2."
        raise InputError(Fault("--set", f"found {quote(setting)}", remedy))
    try:
        return path.strip(), parse_json(text, f"--set {path}")
    except InputError:
        if text.lstrip().startswith(("[", "{")):
            raise
        return path.strip(), text.strip()
