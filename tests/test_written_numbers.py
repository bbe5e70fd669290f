"""Large and infinite numbers, as text and figures write them."""

import pytest
from figure_checks import unreadable_text

from math_ai_agents.core import analyze, report_text
from math_ai_agents.plotting import figure_svg
from math_ai_agents.report.panels import heat_map
from math_ai_agents.report.report import to_json


def absorbed(name):
    """A chain that may never reach its target from the first state, and never from the last."""
    transition = [[0, 0.5, 0.5], [0, 1, 0], [0, 0, 1]]
    inputs = {"states": ["well", name, "immune"], "transition": transition, "targets": name}
    return report_text(analyze(3, inputs | {"belief": "well"}))


def test_an_infinite_metric_is_written_as_in_the_steps():
    assert "expected_steps_from_start: ∞" in absorbed("ill")
    assert "inf" not in absorbed("ill").split()


def test_a_state_named_inf_keeps_its_name():
    assert "targets: inf\n" in absorbed("inf")


def test_a_move_named_inf_keeps_its_name():
    game = {"states": ["a", "b"], "moves": {"both": {"a": {"inf": "b"}}}, "payoff": {"b": 1}}
    assert "best_actions: inf\n" in report_text(analyze(7, {"game": game | {"start": "a"}}))


@pytest.mark.parametrize(
    ("low", "high", "written"),
    [
        (0, 4912.3, {"0", "2460", "4910"}),
        (100, 101.2, {"100", "100.6", "101.2"}),
        (-3e12, -1e12, {"-3000000000000", "-2000000000000"}),
        (1.234e-9, 3e-9, {"1.23e-09", "3e-09"}),
    ],
)
def test_a_colour_bar_writes_plain_numbers_clear_of_its_label(low, high, written):
    rows, columns = ("state", ["a"]), ("round", ["x", "y"])
    panel = heat_map("Values", [[low, high]], rows, columns, "value", texts=[["go", "stay"]])
    report = {"figure": to_json([panel, panel])}
    svg = figure_svg(report)
    assert all(f">{text}</text>" in svg for text in written)
    assert unreadable_text(report) == []
