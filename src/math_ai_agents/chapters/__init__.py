"""The chapters. Each is a package here, named after its method, and a line below."""

from functools import cache
from importlib import import_module
from numbers import Integral

from math_ai_agents.chapters.chapter import Chapter
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest

METHODS = {
    1: "bayes-rule",
    2: "expected-utility",
    3: "markov-chains",
    4: "finite-horizon",
    5: "value-iteration",
    6: "policy-iteration",
    7: "turn-games",
    8: "belief-information",
    9: "belief-tracking",
    10: "conditional-plans",
    11: "lookahead",
    12: "large-models",
}
_SPELLINGS: dict[object, str] = {
    spelling: method
    for n, method in METHODS.items()
    for spelling in (n, str(n), f"{n:02}", f"ch{n:02}", method, f"{n:02}-{method}")
}

MODEL_CHAPTERS = "Model files go with chapters 4 to 6 and 9 to 12."


def find_chapter(chapter: int | str) -> Chapter:
    """A chapter by its number (8, "8", "08", "ch08") or its method. Only that one is imported."""
    if isinstance(chapter, Integral | str) and not isinstance(chapter, bool):
        word = chapter.strip().casefold().replace("_", "-") if isinstance(chapter, str) else chapter
        if word in _SPELLINGS:
            return _load(_SPELLINGS[word])
    remedy = f"Give a chapter's number ({', '.join(map(str, sorted(METHODS)))}) or its method."
    if (nearest := suggest(chapter, list(METHODS.values()))).endswith("?"):
        remedy = nearest
    raise InputError(Fault("chapter", f"found {quote(chapter)}", f"{remedy} See `maa chapters`."))


def all_chapters() -> list[Chapter]:
    return [_load(METHODS[number]) for number in sorted(METHODS)]


@cache
def _load(method: str) -> Chapter:
    chapter: Chapter = import_module(f"{__name__}.{method.replace('-', '_')}").CHAPTER
    return chapter
