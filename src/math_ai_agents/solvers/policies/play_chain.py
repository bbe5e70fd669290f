"""A controller playing a POMDP is a Markov chain on pairs of a node and the true state.

    P((k, s) → (k', s')) = T(s' | s, a_k) × Σ of O(o | s', a_k) over the o that lead from k to k'

Beliefs alone would give the mean return. The true state is needed for its spread.
"""

from dataclasses import dataclass

import numpy as np
lazy from scipy.sparse import csr_array

from math_ai_agents.models.arrays import Bools, Floats, Ints, Matrix
from math_ai_agents.solvers.budget import LimitReached
from math_ai_agents.solvers.policies.controllers import Controller
from math_ai_agents.solvers.policies.play import Outcomes, Play
lazy from math_ai_agents.solvers.mdp.evaluation import chain_values
lazy from math_ai_agents.solvers.mdp.reachability import for_csgraph, steps_to

MOST_EDGES = 4_000_000
FEW_PAIRS = 200
# The last two places of every chain: play has ended, or has gone past the nodes that are known.
ENDED, BEYOND = -2, -1
# Past this many expected steps, rounding spoils the sixth digit of a sum over them.
_MOST_EXPECTED_STEPS = 1e9


@dataclass(frozen=True, eq=False)
class PlayChain:
    """Each array has an entry for each pair, then for ENDED and BEYOND, which stay put.

    Attributes:
        node: The controller's node, or −1.
        start: The chance of starting there.
        reward: The expected reward there.
        noise: The variance of that reward, where it depends on the next state.
        tallies: Whether the pair is a listen, an opening, and a correct opening.
        source, target, chance, surprise: For each edge, its ends, its probability and how far its
            reward lies above the expected one.
    """

    node: Ints
    start: Floats
    reward: Floats
    noise: Floats
    tallies: Floats
    source: Ints
    target: Ints
    chance: Floats
    surprise: Floats

    def __len__(self) -> int:
        return len(self.start)

    def matrix(self, weights: Floats, *, transposed: bool = False) -> Matrix:
        """Pair by next pair, with these weights on the edges."""
        size = len(self)
        rows, columns = (self.target, self.source) if transposed else (self.source, self.target)
        if size <= FEW_PAIRS:
            cells = np.bincount(rows * size + columns, weights, size * size)
            return np.asarray(cells, float).reshape(size, size)
        return csr_array((weights, (rows, columns)), shape=(size, size))

    def connected(self, marked: Bools, edges: Bools, *, backwards: bool = False) -> Bools:
        """The places that these edges lead to from a marked one or, `backwards`, lead from."""
        graph = self.matrix(edges.astype(float), transposed=not backwards)
        if isinstance(graph, np.ndarray):
            graph += np.eye(len(self))
            count = -1
            while count < (count := int(np.count_nonzero(marked))):
                marked = graph.dot(marked) > 0
            return marked
        graph.eliminate_zeros()
        return np.isfinite(steps_to(for_csgraph(graph), marked))

    def totals(self, gains: list[Floats | Bools], inside: Bools, discount: float) -> Floats:
        """Solve x = gains + γPx `inside`, with x = 0 elsewhere, for each of the `gains`.

        With discount 1, play must be sure to leave. NaN if it takes too long for floating point.
        """
        matrix = self.matrix(discount * self.chance * inside[self.source])
        rows = np.array([*gains, np.ones(len(self))], np.float64) * inside
        if isinstance(matrix, np.ndarray):
            # Transposed, I − γP needs no row exchanges, so a huge gain cannot leak elsewhere.
            try:
                totals = rows @ np.linalg.inv(np.eye(len(self)) - matrix.T)
            except np.linalg.LinAlgError:
                totals = rows * np.nan
        else:
            matrix.eliminate_zeros()
            totals = np.array([chain_values(matrix, row) if row.any() else row for row in rows])
        steps = totals[-1, inside]
        sound = ((steps > 0.5) & (steps < _MOST_EXPECTED_STEPS)).all()
        return np.asarray(totals[:-1] if sound else np.full_like(totals[:-1], np.nan))


def play_chain(play: Play, controller: Controller) -> PlayChain:
    """Raises LimitReached if the chain would have more than MOST_EDGES edges."""
    n_states, moves, readings = play.pomdp.n_states, play.moves, play.readings
    nodes, states = _pairs(play, controller)
    rows = controller.actions[nodes] * n_states + states
    size, n_followed = len(rows) + 2, int(nodes.searchsorted(len(controller.successors)))

    pair, move = _every(moves, rows[:n_followed])
    arrival = moves.columns[move]
    step, reading = _every(readings, (rows - states)[pair] + arrival)
    pair, move, arrival = pair[step], move[step], arrival[step]
    successor = controller.successors[nodes[pair], readings.columns[reading]]
    keys, wanted = np.append(nodes * n_states + states, -1), successor * n_states + arrival
    found = keys[:-1].searchsorted(wanted)
    # What is missing from the pairs has ended, or cannot be reached from the start.
    target = np.where((keys[found] == wanted) & (successor >= 0), found, size + ENDED)

    rest = np.arange(n_followed, size)
    start = np.append(np.where(nodes == 0, play.belief[states], 0), [0.0, 0.0])
    start[ENDED] = play.belief[~play.live].sum()
    noise = np.bincount(moves.rows, moves.chances * play.surprises**2, len(moves.counts))
    return PlayChain(
        np.append(nodes, [-1, -1]),
        start,
        reward=np.append(play.pomdp.reward.ravel()[rows], [0.0, 0.0]),
        noise=np.append(noise[rows], [0.0, 0.0]),
        tallies=np.concatenate((play.tallies[rows], np.zeros((2, 3)))),
        source=np.append(pair, rest),
        target=np.append(target, np.where(rest == size + ENDED, rest, size + BEYOND)),
        chance=np.append(moves.chances[move] * readings.chances[reading], np.ones(len(rest))),
        surprise=np.append(play.surprises[move], np.zeros(len(rest))),
    )


def _pairs(play: Play, controller: Controller) -> tuple[Ints, Ints]:
    """The node and the live state of each pair that may occur, sorted by both."""
    n_states = play.pomdp.n_states
    if controller.beliefs is not None:
        nodes, states = controller.beliefs.nonzero()
        flat = np.sort(nodes.astype(np.intp) * n_states + states)
    elif len(controller) * n_states > MOST_EDGES:
        raise LimitReached("memory")
    else:
        flat = np.arange(len(controller) * n_states)
    return np.divmod(flat[play.live[flat % n_states]], n_states)


def _every(outcomes: Outcomes, rows: Ints) -> tuple[Ints, Ints]:
    if outcomes.counts[rows].sum() > MOST_EDGES:
        raise LimitReached("memory")
    return outcomes.every(rows)
