"""Sliders, without a browser."""

from html import unescape

import pytest

from math_ai_agents.core import case
from math_ai_agents.notebook import slider

pytest.importorskip("ipywidgets")


def test_moving_a_slider_redraws_and_coming_back_restores():
    control, output = slider(8, case(8), "observation_cost", [1, 5, 9], start=1, show=[1]).children
    first = output.value
    control.value = 2
    assert output.value != first
    control.value = 0
    assert output.value == first


def test_a_label_stays_text():
    control, _ = slider(8, case(8), "observation_cost", [1], label="$x$ <b>", show=[1]).children
    assert control.description_allow_html
    assert "<b>" not in control.description
    assert unescape(control.description) == "<span>$</span>x<span>$</span> <b>"
