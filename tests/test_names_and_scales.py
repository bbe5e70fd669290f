"""In every chapter, names stay text, figures stay readable, and the units change no decision."""

import re
from html import unescape
from xml.etree import ElementTree

import mistune
import numpy as np
import pytest
from figure_checks import unreadable_text
from sized_inputs import sized_input

from math_ai_agents.chapters import METHODS
from math_ai_agents.core import analyze, report_text
from math_ai_agents.plotting import figure_svg

every_chapter = pytest.mark.parametrize("number", METHODS, ids="ch{:02}".format)


@every_chapter
@pytest.mark.parametrize("name", ["$x_{n}$<script>", "=1+{n}|*ž*晴"])
def test_names_stay_text(number, name):
    report = analyze(number, sized_input(number, 3, name=name))
    first = name.format(n=0)
    assert first in report_text(report, steps=True)
    drawn = "".join(text.strip() for text in ElementTree.fromstring(figure_svg(report)).itertext())
    assert any(name.format(n=n) in drawn for n in range(3)) or name[:3] not in drawn
    html = mistune.create_markdown(escape=False, plugins=["table", "math"])(
        report._repr_markdown_()
    )
    assert not re.search(r"<script|<em>ž|\\\(x_\d", html)
    assert first in unescape(re.sub(r"<[^>]*>", "", html))


@every_chapter
@pytest.mark.parametrize("states", [2, 3, 8, 30])
def test_figures_can_be_read_with_long_names(number, states):
    name = "a very long name for one {kind}, which is number {n}"
    assert unreadable_text(analyze(number, sized_input(number, states, name=name))) == []


@pytest.mark.parametrize("number", [2, 4, 5, 6, 7, 8, 10, 11, 12], ids="ch{:02}".format)
@pytest.mark.parametrize("scale", [1e-9, 1e11])
@pytest.mark.parametrize("seed", range(3))
def test_a_change_of_units_changes_no_decision(number, scale, seed):
    plain, scaled = (
        analyze(number, sized_input(number, 5, seed, scale=factor))["metrics"]
        for factor in (1, scale)
    )
    for key in {"best_actions", "policy", "decision", "winner", "converged"} & set(plain):
        assert scaled[key] == plain[key], key
    key = next(
        k
        for k in ("value", "values", "act_now_value", "expected_return", "lower_bound")
        if k in plain
    )
    assert np.array(scaled[key]) / scale == pytest.approx(plain[key], rel=1e-5, abs=1e-5)
