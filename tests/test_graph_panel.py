"""The graph panel keeps its text apart and its arrows attached, whatever the graph."""

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents.plotting import figure_svg
from math_ai_agents.plotting.graph_layout import route
from math_ai_agents.report.panels import edge, graph, vertex
from math_ai_agents.report.report import to_json

GRAPHS = {
    "one loop": (1, [(0, 0), (0, 0)]),
    "no edges": (5, []),
    "complete": (5, [(a, b) for a in range(5) for b in range(5)]),
    "path": (30, [(a, a + step) for a in range(1, 29) for step in (-1, 1)]),
    "tangle": (30, np.random.default_rng(0).integers(30, size=(60, 2)).tolist()),
}


def report_of(name, label, wide=True):
    count, links = GRAPHS[name]
    shapes = ("oval", "box", "hexagon")
    vertices = [vertex(f"{label} {n}", shapes[n % 3], start=n == 0) for n in range(count)]
    edges = [edge(a, b, "0.125") for a, b in links]
    key = {"box": "a box", "start": "the start", "dashed": "unused"}
    return {"figure": to_json([graph(name, vertices, edges, key, wide=wide)])}


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("label", ["s", "WAITING FOR a very long reply from the $x_1$ 服务器"])
def test_no_text_is_clipped_or_overlaps(name, label):
    assert unreadable_text(report_of(name, label, wide=label != "s")) == []


def test_every_label_is_drawn_or_counted_and_the_key_holds_only_what_is_used():
    svg = figure_svg(report_of("complete", "<b>"))
    assert svg.count(">0.125<") == 25
    assert "&lt;b&gt; 4" in svg
    assert "unused" not in svg
    crowded = figure_svg(report_of("tangle", "s", wide=False))
    missing = 60 - crowded.count(">0.125<")
    assert (f"No room for {missing} " in crowded) == (missing > 0)


def test_arrows_part_from_their_twins_and_avoid_a_vertex_in_the_way():
    centres, reach = np.array([0, 2, 4]) + 0j, np.full(3, 0.2 + 0.2j)
    there, back, past = route(((0, 1), (1, 0), (0, 2)), centres, reach, np.full(3, 2.0))
    assert there.imag.max() > 0.05
    assert back.imag.min() < -0.05
    assert np.abs(past - 2).min() > 0.2
    assert np.abs(past[[0, -1]] - [0, 4]) == pytest.approx(0.22, abs=0.04)
