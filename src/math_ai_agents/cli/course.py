"""`maa course`: the instructor's commands and their options. `course_actions` carries them out."""

import gc
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

from math_ai_agents.cli.extras import require_extra
from math_ai_agents.cli.parser import Command, Commands
lazy from math_ai_agents.inputs.validation import import_jsonschema

_SERVER_EXTENSIONS = ("assignment_list", "course_list", "validate_assignment", "formgrader")


def add_commands(commands: Commands) -> None:
    course = commands.add_parser("course", help="release, collect and grade assignments")
    course.set_defaults(run=lambda _: course.print_help())
    steps = course.add_subparsers(title="commands", metavar="COMMAND", parser_class=Command)

    def step(name: str, purpose: str, *, of_assignment: bool = True) -> ArgumentParser:
        parser = steps.add_parser(name, help=purpose, description=purpose)
        parser.set_defaults(run=partial(_run, name))
        if name != "init":
            about = "the course's folder; default: this one"
            parser.add_argument("--course", type=Path, default=Path(), metavar="DIR", help=about)
        if of_assignment:
            parser.add_argument("assignment")
        return parser

    encoding = "the roster's, such as cp1250 or cp1252, if it is not Unicode"
    add = step("init", "start a course in a folder", of_assignment=False).add_argument
    add("course", type=Path, metavar="DIR")
    add("--name", help="students' numbers depend on it; default: the folder's name")
    add("--language", choices=("en", "cs"), default="en")
    add("--roster", type=Path, metavar="FILE", help="the class list, as CSV")
    add("--encoding", help=encoding)
    add("--demo", action="store_true", help="add a made-up class that has handed in its work")

    add = step("roster", "add or update students from a CSV file", of_assignment=False).add_argument
    add("roster", type=Path, metavar="FILE")
    add("--encoding", help=encoding)

    add = step("release", "make the notebook to hand out", of_assignment=False).add_argument
    add("assignments", nargs="*", metavar="assignment", help="leave out to list them")
    add("--due", metavar="TIME", help='as "2027-03-01 23:59", in local time or with +01:00')
    add("--force", action="store_true", help="overwrite a source notebook that you have edited")

    add = step("collect", "take in a folder, a Moodle or Canvas zip, or one file").add_argument
    add("source", type=Path, metavar="FILE_OR_FOLDER")
    add("--student", metavar="ID", help="whose file it is")
    add("--at", metavar="TIME", help='when the files were handed in; "file" trusts their own times')

    add = step("grade", "mark what is new or changed, and show the summary").add_argument
    add("--student", action="append", metavar="ID", help="only this student; may be repeated")
    add("--force", action="store_true", help="mark again what has not changed")
    add("--accept", choices=("own", "typed"), help="mark a held file, on that id's numbers")
    add("--jobs", type=_count, metavar="N", help="notebooks at a time; default: one for each core")
    add("--unconfined", action="store_true", help="let students' code do all that you can")

    step("summary", "show the class by question and by mistake")
    step("feedback", "write a page for each student")

    add = step("export", "write the marks as CSV", of_assignment=False).add_argument
    add("assignments", nargs="*", metavar="assignment", help="default: all that were collected")
    add("--to", type=Path, metavar="FILE", help="default: standard output")
    add("--format", choices=("table", "moodle", "canvas"), default="table")
    add("--provisional", action="store_true", help="count unmarked written answers as 0")


def _count(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) <= 256:
        raise ArgumentTypeError("give a whole number from 1 to 256")
    return int(text)


def _run(name: str, arguments: Namespace) -> None:
    """nbgrader takes a second to import, so no other command pays for it."""
    require_extra("grading", "nbgrader", "charset_normalizer", "latex2mathml")
    if "nbgrader" not in sys.modules:
        gc.disable()  # imports make many objects and no garbage
        import_jsonschema()
        _import_nbgrader()
        gc.freeze()
        gc.enable()
    getattr(import_module("math_ai_agents.cli.course_actions"), f"run_{name}")(arguments)


def _import_nbgrader() -> None:
    """Its package imports four web applications, which stand-ins put off until they are used."""
    names = [f"nbgrader.server_extensions.{each}" for each in _SERVER_EXTENSIONS]
    for name in names:
        sys.modules[name] = ModuleType(name)
        vars(sys.modules[name])["load_jupyter_server_extension"] = partial(_load_extension, name)
    try:
        import_module("nbgrader")
    finally:
        for name in names:
            del sys.modules[name]
    import_module("nbgrader.api")


def _load_extension(name: str, server: object) -> None:
    import_module(name).load_jupyter_server_extension(server)
