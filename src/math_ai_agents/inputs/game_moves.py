"""The `moves` of a game that is written out: moves[player][state][move] is an outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array, vstack

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import UNPRINTABLE, Axis
from math_ai_agents.inputs.errors import Fault, InputError, Path, path_text, quote, suggest
from math_ai_agents.inputs.limits import MAX_FAULTS_OF_A_KIND
from math_ai_agents.inputs.probabilities import read_rows
from math_ai_agents.inputs.tables import flatten
from math_ai_agents.inputs.validation import is_list
from math_ai_agents.models.mdp import MDP

BOTH = "both"

_OUTCOME = {"anyOf": [{"$ref": "#/$defs/item"}, schema.probabilities("Chances.", "states")]}
_OFFER = {"type": ["array", "object"], "items": _OUTCOME, "additionalProperties": _OUTCOME}
MOVES = schema.bulk(
    {"type": "object", "additionalProperties": {"type": "object", "additionalProperties": _OFFER}},
    "moves[player][state] is what the player may do there: a list of next positions, or an object "
    'of named moves. A move with a random outcome gives chances instead: {"bet": {"won": 0.4, '
    f'"lost": 0.6}}}}. Under "{BOTH}", write the moves that either player may make. The turn '
    "passes after every move.",
    "moves, by player and state",
) | {"_axes": ("movers", "states", "moves", "states"), "_sums_to_one": True}


@dataclass(frozen=True, eq=False)
class Moves:
    mdp: MDP
    names: list[str]


def read_moves(value: Any, path: Path, players: Axis, states: Axis, notes: list[str]) -> Moves:
    faults: list[Fault] = []
    turns: list[int] = []
    names: list[Any] = []  # a move in a list has its index for a name
    outcomes: list[Any] = []
    paths: list[Path] = []
    for turn, offer, where in _offers(value, path, players, states, faults):
        names.extend(offer if isinstance(offer, dict) else range(len(offer)))
        outcomes.extend(offer.values() if isinstance(offer, dict) else offer)
        turns += [turn] * len(offer)
        paths += [where] * len(offer)

    # Most outcomes are the name of a position. The others get a closer look.
    targets = [states.index.get(one, -1) if type(one) is str else -1 for one in outcomes]
    chance = []
    for move in np.flatnonzero(np.array(targets) < 0).tolist():
        if isinstance(outcomes[move], dict) or is_list(outcomes[move]):
            chance.append(move)
        elif len(faults) < 2 * MAX_FAULTS_OF_A_KIND:
            try:
                targets[move] = _target(outcomes[move], (*paths[move], names[move]), states)
            except InputError as error:
                faults += error.faults
    random = [(outcomes[move], (*paths[move], names[move])) for move in chance]
    chances = _chances(random, states, notes, faults)
    for move, name in enumerate(names):
        if type(name) is not int and not (
            isinstance(name, str) and name and not UNPRINTABLE.search(name)
        ):
            remedy = "Name a move with one line of text."
            faults.append(Fault(path_text(paths[move]), f"has the key {quote(name)}", remedy))
    if faults:
        raise InputError(*list(dict.fromkeys(faults))[: 2 * MAX_FAULTS_OF_A_KIND])

    towards = [f"to {position}" for position in states.index]
    labels = [
        name if isinstance(name, str) else towards[target] if target >= 0 else f"move {name + 1}"
        for name, target in zip(names, targets, strict=True)
    ]
    sure = np.flatnonzero(np.array(targets) >= 0).tolist()
    certain = csr_array(
        (np.ones(len(sure)), np.array(targets, np.intp)[sure], np.arange(len(sure) + 1)),
        shape=(len(sure), states.size),
    )
    order = np.argsort(np.array(turns, np.intp), kind="stable")
    rows = csr_array(vstack((certain, chances), format="csr"))[np.argsort(sure + chance)[order]]
    turn_of = np.array(turns, np.intp)[order]
    # The first player's moves lead to the second player's turns, which are numbered after.
    columns = rows.indices + np.repeat((turn_of < states.size) * states.size, np.diff(rows.indptr))
    transition = csr_array((rows.data, columns, rows.indptr), shape=(len(turns), 2 * states.size))
    return Moves(MDP(turn_of, order, transition, np.zeros(len(turns)), 1.0), labels)


def _offers(
    value: Any, path: Path, players: Axis, states: Axis, faults: list[Fault]
) -> Iterator[tuple[int, Any, Path]]:
    """Each turn that has an entry, with its list or object of moves and the path to that."""

    def refuse(where: Path, found: str, remedy: str) -> None:
        if len(faults) < MAX_FAULTS_OF_A_KIND:
            faults.append(Fault(path_text(where), found, remedy))

    def entries(node: Any, where: Path, known: dict[str, Any], noun: str) -> Iterator[Any]:
        if not isinstance(node, dict):
            return refuse(where, f"found {quote(node)}", f"Write an object keyed by {noun}.")
        for key, child in node.items():
            if key in known:
                yield key, child
            elif len(faults) < MAX_FAULTS_OF_A_KIND:
                remedy = f"No {noun} has that name. {suggest(key, list(known))}"
                refuse(where, f"has the key {quote(key)}", remedy)

    movers = {name: [index] for name, index in players.index.items()} | {BOTH: [0, 1]}
    seen: set[int] = set()
    for mover, by_state in entries(value, path, movers, "player"):
        for state, offer in entries(by_state, (*path, mover), states.index, "state"):
            where = (*path, mover, state)
            if not (isinstance(offer, dict) or is_list(offer)):
                remedy = 'Write a list of next positions, or an object: {"move": "next position"}.'
                refuse(where, f"found {quote(offer)}", remedy)
                continue
            for player in movers[mover]:
                if (turn := player * states.size + states.index[state]) in seen:
                    remedy = f'Give a position\'s moves under "{BOTH}" or under each player.'
                    refuse(where, f"gives {players.label(player)} a second set of moves", remedy)
                seen.add(turn)
                yield turn, offer, where


def _target(outcome: Any, path: Path, states: Axis) -> int:
    if path[-1] in states.index and not isinstance(outcome, str):
        # {"won": 1} would otherwise pass for a move named "won" that leads to position 1.
        found = f"found {quote(outcome)} where a position should be"
        remedy = 'Chances go inside a move: {"move": {"position": 0.5, "another": 0.5}}.'
        raise InputError(Fault(path_text(path), found, remedy))
    return states.find(outcome, path)


def _chances(
    moves: list[tuple[Any, Path]], states: Axis, notes: list[str], faults: list[Fault]
) -> csr_array:
    """A row of probabilities for each random move."""

    def read(value: Any, path: Path, remarks: list[str], *axes: Axis) -> csr_array:
        table = flatten(value, path, axes, shorthand=False, gaps=False)
        return read_rows(table, remarks, complete=True).sparse()

    rows, remarks = csr_array((0, states.size)), list[str]()
    try:
        if moves:
            rows = read([row for row, _ in moves], (), remarks, Axis("moves"), states)
        if not remarks:
            return rows
    except InputError:
        remarks.clear()
    # Reading all the rows together is quick, but only one at a time can say where a fault is.
    for row, path in moves:
        try:
            own: list[str] = []
            read(row, path, own, states)
        except InputError as error:
            faults += error.faults
        if own and remarks:
            notes += [*own, "Any other chances that nearly summed to 1 were rescaled too."]
            break
        if len(faults) >= MAX_FAULTS_OF_A_KIND:
            break
    return rows
