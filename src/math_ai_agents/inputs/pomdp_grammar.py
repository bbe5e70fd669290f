"""What the statements of a .pomdp file mean: the preamble, and the rules of T, O and R.

The format is Anthony Cassandra's, as read by his program pomdp-solve.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, starmap
from math import prod
from operator import itemgetter

import numpy as np

from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND, ROW_TOLERANCE
from math_ai_agents.inputs.pomdp_rules import MAX_ROWS, Addresses, Rules
from math_ai_agents.inputs.pomdp_text import (
    EVERY,
    Items,
    Mistake,
    Source,
    is_count,
    numbers,
    probabilities,
)
from math_ai_agents.models.arrays import Bools, Floats

_MOST_DECLARED = {"state": 1_000_000, "action": 10_000, "observation": 100_000}

_REQUIRED = {"discount": "0.95", "values": "reward", "states": "2", "actions": "wait go"}
_STARTS = ("start", "start include", "start exclude")
_PREAMBLE = (*_REQUIRED, "observations", *_STARTS)
_TABLE_HEADS = tuple(letter + gap for letter in "TOR" for gap in (":", " :"))
_BATCH = 4096  # statements read in one go


@dataclass(frozen=True, eq=False)
class Preamble:
    """`observations` is None in an MDP, and `start` is None if the file gives none."""

    discount: float
    objective: str
    states: Items
    actions: Items
    observations: Items | None
    start: Floats | None


def parse(source: Source) -> tuple[Preamble, dict[str, Rules]]:
    """The preamble, and the rules under each of the letters T, R and (in a POMDP) O."""
    declarations, entries = _sort_statements(source)
    preamble = _preamble(source, declarations)
    states, actions, observations = preamble.states, preamble.actions, preamble.observations
    axes: dict[str, tuple[Items, ...]] = {"T": (actions, states, states)}
    axes["R"] = axes["T"]
    if observations:
        axes |= {"O": (actions, states, observations), "R": (*axes["T"], observations)}
    tables = {letter: Rules(*(items.count for items in axes[letter])) for letter in axes}
    faults: list[Fault] = []
    for first in range(0, len(entries), _BATCH):
        mistakes = _fill(source, entries[first : first + _BATCH], tables, axes, preamble.start)
        first_few = sorted(islice(mistakes, MAX_FAULTS_OF_A_KIND - len(faults)), key=itemgetter(0))
        faults += starmap(source.fault, first_few)
    if faults:
        raise InputError(*faults)
    return preamble, tables


def _fill(
    source: Source,
    entries: list[int],
    tables: dict[str, Rules],
    axes: dict[str, tuple[Items, ...]],
    start: Floats | None,
) -> Iterator[tuple[int, Mistake]]:
    """Add the statements numbered `entries` to their tables, and yield those with mistakes."""
    statements = source.statements
    by_form = defaultdict(list)
    for number in entries:
        by_form[statements[number].lstrip()[0], statements[number].count(":")].append(number)
    for (initial, n_colons), alike in by_form.items():
        if (letter := initial.upper()) not in axes:
            yield alike[0], Mistake("O has no observations to refer to", "Declare `observations:`.")
            continue
        if len(alike) > 8 and n_colons == len(axes[letter]):
            with suppress(Mistake):
                texts = [statements[number] for number in alike]
                tables[letter].extend(
                    np.array(alike), *_single_entries(letter, texts, axes[letter])
                )
                continue
        for number in alike:
            try:
                address, body = _address(letter, statements[number].split(":")[1:], axes[letter])
                _enter(tables[letter], number, letter, address, body, start)
            except Mistake as mistake:
                yield number, mistake


def _single_entries(
    letter: str, statements: list[str], axes: tuple[Items, ...]
) -> tuple[Addresses, Floats]:
    """Read statements like `T: a : s : s' 0.5` column by column. Large files hold little else."""
    words = " ".join(statements).replace(":", " : ").split()
    width = 2 * len(axes) + 2
    if len(words) != width * len(statements) or set(words[1::width]) != {":"}:
        raise Mistake("the statements differ in form", "Read them one by one.")
    indices = [items.indices(words[2 + 2 * axis :: width]) for axis, items in enumerate(axes)]
    values = _values(letter, " ".join(words[width - 1 :: width]))
    _check_count(len(values), (len(statements),))
    return np.array(indices, dtype=np.int32), np.array(values)


def _values(letter: str, text: str) -> list[float]:
    return numbers(text) if letter == "R" else probabilities(text)


def _sort_statements(source: Source) -> tuple[dict[str, int], list[int]]:
    """Find the statement of each preamble keyword, and the statements that fill tables."""
    declarations: dict[str, int] = {}
    entries, faults = [], []
    for number, statement in enumerate(source.statements):
        if statement.startswith(_TABLE_HEADS):
            entries.append(number)
            continue
        keyword = _keyword(statement)
        if ":" in statement and keyword in ("t", "o", "r"):
            entries.append(number)
            continue
        if ":" not in statement or keyword not in _PREAMBLE:
            mistake = Mistake(
                f"{quote(statement.partition(':')[0].strip())} does not begin a statement",
                suggest(keyword, (*_PREAMBLE, "T", "O", "R"))
                + " Check too for a missing colon, or a comment without its #.",
            )
        elif (first := declarations.setdefault(keyword.split()[0], number)) != number:
            mistake = Mistake(
                f"`{keyword}` is given again, after line {source.line(first)}", "Keep one."
            )
        else:
            continue
        faults.append(source.fault(number, mistake))
        if len(faults) == MAX_FAULTS_OF_A_KIND:
            break
    if faults:
        raise InputError(*faults)
    return declarations, entries


def _keyword(statement: str) -> str:
    return " ".join(statement.partition(":")[0].lower().split())


def _preamble(source: Source, declarations: dict[str, int]) -> Preamble:
    faults = []

    def read[Value](keyword: str, reader: Callable[[str], Value]) -> Value | None:
        if (number := declarations.get(keyword)) is None:
            if example := _REQUIRED.get(keyword):
                remedy = f"Add a line such as `{keyword}: {example}`."
                faults.append(Fault(source.name, f"`{keyword}:` is missing", remedy))
            return None
        body = source.statements[number].partition(":")[2]
        try:
            if ":" in body or not body.strip():
                raise Mistake(f"`{keyword}:` has no value, or a colon too many", "Give its value.")
            return reader(body)
        except Mistake as mistake:
            faults.append(source.fault(number, mistake))
            return None

    discount = read("discount", _discount)
    objective = read("values", _objective)
    states = read("states", lambda body: _items("state", body))
    actions = read("actions", lambda body: _items("action", body, states))
    observations = read("observations", lambda body: _items("observation", body))
    start = None
    if states and "start" in declarations:
        form = _keyword(source.statements[declarations["start"]])
        start = read("start", lambda body: _start(form, body, states))
    if faults or discount is None or not (objective and states and actions):
        raise InputError(*faults)
    return Preamble(discount, objective, states, actions, observations, start)


def _discount(body: str) -> float:
    values = numbers(body)
    if len(values) != 1 or not 0 <= values[0] <= 1:
        raise Mistake(f"the discount is {quote(body.strip())}", "Give one number from 0 to 1.")
    return values[0]


def _objective(body: str) -> str:
    word = body.strip().lower().removesuffix("s")
    if word not in ("reward", "cost"):
        raise Mistake(f"the values are {quote(body.strip())}", "Write `reward` or `cost`.")
    return "maximize" if word == "reward" else "minimize"


def _items(kind: str, body: str, states: Items | None = None) -> Items:
    """Read a count or a list of names. Actions are given `states`, which multiply their rows."""
    names = body.split()
    counted = len(names) == 1 and names[0].isdecimal()
    count = float(names[0]) if counted else len(names)
    if not 1 <= count <= _MOST_DECLARED[kind]:
        raise Mistake(
            f"there are {count:,.15g} {kind}s", f"Use from 1 to {_MOST_DECLARED[kind]:,}."
        )
    if states and count * states.count > MAX_ROWS:
        raise Mistake(
            f"{count:,.0f} actions in {states.count:,} states are too many",
            f"The limit on their product is {MAX_ROWS:,}.",
        )
    if counted:
        return Items(kind, int(count))
    if len(names) == 1 and not names[0].strip("+-.,0123456789eE") and names[0][-1].isdigit():
        raise Mistake(f"{quote(names[0])} is not a count of {kind}s", "Write digits only.")
    for name, times in Counter(names).items():
        if times > 1:
            raise Mistake(f"the {kind} {quote(name)} is named twice", "Rename one.", name)
        if "\ufffd" in name:
            raise Mistake(f"the name {quote(name)} is not UTF-8", "Save the file as UTF-8.", name)
        run_together = len(names) == 1 and ("," in name or ";" in name)
        if name == "*" or name.endswith((",", ";")) or run_together:
            remedy = "Separate names with spaces only, and keep * for the wildcard."
            raise Mistake(f"{quote(name)} cannot be a name", remedy, name)
    return Items(kind, len(names), tuple(names))


def _start(form: str, body: str, states: Items) -> Floats:
    words = body.split()
    if form == "start":
        names = set(states.names or ())
        if body.strip().lower() == "uniform" and words[0] not in names:
            return np.full(states.count, 1 / states.count)
        one_state = len(words) == 1 and (words[0] in names or is_count(words[0]))
        is_vector = all(word[0] in "+-.0123456789" for word in words)
        if is_vector and (not one_state or (states.count == 1 and words == ["1"])):
            start = np.array(probabilities(body))
            _check_count(len(start), (states.count,))
            if misses_one(start.sum()):
                raise Mistake(f"the start sums to {start.sum():.10g}", "Make it sum to 1.")
            return start
    listed = np.zeros(states.count, dtype=bool)
    for index in set(map(states.index, words)):
        listed[slice(None) if index == EVERY else index] = True
    possible = ~listed if form == "start exclude" else listed
    if not possible.any():
        raise Mistake("every state is excluded from the start", "Leave at least one.")
    return np.asarray(possible / possible.sum())


def misses_one(sums: Floats | np.float64) -> Bools:
    """Which sums are further from 1 than the format allows, floating-point noise apart."""
    return np.asarray(np.abs(sums - 1) > ROW_TOLERANCE + 1e-12)


def _address(letter: str, fields: list[str], axes: tuple[Items, ...]) -> tuple[list[int], str]:
    """Split `a : s : s' 0.5` into the indices that it names and the text after them."""
    last, *body = fields[-1].split(None, 1) or [""]
    fields[-1] = last
    if len(fields) == len(axes) + 1 and not body:
        body = [fields.pop()]  # POMDPFiles.jl writes a colon before the number.
    if len(axes) == 3 and letter == "R" and len(fields) == 4 and last == "*":
        fields.pop()  # MDP files often keep the POMDP's place for an observation.
    if len(fields) > len(axes):
        form = " : ".join(items.kind for items in axes)
        raise Mistake(
            f"{letter} is followed by {len(fields)} items",
            f"Its longest form is `{letter}: {form}` and a number.",
        )
    address = [items.index(field.strip()) for items, field in zip(axes, fields, strict=False)]
    return address, body[0] if body else ""


def _enter(
    rules: Rules, number: int, letter: str, address: list[int], body: str, start: Floats | None
) -> None:
    """Add the rules of one statement: an entry, a row, a matrix or a word that stands for one."""
    shape = rules.shape[len(address) :]
    word = body.lower() if shape and letter != "R" else ""
    if word == "uniform" or (word == "reset" and letter == "T" and start is None):
        rules.add(number, address + [EVERY] * len(shape), 1 / shape[-1])
    elif word == "reset" and letter == "T" and start is not None:
        (possible,) = np.nonzero(start)
        every_state = [EVERY] * (len(shape) - 1)
        rules.replace(number, address + every_state, possible[None], start[possible])
    elif word == "identity" and shape == (shape[0], shape[0]):
        rules.replace(number, address, np.tile(np.arange(shape[0]), (2, 1)), np.ones(shape[0]))
    elif word in ("identity", "reset"):
        raise Mistake(
            f"`{word}` does not fit here",
            "`identity` stands for a whole square matrix, and `reset` for a row of T.",
        )
    elif len(shape) > 2:
        raise Mistake("R names only an action", "In a POMDP, write `R: action : state` at least.")
    else:
        values = _values(letter, body)
        _check_count(len(values), shape)
        if shape:
            block = np.array(values).reshape(shape)
            places = np.nonzero(block)
            rules.replace(number, address, np.array(places), block[places])
        else:
            rules.add(number, address, values[0])


def _check_count(count: int, shape: tuple[int, ...]) -> None:
    if count != prod(shape):
        forms = ("one number", "a row of {:,}", "{:,} rows of {:,}")
        found = "1 number follows" if count == 1 else f"{count:,} numbers follow"
        raise Mistake(found, f"This statement takes {forms[len(shape)].format(*shape)}.")
