"""The marker's words in each language. They stand in `phrases.toml`."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any

from math_ai_agents.exercises.keys.key import Verdict
from math_ai_agents.inputs.errors import Fault, InputError, quote

LANGUAGES = ("en", "cs")
type Text = Mapping[str, str]


def check_language(language: str) -> str:
    if language not in LANGUAGES:
        remedy = 'Write "en" for English or "cs" for Czech.'
        raise InputError(Fault("language", f"found {quote(language)}", remedy))
    return language


def in_each_language(text: str | Text) -> Text:
    """Text that was written in only one language serves for all."""
    if isinstance(text, str):
        return dict.fromkeys(LANGUAGES, text.strip())
    return {each: text.get(each, next(iter(text.values()))).strip() for each in LANGUAGES}


@cache
def shipped(name: str) -> dict[str, Any]:
    """One of this package's TOML files."""
    return tomllib.loads((files("math_ai_agents.exercises") / name).read_text(encoding="utf-8"))


def phrase(code: str, language: str, **details: object) -> str:
    return str(shipped("phrases.toml")["phrases"][code][language]).strip().format(**details)


def feedback(verdict: Verdict, language: str, marked: bool = False) -> str:
    """A mistake's label that is not one of ours is an author's own hint, and shows as it is."""
    if verdict.mistake is not None:
        known = shipped("phrases.toml")["mistakes"]
        hints = (
            known[label][language] if label in known else label
            for label in (verdict.mistake, *verdict.other_mistakes)
        )
        return phrase("mistake", language, hint=f" {phrase('or-else', language)} ".join(hints))
    if marked and verdict.code == "blank":
        return phrase("unanswered", language)
    if marked and verdict.code in ("two-readings", "bare-comma"):
        return phrase("held" if verdict.held else "no-reading-right", language)
    return phrase(verdict.code, language, **verdict.details)


def number_in(value: object, language: str) -> str:
    """A number as that language prints it. A space between thousands cannot be misread."""
    if not isinstance(value, int | float):
        return str(value)
    text = f"{value:,.12g}".replace(",", "\N{NO-BREAK SPACE}").replace("-", "−")
    return text.replace(".", ",") if language == "cs" else text
