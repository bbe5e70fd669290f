"""What a model says, apart from how it is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from math_ai_agents.chapters import find_chapter
from math_ai_agents.chapters.belief_information import problem
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields
from math_ai_agents.inputs.model import read_mdp, read_pomdp_model
from math_ai_agents.models.arrays import Bools, Floats, dense

MOST_ITEMS = 12
STATES, ACTIONS, SIGNALS = "states", "actions", "observations"


class TooLarge(Exception):
    """No story of ours has that many states, actions or observations."""


@dataclass(frozen=True)
class Meaning:
    """`tables` gives each field its axes and its numbers. Rewards are always to be maximised."""

    names: Mapping[str, Sequence[str]]
    tables: Mapping[str, tuple[Sequence[str], Floats]]

    @property
    def sizes(self) -> dict[str, int]:
        return {axis: len(names) for axis, names in self.names.items()}


def decision_meaning(inputs: Mapping[str, Any]) -> Meaning:
    """Chapter 8's inputs, for a story in which the state stays put."""
    read = problem.read(_fields(8, inputs))
    names = _names(read.states, read.actions, read.signals)
    observation = dense(read.observation)
    if read.transition is not None and not np.allclose(
        dense(read.transition), np.eye(len(read.belief))
    ):
        observation = np.full_like(observation, np.nan)  # the signal is about some other state
    return Meaning(
        names,
        {
            "belief": ([STATES], read.belief),
            "observation": ([STATES, SIGNALS], observation),
            "action_rewards": ([ACTIONS, STATES], read.scale.sign * read.rewards),
            "observation_cost": ([], np.array(read.cost)),
        },
    )


def mdp_meaning(model: Mapping[str, Any]) -> Meaning:
    """States in which nothing more happens are left out, however many and however written."""
    named = read_mdp(_fields(5, {"model": _with_text_names(model)}))
    mdp, names = named.model, _names(named.states, named.actions)
    transition = np.zeros((named.actions.size, mdp.n_states, mdp.n_states))
    transition[mdp.action, mdp.state] = mdp.transition.toarray()
    reward = np.zeros(transition.shape[:2])
    reward[mdp.action, mdp.state] = mdp.reward
    live = _live(transition, reward)
    return Meaning(
        names | {STATES: np.array(names[STATES])[live].tolist()},
        _dynamics(transition, reward, mdp.discount, live),
    )


def pomdp_meaning(model: Mapping[str, Any]) -> Meaning:
    """As `mdp_meaning`. What is observed once everything is over is left out too."""
    inside = {key: value for key, value in _with_text_names(model).items() if key != "belief"}
    fields = _fields(10, {"model": inside} | {k: v for k, v in model.items() if k == "belief"})
    named = read_pomdp_model(fields)
    pomdp, names = named.model, _names(named.states, named.actions, named.observations)
    transition = np.array([dense(matrix) for matrix in pomdp.transition])
    live = _live(transition, pomdp.reward)
    reached = transition[:, live].any(axis=1) & live
    observation = np.array([dense(matrix) for matrix in pomdp.observation]) * reached[..., None]
    used = observation.any(axis=(0, 1))
    start = live / max(int(live.sum()), 1) if named.start is None else named.start
    kept = {
        axis: np.array(names[axis])[mask].tolist()
        for axis, mask in [(STATES, live), (SIGNALS, used)]
    }
    return Meaning(
        names | kept,
        _dynamics(transition, pomdp.reward, pomdp.discount, live)
        | {
            "observation": ([ACTIONS, STATES, SIGNALS], observation[:, live][..., used]),
            "start": ([STATES], start[live]),
        },
    )


def _fields(chapter: int, inputs: Mapping[str, Any]) -> Fields:
    found, values = find_chapter(chapter), dict(inputs)
    return Fields(values, found.schema, found.validator.faults(values))


def _with_text_names(model: Mapping[str, Any]) -> dict[str, Any]:
    """States called 1, 2 and 3 are names to a student, where the notation wants "1", "2", "3"."""
    states, written = model.get(STATES), dict(model)
    if isinstance(states, list | tuple) and all(type(state) is int for state in states):
        for key in (STATES, "terminal"):
            if isinstance(written.get(key), list | tuple):
                written[key] = [str(item) for item in written[key]]
        for key in ("terminal", "start"):
            if type(written.get(key)) is int:
                written[key] = str(written[key])
    return written


def _names(*axes: Axis) -> dict[str, Sequence[str]]:
    if any(axis.size > MOST_ITEMS for axis in axes):
        raise TooLarge
    return {axis.field: list(axis.names or [""] * axis.size) for axis in axes}


def _live(transition: Floats, reward: Floats) -> Bools:
    moves = transition * (1 - np.eye(transition.shape[1]))
    return np.asarray(moves.any(axis=(0, 2)) | reward.any(axis=0))


def _dynamics(
    transition: Floats, reward: Floats, discount: float, live: Bools
) -> dict[str, tuple[Sequence[str], Floats]]:
    return {
        "transition": ([ACTIONS, STATES, STATES], transition[:, live][..., live]),
        "reward": ([ACTIONS, STATES], reward[:, live]),
        "discount": ([], np.array(discount)),
    }
