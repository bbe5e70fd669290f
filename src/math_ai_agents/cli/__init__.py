"""The `maa` command. Results go to stdout and messages to stderr; exit 2 means bad input."""

import io
import json
import os
import sys
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import asdict

from math_ai_agents import __version__
from math_ai_agents.cli import analyze, catalogue, course, material
from math_ai_agents.cli.parser import Command
from math_ai_agents.inputs.errors import Fault, InputError

BAD_INPUT = 2


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # for consoles that lack a letter
    parser = ArgumentParser(prog="maa", description="Decisions under uncertainty, worked out.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=lambda _: parser.print_help(), json=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=Command)
    for module in (catalogue, analyze, material, course):
        module.add_commands(commands)
    arguments = parser.parse_args(argv)
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `maa schema 8 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        fault = Fault(str(error.filename), str(error.strerror), "Check the name and the folder.")
        return _refuse(InputError(fault), as_json=arguments.json)
    except InputError as error:
        return _refuse(error, as_json=arguments.json)
    except KeyboardInterrupt:
        return 130
    return 0


def _refuse(error: InputError, *, as_json: bool) -> int:
    if as_json:
        print(json.dumps({"errors": [asdict(fault) for fault in error.faults]}))
    print(f"maa: {error}", file=sys.stderr)
    return BAD_INPUT
