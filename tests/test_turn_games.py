"""Chapter 7 through `analyze`: the solved four-square game, the kinds of draw, and the notation."""

import pytest
from figure_checks import unreadable_text

from math_ai_agents import core

# The table of Kléma's solved exercise (CTU Prague, A4B33ZUI).
POSITIONS = "(1,4) (2,4) (3,4) (1,3) (2,3) (4,3) (1,2) (3,2) (4,2) (2,1) (3,1)"
TABLE = [
    [0, 0, 0, 0, 0, 1, 0, 0, 1, -1, -1],
    [0, 0, 0, 0, -1, 1, 0, -1, 1, -1, -1],
    [0, 0, 0, -1, 1, 1, -1, 1, 1, -1, -1],
    [-1, 1, 1, -1, -1, 1, -1, -1, 1, -1, -1],
    [1, 1, 1, -1, 1, 1, -1, 1, 1, -1, -1],
    [-1, 1, 1, -1, -1, 1, -1, -1, 1, -1, -1],
]


def analyze(name, changes=None):
    return core.analyze(7, core.with_changes(7, core.case(7, name), changes or {}))


def test_the_four_square_table_comes_out_row_for_row():
    report = analyze("four-square")
    assert report["metrics"]["table"] == [
        {"to_move": "AB"[k % 2], "values": row} for k, row in enumerate(TABLE)
    ]
    assert report["metrics"]["table_converged"]
    step = next(step for step in report["steps"] if step["title"] == "Value iteration")
    shown = next(block for block in step["blocks"] if "rows" in block)
    assert shown["header"][1:] == POSITIONS.split() == report["labels"]["names"]["states"]
    assert [list(map(int, row[1:])) for row in shown["rows"]] == TABLE


def test_the_four_square_game_in_every_other_answer():
    report = analyze("four-square")
    metrics, text = report["metrics"], " ".join(core.report_text(report, steps=True).split())
    assert (metrics["value"], metrics["winner"], metrics["error_bound"]) == (1, "A", 0)
    assert metrics["best_line"] == ["(1,4)", "(2,4)", "(2,3)", "(4,3)"]
    assert metrics["reachable_if_either_starts"] == POSITIONS.split()
    assert set(POSITIONS.split()) - set(metrics["reachable"]) == {"(4,2)", "(2,1)"}
    for phrase in (
        "B at (3,2): min(-1, ?) = -1",
        "zero-sum Markov game",
        "V_A[(2,3)] = max(V_B[(1,3)], V_B[(4,3)])",
        "Row 5 equals row 3",
        "From (2,4) and (3,4), A wins whoever moves",
        "From (1,3) and (1,2), B wins whoever moves",
        "From (1,4), (2,3) and (3,2), the mover wins",
    ):
        assert phrase in text
    graph, tree = report["figure"]
    assert (len(graph["vertices"]), len(graph["edges"]), tree["kind"]) == (11, 20, "tree")


@pytest.mark.parametrize(
    ("name", "changes", "value", "outcome"),
    [
        ("default", {}, 1, "A wins"),
        ("default", {"game.start": "3 left"}, -1, "B wins"),
        ("default", {"game.start": "none left"}, -1, "B wins"),
        ("default", {"game.first": "B"}, -1, "B wins"),
        ("changed", {}, -1, "B wins"),
        ("transfer", {}, 0.6 - 0.4, "Ann is ahead"),
        # v = 0.8 + 0.2 (0.75 v - 0.25)
        ("agent", {}, 15 / 17, "Agent is ahead"),
        ("agent", {"game.moves.Intruder.exposed.exploit.breached": 0}, 1, "Agent wins"),
        ("four-square", {"game.first": "b"}, -1, "B wins"),
        ("four-square", {"game.squares": 41}, -1, "B wins"),
        ("four-square", {"game.slip": 1}, 0, "endless play"),
        ("standoff", {}, 0, "endless play"),
        ("standoff", {"game.payoff": {"hit": 0}}, 0, "drawn ending"),
        ("false-hope", {}, 0, "endless play"),
        ("false-hope", {"game.moves.A.waiting.bet.won": 0.5}, 0, "level on average"),
    ],
)
def test_values_and_outcomes(name, changes, value, outcome):
    metrics = analyze(name, changes)["metrics"]
    assert (metrics["value"], metrics["outcome"]) == (pytest.approx(value, abs=1e-14), outcome)
    assert (metrics["expected_moves"] == "inf") == (outcome == "endless play")
    assert (metrics["winner"] is None) == (value == 0)


