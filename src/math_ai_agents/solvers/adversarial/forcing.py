"""What a player can force, found by working backwards from the end (retrograde analysis)."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Bools, Ints
from math_ai_agents.models.game import Game
from math_ai_agents.solvers.mdp.bellman import NO_CHOICE

NEVER = -1


@dataclass(frozen=True, eq=False)
class Forced:
    """For each turn: the first `goal` that can be forced (or `NEVER`), and by which `move`.

    At the opponent's turns, `move` is the one that holds out longest.
    """

    goal: Ints
    move: Ints


def force(game: Game, helping: Bools, goals: Iterable[Ints], allowed: Bools) -> Forced:
    """Find the turns from which play can be forced into each goal, or an earlier one.

    A goal is a set of turns. A turn joins it once some `allowed` move leads there, if its player
    is `helping`; otherwise once all do. A chance move leads there if any of its outcomes does.
    Each move is looked at once, nearest first, so the moves found make progress and never circle
    (the attractor of Zielonka, "Infinite games on finitely coloured graphs", 1998).
    """
    arrivals = game.moves.transition.tocsc()
    first_arrival, arriving = arrivals.indptr.tolist(), arrivals.indices.tolist()
    turn_of, is_open = game.moves.state.tolist(), allowed.tolist()
    choices = np.bincount(game.moves.state[allowed], minlength=len(helping))
    moves_needed = np.where(helping, 1, choices).tolist()
    goal, chosen = [NEVER] * len(helping), [NO_CHOICE] * len(helping)

    for index, turns in enumerate(goals):
        queue = deque(turn for turn in turns.tolist() if goal[turn] == NEVER)
        for turn in queue:
            goal[turn] = index
        while queue:
            reached = queue.popleft()
            for move in arriving[first_arrival[reached] : first_arrival[reached + 1]]:
                turn = turn_of[move]
                if is_open[move] and goal[turn] == NEVER:
                    is_open[move] = False
                    moves_needed[turn] -= 1
                    if moves_needed[turn] == 0:
                        goal[turn], chosen[turn] = index, move
                        queue.append(turn)
    return Forced(np.array(goal), np.array(chosen))
