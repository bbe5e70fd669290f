"""The parser that every subcommand uses."""

from argparse import ArgumentParser, _SubParsersAction
from typing import Any, NoReturn

from math_ai_agents.inputs.errors import Fault, InputError

type Commands = _SubParsersAction[Command]


class Command(ArgumentParser):
    """A subcommand whose options may stand before, between or after its arguments."""

    _mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        if self._mixing or self._subparsers:
            return super().parse_known_args(args, namespace)
        self._mixing = True  # the intermixed parser calls back here
        return self.parse_known_intermixed_args(args, namespace)

    def error(self, message: str) -> NoReturn:
        """A slip in the arguments is bad input like any other, so --json reports it as JSON."""
        command = f"{self.prog} COMMAND" if self._subparsers else self.prog
        raise InputError(Fault("command line", message, f"See `{command} --help`."))
