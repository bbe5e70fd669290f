"""What a pair of strategies is worth, and what each other move would gain against it.

A move's *gain* is Σ P(next | move) (V(next) − V(turn)), signed for the player who makes it. A gain
of 1e-20 can matter, because a player may be able to repeat the move until it pays.
"""

from dataclasses import dataclass
from decimal import Decimal, localcontext

import numpy as np

from math_ai_agents.models.arrays import Floats, Ints
from math_ai_agents.models.game import Game
from math_ai_agents.solvers.markov.chain_iteration import ACCURACY
from math_ai_agents.solvers.markov.chains import Chain
from math_ai_agents.solvers.mdp.bellman import NO_CHOICE, TIE_TOLERANCE
from math_ai_agents.solvers.mdp.evaluation import policy_chain

DIGITS = 200


@dataclass(frozen=True, eq=False)
class Worth:
    """`values` by turn and `gain` by move. Rounding may have moved them by `error` and `margin`."""

    values: Floats
    error: float
    gain: Floats
    margin: Floats


def play(game: Game, strategy: Ints) -> Chain:
    """The Markov chain of turns when both players follow `strategy`."""
    return Chain(policy_chain(game.moves, strategy)[0])


def worth(game: Game, strategy: Ints) -> Worth:
    """In floating point. A value that is within rounding of 0 is 0."""
    # Keeping wins and losses apart shows how much has cancelled in their difference.
    reduction = play(game, strategy).reduction
    outcome = np.column_stack((game.payoff, -game.payoff)).clip(min=0)
    wins, losses = reduction.expected_outcome(outcome).T
    rounding = TIE_TOLERANCE * (wins + losses)
    if reduction.iterative:
        rounding += ACCURACY * np.abs(game.payoff).max()
    values = np.where(np.abs(wins - losses) > rounding, wins - losses, 0.0)

    transition = game.moves.transition
    turn = np.repeat(game.moves.state, np.diff(transition.indptr))
    change = values[transition.indices] - values[turn]
    # An outcome that changes nothing adds no doubt, so a rare win in a plain loop still shows.
    doubt = (rounding[transition.indices] + rounding[turn]) * (change != 0)
    starts = transition.indptr[:-1]
    gain = np.add.reduceat(transition.data * change * game.sign[turn], starts)
    margin = np.add.reduceat(transition.data * doubt, starts)
    return Worth(values, float(rounding.max()), gain, margin)


def precise_worth(game: Game, strategy: Ints) -> Worth:
    """The same to `DIGITS` digits, for small games: state reduction, one turn at a time."""
    chances = [
        {turn: Decimal(chance) for turn, chance in game.outcomes(move)}
        for move in range(len(game.moves.state))
    ]
    rows = [{} if move == NO_CHOICE else dict(chances[move]) for move in strategy.tolist()]
    values = [Decimal(payoff) for payoff in game.payoff.tolist()]
    with localcontext(prec=DIGITS):
        for turn, row in enumerate(rows):
            row.pop(turn, None)
            leaving = sum(row.values())
            rows[turn] = row = {target: chance / leaving for target, chance in row.items()}
            # A turn with no way out is finished, or play circles there for ever. It stays.
            for later in rows[turn + 1 :] if row else ():
                if entering := later.pop(turn, None):
                    for target, chance in row.items():
                        later[target] = later.get(target, 0) + entering * chance
        for turn, row in reversed(list(enumerate(rows))):
            values[turn] += sum(chance * values[target] for target, chance in row.items())
        gain = [
            sum(chance * (values[target] - values[turn]) for target, chance in outcomes.items())
            for turn, outcomes in zip(game.moves.state.tolist(), chances, strict=True)
        ]
    error = 10.0 ** (10 - DIGITS) * float(np.abs(game.payoff).max())
    rounded = np.array(values, dtype=float)
    return Worth(
        np.where(np.abs(rounded) > error, rounded, 0.0),
        error,
        np.array(gain, dtype=float) * game.sign[game.moves.state],
        np.full(len(gain), error),
    )
