"""What a policy earns, exactly: push probability through its chain, or solve for endless play.

The return is G = Σ_t γᵗ r_t, with t counted from 0.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Matrix
from math_ai_agents.solvers.budget import Budget, blocks
from math_ai_agents.solvers.policies.play_chain import BEYOND, PlayChain
lazy from math_ai_agents.solvers.markov.chain_iteration import OutOfReachError
lazy from math_ai_agents.solvers.markov.chains import Chain

# Endless play is reported only if the histories that were not followed weigh less than this.
NEGLIGIBLE = 1e-13


@dataclass(frozen=True, eq=False)
class Record:
    """The expected course of play. Each array has an entry for each step.

    Attributes:
        rewards: The expected reward of the step, before discounting.
        returns: The expected return up to and including the step.
        spreads: The standard deviation of that return, from one run to another.
        tallies: The chance that the step is a listen, an opening, and a correct opening.
        first_listens: The chance that the step and all before it are listens.
    """

    rewards: Floats
    returns: Floats
    spreads: Floats
    tallies: Floats
    first_listens: Floats

    @property
    def opens(self) -> float:
        return float(self.tallies[:, 1].sum())

    @property
    def accuracy(self) -> float:
        """Expected correct openings over expected openings; NaN if there are none."""
        return float(self.tallies[:, 2].sum()) / self.opens if self.opens else math.nan


@dataclass(frozen=True)
class Endless:
    """Play without a last step. NaN stands for a value that does not exist or is out of reach.

    Attributes:
        listens: The expected number of listens before the first opening.
    """

    mean: float = math.nan
    spread: float = math.nan
    listens: float = math.nan


def push_probability(
    chain: PlayChain, discount: float, steps: int, cap: int, budget: Budget | None = None
) -> Record:
    """Follow `steps` steps, and the first run of listens for `cap` steps.

    With p_t the chance of each pair, the step's expected reward is p_t·r and p_(t+1) = p_t P.
    For the spread, carry m_t(x) = E[(G_t − E G_t); at x] as well. Writing d for the step's
    discounted reward less its mean, the variance grows by 2 m_t·d + p_t·d², which avoids the
    cancellation in E[G²] − E[G]².
    """
    budget = budget or Budget()
    onward = chain.matrix(chain.chance, transposed=True)
    noisy = bool(chain.noise.any())
    lucky = chain.matrix(chain.chance * chain.surprise, transposed=True) if noisy else onward
    measures = np.column_stack((chain.reward, chain.noise, chain.tallies))
    means, growth = np.empty((steps, 5)), np.empty((steps, 2))
    weights = discount ** np.arange(steps)
    start, carried = chain.start, np.zeros(len(chain))
    for block in blocks(steps, len(chain)):
        budget.check()
        weight = weights[block, None]
        chances, start = _walk(onward, start, [None] * len(weight))
        means[block] = chances @ measures
        deviation = weight * (chain.reward - means[block, :1])
        gained = chances * deviation
        arriving = onward @ gained.T + (lucky @ (weight * chances).T if noisy else 0)
        ahead, carried = _walk(onward, carried, arriving.T)
        growth[block] = np.einsum("ktx,tx->tk", (ahead, gained), deviation)

    first_listens, waiting, listens = np.zeros(cap), chain.start, chain.tallies[:, 0]
    if waiting @ listens:
        listening_on = chain.matrix(chain.chance * listens[chain.source], transposed=True)
        for block in blocks(cap, len(chain)):
            budget.check()
            chances, waiting = _walk(listening_on, waiting, [None] * len(first_listens[block]))
            first_listens[block] = chances @ listens

    returns, own = (weights * means[:, 0]).cumsum(), growth[:, 1] + weights**2 * means[:, 1]
    variance = (2 * growth[:, 0] + own).cumsum()
    rounding = 1e-14 * own.cumsum() + (1e-14 * (weights * np.abs(means[:, 0])).cumsum()) ** 2
    spreads = np.sqrt(np.where(variance > rounding, variance, 0))
    return Record(means[:, 0], returns, spreads, means[:, 2:], first_listens)


def _walk(
    onward: Matrix, vector: Floats, arrivals: Sequence[None] | Floats
) -> tuple[Floats, Floats]:
    """Repeat x ← xP + arrival. Gives x before each step, as rows, and x after the last."""
    rows = np.empty((len(arrivals), len(vector)))
    for step, arrival in enumerate(arrivals):
        rows[step] = vector
        vector = onward.dot(vector)
        if arrival is not None:
            vector += arrival
    return rows, vector


def endless_play(chain: PlayChain, discount: float) -> Endless:
    """The mean solves V = r + γPV, and the variance S = Var(r + γV') + γ²PS (Sobel, 1982)."""
    return Endless(*_mean_and_spread(chain, discount), _listens(chain))


def _mean_and_spread(chain: PlayChain, discount: float) -> tuple[float, float]:
    inside = np.arange(len(chain)) < len(chain) - 2
    if discount == 1:
        edges = chain.chance > 0
        pays = (chain.reward != 0) | (chain.noise > 0) | _stops_short(chain)
        inside = chain.connected(chain.start > 0, edges)
        inside &= chain.connected(pays, edges, backwards=True)
        inside[BEYOND] = False
        trapped = inside & ~chain.connected(~inside, edges, backwards=True)
        if trapped.any():
            return _drift(chain, trapped), math.nan
    values = _totals(chain, chain.reward, inside, discount)
    mean = float(chain.start @ values)
    if math.isnan(mean):
        return mean, mean
    source = chain.source
    luck = chain.reward[source] + chain.surprise + discount * values[chain.target] - values[source]
    local = np.asarray(np.bincount(source, chain.chance * luck**2, len(chain)), float)
    variance = chain.start @ (chain.totals([local], inside, discount**2)[0] + (values - mean) ** 2)
    spread = math.sqrt(max(variance, 0.0))
    return mean, 0.0 if spread <= 1e-13 * abs(mean) else spread


def _drift(chain: PlayChain, trapped: Bools) -> float:
    """±∞ if rewards that never stop have a long-run average of one sign, and otherwise NaN."""
    places = np.flatnonzero(trapped)
    loops = Chain(chain.matrix(chain.chance)[places][:, places])
    try:
        shares = loops.stationary * chain.reward[places]
    except OutOfReachError:
        return math.nan
    label = loops.classes.label
    gains, sizes = np.bincount(label, shares), np.bincount(label, np.abs(shares))
    signs = set(np.sign(gains * (np.abs(gains) > 1e-9 * sizes))[loops.classes.closed].tolist())
    return math.inf if signs == {1} else -math.inf if signs == {-1} else math.nan


def _listens(chain: PlayChain) -> float:
    listens = chain.tallies[:, 0] > 0
    edges = listens[chain.source] & (chain.chance > 0)
    inside = listens & chain.connected(chain.start > 0, edges)
    if (inside & ~chain.connected(~listens, edges, backwards=True)).any():
        return math.inf
    return float(chain.start @ _totals(chain, np.ones(len(chain)), inside, 1.0))


def _totals(chain: PlayChain, gains: Floats, inside: Bools, discount: float) -> Floats:
    """The total of the gains from each pair; NaN if play may well go BEYOND the known nodes."""
    totals, unknown = chain.totals([gains, _stops_short(chain)], inside, discount)
    return np.asarray(totals if chain.start @ unknown < NEGLIGIBLE else totals * np.nan)


def _stops_short(chain: PlayChain) -> Bools:
    """The pairs whose successors are not known."""
    marked = np.zeros(len(chain), bool)
    marked[chain.source[chain.target == len(chain) + BEYOND]] = True
    return marked
