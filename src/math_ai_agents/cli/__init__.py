"""The `maa` command. Results go to stdout and messages to stderr; exit 2 means bad input."""

import codecs
import io
import json
import os
import sys
from collections.abc import Sequence
from dataclasses import asdict

from math_ai_agents import __version__
from math_ai_agents.cli import analyze, catalogue, course, material, skills
from math_ai_agents.cli.parser import Command
from math_ai_agents.inputs.errors import Fault, InputError

BAD_INPUT = 2
MOST_FAULTS = 40
_PLAIN_SIGNS = str.maketrans({"×": "*", "−": "-", "±": "+/-", "∞": "inf"})


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("maa", _spell_out)
        sys.stdout.reconfigure(errors="maa")
    parser = Command(prog="maa", description="Decisions under uncertainty, worked out.")
    parser.add_argument("--version", action="version", version=__version__)
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", parser_class=Command)
    for module in (catalogue, analyze, material, skills, course):
        module.add_commands(commands)
    as_json = "--json" in (sys.argv[1:] if argv is None else argv)
    try:
        arguments = parser.parse_args(argv)
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # as in `maa schema 8 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        fault = Fault(str(error.filename), str(error.strerror), "Check the name and the folder.")
        return _refuse(InputError(fault), as_json=as_json)
    except InputError as error:
        return _refuse(error, as_json=as_json)
    except MemoryError:
        remedy = "Use a smaller model or horizon, or a machine with more memory."
        return _refuse(
            InputError(Fault("inputs", "need more memory than there is", remedy)), as_json=as_json
        )
    except KeyboardInterrupt:
        return 130
    return 0


def _spell_out(error: UnicodeError) -> tuple[bytes, int]:
    """What a console lacks: a report's signs in ASCII, and any other letter as an escape."""
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_PLAIN_SIGNS)
    return text.encode("ascii", "backslashreplace"), error.end


def _refuse(error: InputError, *, as_json: bool) -> int:
    if (count := len(error.faults)) > MOST_FAULTS:
        found = f"has {count - MOST_FAULTS} more faults, which are left out"
        rest = Fault("inputs", found, "Fix these and run it again.")
        error = InputError(*error.faults[:MOST_FAULTS], rest)
    if as_json:
        print(json.dumps({"errors": [asdict(fault) for fault in error.faults]}))
    print(f"maa: {error}", file=sys.stderr)
    return BAD_INPUT
