"""Read a file in Cassandra's .pomdp format, which holds a POMDP or an MDP.

file = read_pomdp("tiger.pomdp")
file.pomdp(), file.mdp(), file.belief    # for the solvers
file.model()                             # for `analyze`
"""

from collections.abc import Mapping
from dataclasses import dataclass
from io import TextIOWrapper
from itertools import pairwise
from json import detect_encoding
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND
from math_ai_agents.inputs.pomdp_grammar import Preamble, misses_one, parse
from math_ai_agents.inputs.pomdp_notes import read_notes
from math_ai_agents.inputs.pomdp_rules import Entries, Rules, expected_rewards
from math_ai_agents.inputs.pomdp_text import Items, Mistake, Source
from math_ai_agents.models.arrays import Floats, Matrix
from math_ai_agents.models.mdp import MDP
from math_ai_agents.models.pomdp import POMDP

MAX_CHARACTERS = 200_000_000


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A checked file. Rows are as written; `reward` is action by state, with the file's sign."""

    preamble: Preamble
    transition: Entries
    observation: Entries | None
    reward: Floats
    notes: Mapping[str, Any]

    @property
    def sign(self) -> int:
        """Multiply a solver's values by this to get the file's: -1 for costs."""
        return -1 if self.preamble.objective == "minimize" else 1

    @property
    def belief(self) -> Floats:
        """The start belief, or else the uniform one."""
        start = self.preamble.start
        weights = np.ones(self.preamble.states.count) if start is None else start
        return np.asarray(weights / weights.sum())

    def pomdp(self) -> POMDP:
        """The model as solvers take it: rows rescaled, and costs as negative rewards."""
        if self.observation is None:
            raise InputError(Fault("observations", "the file has none", "It holds an MDP."))
        return POMDP(
            _matrices(self.transition),
            _matrices(self.observation),
            self.sign * self.reward,
            self.preamble.discount,
            terminal=np.zeros(self.preamble.states.count, dtype=bool),
        )

    def mdp(self) -> MDP:
        """The same with the state in plain view, whether or not the file has observations."""
        n_actions, n_states, _ = self.transition.shape
        by_action = self.transition.sparse()
        state, action = np.divmod(np.arange(n_actions * n_states), n_actions)
        reward = self.sign * self.reward[action, state]
        return MDP(
            state, action, by_action[action * n_states + state], reward, self.preamble.discount
        )

    def model(self, *, hidden: bool = True) -> dict[str, Any]:
        """The `model` that `analyze` takes. Full tables are arrays; sparse ones use names.

        Without `hidden` the observations are left out, which makes an MDP of a POMDP.
        """
        preamble, notes = self.preamble, self.notes
        observations = preamble.observations if hidden else None
        model: dict[str, Any] = {}
        for items in (preamble.states, preamble.actions, observations):
            if items and (names := notes.get(f"{items.kind}s", items.names)):
                model[f"{items.kind}s"] = list(names)
        model |= {"objective": preamble.objective, "discount": preamble.discount}
        if "units" in notes:
            model["units"] = notes["units"]
        if preamble.start is not None:
            model["start"] = preamble.start.copy()
        model["transition"] = _table(self.transition, preamble.states, model)
        if self.observation and observations:
            model["observation"] = _table(self.observation, observations, model)
        model["reward"] = self.reward.copy()
        if terminal := notes.get("terminal"):
            names = model.get("states", range(preamble.states.count))
            model["terminal"] = [names[state] for state in terminal]
        for key in ("transition", "reward") if "not offered" in notes else ():
            model[key] = [list(rows) for rows in model[key]]
            for action, state in notes["not offered"]:
                model[key][action][state] = None
        return model


def read_pomdp(path: str | PathLike[str]) -> ModelFile:
    """Read and check a file. Any fault raises `InputError`, which gives the line."""
    try:
        with Path(path).open("rb") as file:
            # UTF-8 or UTF-16, as for a JSON input. Old files have comments in other encodings;
            # outside a comment a replaced byte is refused.
            decoded = TextIOWrapper(file, detect_encoding(file.peek(4)), errors="replace")
            text = decoded.read(MAX_CHARACTERS + 1)
    except OSError as error:
        fault = Fault(str(path), f"cannot be read ({error.strerror})", "Check the path.")
        raise InputError(fault) from None
    return parse_pomdp(text, str(path))


