"""What `--model` and `--export` mean to `maa analyze`."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from math_ai_agents.chapters import MODEL_CHAPTERS
from math_ai_agents.chapters.chapter import Chapter
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.report.policy_files import WRITERS
lazy from math_ai_agents.inputs.pomdp_file import read_pomdp

# Fields that may stand beside a model and describe it, and so go when it is replaced.
_LABELS = ("states", "actions", "observations", "units", "objective")


def with_model_file(chapter: Chapter, inputs: Any, arguments: Namespace) -> Any:
    """The inputs with their model replaced by the one in the `--model` file."""
    if chapter.model_kind is None:
        raise InputError(Fault("--model", f"does not fit chapter {chapter.number}", MODEL_CHAPTERS))
    hidden, file = chapter.model_kind == "POMDP", read_pomdp(arguments.model)
    if hidden and not file.observation:
        remedy = f"Chapter {chapter.number} needs them. Chapters 4 to 6 solve an MDP."
        raise InputError(Fault(arguments.model, "declares no observations", remedy))
    if file.observation and not hidden:
        _say(f"chapter {chapter.number} sees the state, so the file's observations are ignored.")
    if not isinstance(inputs, dict):
        return inputs  # `core` says what is wrong with it
    if arguments.file is None and arguments.case is None:
        # Nobody asked for the default case, so it supplies only what cannot be left out.
        inputs = {key: inputs[key] for key in chapter.schema["required"] if key != "model"}
        for key, value in inputs.items():
            if not any(setting.partition("=")[0].strip() == key for setting in arguments.set):
                _say(f"{key} is {value}; change it with --set {key}=VALUE.")
    elif "model" in inputs:
        inputs = {key: value for key, value in inputs.items() if key not in _LABELS}
    return inputs | {"model": file.model(hidden=hidden)}


def _say(message: str) -> None:
    print(f"maa: {message}", file=sys.stderr)


def sort_exports(chapter: Chapter, arguments: Namespace) -> tuple[list[str], list[str]]:
    """The files that get the model, and those that get the solution. Checked before any work."""
    model_files, policy_files = [], []
    sources = [Path(name).resolve() for name in (arguments.model, arguments.file) if name]
    for name in arguments.export:
        ending = Path(name).suffix.lower()
        if Path(name).resolve() in sources:
            found, remedy = "is also an input", "Export under another name, to keep the original."
        elif not Path(name).parent.is_dir():
            found, remedy = "is in a folder that does not exist", "Make the folder first."
        elif ending in (".pomdp", ".mdp"):
            if chapter.model_kind:
                model_files.append(name)
                continue
            found, remedy = f"needs a model, which chapter {chapter.number} lacks", MODEL_CHAPTERS
        elif ending in WRITERS:
            if "plan_successors" in chapter.metrics:
                policy_files.append(name)
                continue
            found = f"needs conditional plans, which chapter {chapter.number} does not report"
            remedy = "Run the model through chapter 10 or 12."
        else:
            found, remedy = "names no export format", "End it with .json, .pomdp, .alpha or .pg."
        raise InputError(Fault(f"--export {name}", found, remedy))
    return model_files, policy_files