@pytest.mark.parametrize("patch", ["fixed", {"fixed": 0.8, "exposed": 0.2}])
@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_the_strategy_wins_where_a_tied_move_would_circle(patch, scale):
    payoff = {"fixed": scale, "breached": -scale}
    report = analyze("agent", {"game.moves.Agent.exposed.patch": patch, "game.payoff": payoff})
    assert report["metrics"]["best_actions"] == ["restart", "patch"]
    assert report["metrics"]["strategy"][0] == ["patch", "exploit"]
    assert report["metrics"]["outcome_probabilities"]["endless_play"] == 0
    assert "the game has to end" in report["interpretation"]


def test_a_table_that_stops_at_the_wrong_values_says_so():
    report = analyze("false-hope")
    assert report["metrics"]["table"][-1]["values"][0] == 0.4
    assert report["metrics"]["table_converged"] is False
    assert any("0.4 from the true values" in line for line in report["limitations"])


@pytest.mark.parametrize(("rows", "converged"), [(0, False), (4, False), (5, True)])
def test_the_table_stops_where_it_is_asked_to(rows, converged):
    metrics = analyze("four-square", {"rows": rows})["metrics"]
    assert [row["values"] for row in metrics["table"]] == TABLE[: rows + 1]
    assert (metrics["table_converged"], metrics["value"]) == (converged, 1)


def test_lists_indices_and_rounded_chances_serve_as_moves():
    moves = {"A": {"start": [2, [0, 0.666666, 0.333333], {"lost": "1/2", "won": "50%"}]}}
    game = {"states": ["start", "won", "lost"], "moves": moves, "payoff": [None, 1, -1], "start": 0}
    report = core.analyze(7, {"game": game})
    assert report["metrics"]["value"] == pytest.approx(1 / 3, rel=1e-12)
    assert report["metrics"]["best_actions"] == ["move 2"]
    assert report["metrics"]["values"][0][1] is None
    assert any(line.startswith("game.moves.A.start[1] summed") for line in report["assumptions"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"game.moves.Agent.exposed.restart": "restart"}, 'Did you mean "restarted"'),
        ({"game.moves.Agent.exposed": {"fixed": 1}}, "Chances go inside a move"),
        ({"game.moves.Agent.exposed.patch": {"fixed": 0.8}}, r"exposed\.patch: .*sums to 0\.8"),
        ({"game.moves.Intruder.restarted": []}, 'no move for Intruder at "restarted"'),
        ({"game.moves.Agent.fixed": ["exposed"]}, 'ends the game at "fixed"'),
        ({"game.moves.both": {"exposed": ["fixed"]}}, "a second set of moves"),
        ({"game.moves.agent": {}}, 'Did you mean "Agent"'),
        ({"game.players": ["Agent"]}, "exactly two players"),
        ({"game.payoff": 1}, "is a single number"),
        ({"game": {"builtin": "row-game", "squares": 200, "slip": 0.1}}, "limit is 100"),
        ({"game": {"builtin": "row game"}}, 'Did you mean "row-game"'),
    ],
)
def test_mistakes_are_named(changes, message):
    with pytest.raises(core.InputError, match=message):
        analyze("agent", changes)


def test_large_and_wordy_games_can_be_read():
    names = [f"{n} sticks are still on the table" for n in range(30)]
    moves = {names[n]: names[max(0, n - 2) : n][-1 - n % 2 :] for n in range(1, 30)}
    game = {"states": names, "moves": {"both": moves}, "payoff": {names[0]: [-1, 1]}}
    assert unreadable_text(core.analyze(7, {"game": game | {"start": names[-1]}})) == []
    assert unreadable_text(analyze("slippery", {"game.squares": 5})) == []
