"""What grading says to students and instructors. The words stand in `words.toml`."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

type Note = dict[str, Any]
"""A phrase's `code` and the details that fill it in, to be worded later in either language."""


def say(code: str, language: str = "en", **details: object) -> str:
    return str(_phrases()[code][language]).format(**details)


@cache
def _phrases() -> dict[str, Any]:
    return tomllib.loads((files("math_ai_agents.grading") / "words.toml").read_text("utf-8"))
