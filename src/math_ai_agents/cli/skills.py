"""`maa skills`: put the skills where assistants look for them."""

import sys
from argparse import Namespace
from pathlib import Path

from math_ai_agents.cli.material import material_folder
from math_ai_agents.cli.parser import Commands
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.report.wording import counted
lazy from math_ai_agents.cli import skill_files

ASSISTANTS = ("claude", "agents")  # each reads .NAME/skills


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("skills", help="install, uninstall or list the assistant skills")
    add = parser.add_argument
    add("action", choices=("install", "uninstall", "list"), help="edited skills are always kept")
    add("--user", action="store_true", help="in your home folder; default: in this project folder")
    add(
        "--for",
        dest="assistant",
        choices=ASSISTANTS,
        help="only .claude/skills (Claude Code) or .agents/skills (Codex and others)",
    )
    add("--dest", type=Path, metavar="DIR", help="in this skills folder instead")
    parser.set_defaults(run=_skills)


def _skills(arguments: Namespace) -> None:
    act = {
        "install": skill_files.install,
        "uninstall": skill_files.uninstall,
        "list": skill_files.status,
    }[arguments.action]
    for folder in _folders(arguments):
        names_by_outcome: dict[str, list[str]] = {}
        for name in skill_files.shipped_skills():
            names_by_outcome.setdefault(act(folder / name), []).append(name)
        print(folder)
        for outcome, names in names_by_outcome.items():
            print(f"  {counted(len(names), 'skill')} {outcome}")
            if outcome.startswith("kept") or (
                arguments.action == "list" and outcome != skill_files.ABSENT
            ):
                print(*(f"    {name}" for name in names), sep="\n")
    if arguments.action == "install":
        print(f"The skills run {sys.executable}. If you move that environment, install them again.")
        if (checkout := material_folder()).name != "material":
            print(f"It runs the code in {checkout}. To do without that, pip install without -e.")


def _folders(arguments: Namespace) -> list[Path]:
    if arguments.dest is not None:
        if arguments.user or arguments.assistant:
            found = "stands beside --user or --for"
            raise InputError(Fault("--dest", found, "Give one or the other."))
        return [arguments.dest.expanduser().absolute()]
    roots = [Path.home() if arguments.user else Path.cwd()]
    if arguments.action == "list" and Path.home() not in roots:
        roots.append(Path.home())  # an assistant working here sees both
    assistants = [arguments.assistant] if arguments.assistant else ASSISTANTS
    return [root / f".{assistant}" / "skills" for root in roots for assistant in assistants]
