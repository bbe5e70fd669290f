"""The game solvers against every pair of strategies, in exact fractions, and the game tree."""

from fractions import Fraction
from itertools import islice, product

import numpy as np
import pytest
from exact_chains import reachable_sets, solve_exactly
from scipy.sparse import csr_array

from math_ai_agents.models.game import Game
from math_ai_agents.models.mdp import MDP
from math_ai_agents.models.row_game import row_game
from math_ai_agents.solvers.adversarial import games
from math_ai_agents.solvers.adversarial.games import alternating_rows, solve_game
from math_ai_agents.solvers.adversarial.minimax import minimax


def build(moves, payoff):
    """`moves[turn]` lists the moves as {next turn: probability}."""
    state = np.array([turn for turn, offered in enumerate(moves) for _ in offered], dtype=int)
    rows = [[float(move.get(j, 0)) for j in range(len(moves))] for each in moves for move in each]
    transition = csr_array(np.reshape(rows, (len(state), len(moves))))
    mdp = MDP(state, np.zeros_like(state), transition, np.zeros(len(state)), 1.0)
    return Game(mdp, np.array(payoff, dtype=float), mdp.terminal, 0, "AB", [], [])


def random_game(seed, chance, n=4):
    rng = np.random.default_rng(seed)
    moves, payoff = [], []
    for turn in range(2 * n):
        finished = turn % n == n - 1 or rng.random() < 0.1
        payoff.append(int(rng.integers(-2, 3)) if finished else 0)
        moves.append([])
        for _ in range(0 if finished else rng.integers(1, 3)):
            draws = rng.integers(n, size=rng.integers(2, 4) if rng.random() < chance else 1)
            draws = (draws + n * (turn < n)).tolist()
            moves[-1].append({j: Fraction(draws.count(j), len(draws)) for j in draws})
    return moves, payoff


def outcome_of(moves, payoff, picks):
    n = len(moves)
    rows = [[moves[i][picks[i]].get(j, 0) if moves[i] else 0 for j in range(n)] for i in range(n)]
    reach = reachable_sets(rows)
    ending = [row if any(payoff[j] for j in reach[i]) else [0] * n for i, row in enumerate(rows)]
    return solve_exactly(ending, payoff)


@pytest.mark.parametrize("chance", [0, 0.4])
@pytest.mark.parametrize("seed", range(60))
def test_each_strategy_secures_the_value_against_every_reply(seed, chance, monkeypatch):
    moves, payoff = random_game(seed, chance)
    game = build(moves, payoff)
    if seed % 2:
        # A good first guess would hide mistakes in the improvement step.
        monkeypatch.setattr(games, "_first_guess", lambda game: games._greedy(game, -game.payoff))
    if seed % 4 < 2:
        monkeypatch.setattr(games, "MOST_PRECISE_TURNS", 0)
    solution = solve_game(game)
    picks = (solution.strategy - game.moves.first_choice[:-1]).tolist()
    n = game.n_positions
    options = [range(len(offered) or 1) for offered in moves]
    floors = [outcome_of(moves, payoff, [*picks[:n], *reply]) for reply in product(*options[n:])]
    ceilings = [outcome_of(moves, payoff, [*reply, *picks[n:]]) for reply in product(*options[:n])]
    exact = np.min(floors, axis=0)
    assert exact.tolist() == np.max(ceilings, axis=0).tolist()
    assert np.abs(solution.values - exact.astype(float)).max() <= solution.error_bound < 1e-12
    keeps_value = [
        sum(p * exact[j] for j, p in move.items()) == exact[turn]
        for turn, offered in enumerate(moves)
        for move in offered
    ]
    assert solution.best_moves.tolist() == keeps_value


@pytest.mark.parametrize("seed", range(60))
def test_without_chance_the_tree_and_the_rows_give_the_value(seed):
    game = build(*random_game(seed, chance=0, n=6))
    values = solve_game(game).values
    assert (minimax(game, 99, game.payoff).value or 0) == values[0]
    rows = list(alternating_rows(game))
    last = rows[-2:] if len(rows) % 2 == 0 else rows[:-3:-1]
    assert np.concatenate(last).tolist() == values.tolist()


@pytest.mark.parametrize("seed", range(20))
def test_a_row_is_the_value_of_the_game_cut_short(seed):
    moves, payoff = random_game(seed, chance=0.5)

    def expand(turn, depth):
        if not moves[turn] or not depth:
            return payoff[turn]
        means = [sum(p * expand(j, depth - 1) for j, p in move.items()) for move in moves[turn]]
        return max(means) if turn < 4 else min(means)

    for depth, row in enumerate(islice(alternating_rows(build(moves, payoff)), 6)):
        assert row == pytest.approx([float(expand(4 * (depth % 2) + i, depth)) for i in range(4)])


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_a_tiny_chance_that_can_be_retried_beats_a_sure_half(scale):
    retry = {3: 1 - 1e-15, 4: 1e-15}
    game = build([[{5: 1}, retry], [], [], [{0: 1}], [], []], [0, 0, 0, 0, scale, scale / 2])
    solution = solve_game(game)
    assert solution.values[0] == pytest.approx(scale, rel=1e-12)
    assert solution.strategy[0] == 1


def test_three_rare_events_in_a_row_are_worth_waiting_for():
    # The way to the win is 0, 6, 1, 7, 2, 10. Each failure leads back to 0, by way of 8.
    onward = [{8: 1 - 1e-9, target: 1e-9} for target in (6, 7, 10)]
    own = [[{11: 1}, move] for move in onward]
    moves = [*own, [], [], [], [{1: 1}], [{2: 1}], [{0: 1}], [], [], []]
    solution = solve_game(build(moves, [0] * 10 + [1, 0.5]))
    assert solution.values[0] == pytest.approx(1, abs=1e-13)
    assert solution.strategy[:3].tolist() == [1, 3, 5]


@pytest.mark.parametrize("squares", range(3, 12))
def test_the_first_player_wins_the_row_game_on_an_even_board(squares):
    game = row_game(squares)
    assert solve_game(game).values[game.start] == (-1) ** squares


@pytest.mark.parametrize(("squares", "slip"), [(3, 0.5), (4, 0.1), (9, 0.3), (16, 0.01)])
def test_the_slippery_row_game_agrees_with_long_iteration(squares, slip):
    game = row_game(squares, slip)
    rows = list(islice(alternating_rows(game), 1000))
    solution = solve_game(game)
    assert solution.values[: game.n_positions] == pytest.approx(rows[::2][-1], abs=1e-11)
    assert solution.error_bound < 1e-11
