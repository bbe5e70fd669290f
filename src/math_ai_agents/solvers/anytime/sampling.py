"""Beliefs worth planning for: those that agents meet as they play side by side.

Most follow the best plans so far. Now and then one sets out to explore: it takes a random action,
or for a while acts as if it saw the state, which leads it to distant rewards (Shani, Brafman and
Shimony, 2007).
"""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints, Matrix
from math_ai_agents.solvers.anytime.lower_bound import LowerBound
from math_ai_agents.solvers.anytime.regions import Atlas, labels
from math_ai_agents.solvers.exact.alpha_vectors import live_states
from math_ai_agents.solvers.policies.belief_batches import BatchFilter, compact
from math_ai_agents.solvers.policies.play import Outcomes

# How the agents differ: each one's chance of a random action, and of a guided one.
_RANDOM = (0.0, 0.05, 0.1, 0.3)
_GUIDED = (0.0, 0.0, 0.3, 0.7)
_MOST_BELIEF_NUMBERS = 10_000_000
# Smaller batches pass news back along a path sooner, and larger ones make better matrix products.
_BATCH = 40

# For each region that has some, beliefs that were met after about as many steps.
type Layer = list[tuple[int, Floats]]


@dataclass(frozen=True, eq=False)
class Sample:
    """The distinct beliefs met in one region, and after how many steps."""

    beliefs: Floats
    depths: Ints


class Sampler:
    def __init__(self, atlas: Atlas, qmdp: Floats, generator: np.random.Generator) -> None:
        pomdp = atlas.pomdp
        self.atlas, self.generator, self.guide = atlas, generator, qmdp.argmax(axis=0)
        # A random action is seldom one that would be a blunder in the true state.
        self.sensible = 0.7 * (qmdp >= qmdp.mean(axis=0)).T
        self.bayes, self.live = BatchFilter(pomdp), live_states(pomdp)
        self.moves, self.readings = Outcomes(pomdp.transition), Outcomes(pomdp.observation)
        self.start = np.zeros((1, pomdp.n_states))
        self.start[0, atlas.regions[0].states] = atlas.start

    def layers(self, lower: LowerBound, agents: int, steps: int) -> list[Layer]:
        """The beliefs that agents meet in so many steps, in batches from the deepest up."""
        widths = [region.width for region in self.atlas.regions]
        room = _MOST_BELIEF_NUMBERS // max(widths[1:] or widths)
        steps = max(2, min(steps, room))
        samples = self._play(lower, max(1, min(agents, room // steps)), steps)
        total = sum(len(sample.depths) for sample in samples.values())
        count = int(np.clip(total / (_BATCH * len(samples)), 1, steps))
        return [
            [
                (index, sample.beliefs[own])
                for index, sample in samples.items()
                if (own := sample.depths * count // steps == layer).any()
            ]
            for layer in reversed(range(count))
        ]

    def _play(self, lower: LowerBound, agents: int, steps: int) -> dict[int, Sample]:
        atlas, pomdp, random = self.atlas, self.atlas.pomdp, self.generator
        beliefs = compact(self.start)[np.zeros(agents, np.intp)]
        states = random.choice(pomdp.n_states, agents, p=self.start[0])
        places = np.zeros(agents, np.intp)
        wild, guided = random.choice(_RANDOM, agents), random.choice(_GUIDED, agents)
        met: dict[int, list[tuple[Floats, Ints]]] = {}
        for depth in range(steps):
            actions = np.empty(len(states), np.intp)
            for index, rows, local in self._by_region(beliefs, places):
                actions[rows] = lower.actions[index][lower.best(index, local)[0]]
                met.setdefault(index, []).append((local, np.full(len(rows), depth)))
            dice = random.random((2, len(states)))
            actions = np.where(dice[0] < guided, self.guide[states], actions)
            whims = (random.random((len(states), pomdp.n_actions)) + self.sensible[states]).argmax(
                axis=1
            )
            actions = np.where(dice[1] < wild, whims, actions)
            states = self.moves.columns[
                self.moves.sample(actions * pomdp.n_states + states, random)
            ]
            seen = self.readings.columns[
                self.readings.sample(actions * pomdp.n_states + states, random)
            ]
            places = atlas.targets[places, actions, seen]
            beliefs = self.bayes.update(self.bayes.predict(beliefs, actions), actions, seen)
            lower.effort.spend(60 if isinstance(beliefs, np.ndarray) else 200, 25 * beliefs.size)
            if not (going := self.live[states]).all():
                beliefs, states, places = beliefs[going], states[going], places[going]
                wild, guided = wild[going], guided[going]
            if not going.any():
                break
        return {index: _distinct(met[index]) for index in sorted(met)}

    def _by_region(self, beliefs: Matrix, places: Ints) -> list[tuple[int, Ints, Floats]]:
        """Each region that holds agents, which agents, and their beliefs over its states."""
        regions, order = self.atlas.regions, places.argsort(kind="stable")
        indices, firsts = np.unique(places[order], return_index=True)
        found, beliefs = [], beliefs[order]
        for index, low, high in zip(
            indices.tolist(), firsts, [*firsts[1:], len(order)], strict=True
        ):
            states = regions[index].states
            if isinstance(beliefs, np.ndarray):
                local = beliefs[low:high, states]
            else:
                ends = beliefs.indptr[low : high + 1]
                entries, local = slice(ends[0], ends[-1]), np.zeros((high - low, len(states)))
                rows = np.arange(high - low).repeat(ends[1:] - ends[:-1])
                local[rows, states.searchsorted(beliefs.indices[entries])] = beliefs.data[entries]
            found.append((index, order[low:high], local))
        return found


def in_order(layers: list[Layer], turn: int) -> Layer:
    """The regions are taken one way and then the other, so that news crosses them both ways."""
    return [batch for n, layer in enumerate(layers, turn) for batch in layer[:: 1 if n % 2 else -1]]


def _distinct(met: list[tuple[Floats, Ints]]) -> Sample:
    beliefs, depths = map(np.concatenate, zip(*met, strict=True))
    _, firsts = np.unique(labels(beliefs), return_index=True)
    return Sample(beliefs[firsts], depths[firsts])