def parse_pomdp(text: str, name: str = "model") -> ModelFile:
    """Read and check the text of a file, which messages will call `name`."""
    if len(text) > MAX_CHARACTERS:
        remedy = f"The limit is {MAX_CHARACTERS:,} characters."
        raise InputError(Fault(name, "the file is too long", remedy))
    if "\0" in text:
        raise InputError(Fault(name, "this is not plain text", "Save it as text, in UTF-8."))
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    source = Source(text, name)
    if not source.statements:
        raise InputError(Fault(name, "the file holds no statements", "Check that it was saved."))
    preamble, rules = parse(source)
    rows, faults = {}, []
    try:
        for letter in ("T", "O") if preamble.observations else ("T",):
            rows[letter] = rules[letter].rows()
            faults += _row_faults(source, preamble, letter, rules[letter], rows[letter])
        if faults:
            raise InputError(*faults)
        letter = "R"
        reward = expected_rewards(rules["R"], rows["T"], rows.get("O"))
    except Mistake as mistake:
        raise InputError(Fault(f"{name}, {letter}", mistake.found, mistake.remedy)) from None
    return ModelFile(preamble, rows["T"], rows.get("O"), reward, read_notes(text, name, preamble))


def _row_faults(
    source: Source, preamble: Preamble, letter: str, rules: Rules, rows: Entries
) -> list[Fault]:
    if not len(rules.addresses.T):
        remedy = f"Give each action a matrix, as in `{letter}: * uniform`."
        return [Fault(source.name, f"there is no `{letter}:` statement", remedy)]
    wrong = np.flatnonzero(misses_one(rows.sums))
    faults = []
    for row in wrong[:MAX_FAULTS_OF_A_KIND].tolist():
        action, state = divmod(row, preamble.states.count)
        what = f"the row of {letter} for {preamble.actions.label(action)} and "
        what += preamble.states.label(state)
        if (statement := rules.last_statement(action, state)) is None:
            faults.append(Fault(source.name, f"{what} is missing", "Every row is needed."))
        else:
            mistake = Mistake(f"{what} sums to {rows.sums[row]:.10g}", "Make it sum to 1.")
            faults.append(source.fault(statement, mistake))
    if len(wrong) > MAX_FAULTS_OF_A_KIND:
        found = f"{len(wrong) - MAX_FAULTS_OF_A_KIND:,} more rows of {letter} do not sum to 1"
        faults.append(Fault(source.name, found, "Mend those above first."))
    return faults


def _is_full(rows: Entries) -> bool:
    """Whether an array is the better form: the table is small, or at least a fifth nonzero."""
    n_actions, n_states, n_columns = rows.shape
    size = n_actions * n_states * n_columns
    return size <= 5 * len(rows.values) or (n_states * n_columns <= 10_000 and size <= 1_000_000)


def _array(rows: Entries, values: Floats) -> Floats:
    table = np.zeros(rows.shape)
    table.reshape(-1, rows.shape[2])[rows.row, rows.columns] = values
    return table


def _matrices(rows: Entries) -> tuple[Matrix, ...]:
    if _is_full(rows):
        return tuple(_array(rows, rows.rescaled))
    stacked, n_states = rows.sparse(), rows.shape[1]
    return tuple(stacked[row : row + n_states] for row in range(0, stacked.shape[0], n_states))


def _table(rows: Entries, columns: Items, model: dict[str, Any]) -> Floats | list[Any]:
    """A table in the notation of `analyze`. Gives `model` names for the columns if it needs any."""
    if _is_full(rows):
        return _array(rows, rows.values)
    if (key := f"{columns.kind}s") not in model:
        model[key] = [f"{columns.kind[0]}{index}" for index in range(columns.count)]
    names = np.array(model[key], dtype=object)[rows.columns].tolist()
    values = rows.values.tolist()
    keyed = [
        dict(zip(names[first:end], values[first:end], strict=True))
        for first, end in pairwise(rows.starts.tolist())
    ]
    n_states = rows.shape[1]
    return [keyed[row : row + n_states] for row in range(0, len(keyed), n_states)]
