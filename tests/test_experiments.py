"""The Tiger experiments, against answers worked out in exact fractions."""

import json

import numpy as np
import pytest
from figure_checks import unreadable_text

from math_ai_agents import core, experiments
from math_ai_agents.plotting import figure_svg

PLAY = ("opening_lead", "expected_return", "return_sd", "expected_opens", "accuracy")
E01 = [
    (1, 10.0, -1.0, -1.0, 3, 0.1, 2),
    (2, 9.05, 4.6335, -1.95, 5, 0.0243362831858, 3),
    (3, 8.1475, 3.731, 2.3098, 9, 0.0114554919602, 3),
    (4, 12.19431, 4.38092581562, 1.79554421875, 7, 0.068637079177, 2),
    (5, 11.7057670078, 6.8816302075, 2.76309619312, 13, 0.0255095132614, 3),
    (6, 12.6249413835, 6.68396045715, 4.42853131502, 15, 0.0386569452648, 2),
    (7, 14.2071047493, 7.72186170201, 4.5842659676, 19, 0.0476234390586, 2),
    (8, 14.3550526692, 8.96246212755, 5.32402077645, 25, 0.0333903309674, 2),
    (9, 15.0578197376, 9.2195685773, 6.4236484761, 27, 0.0387068744788, 2),
    (10, 16.1024660523, 9.94310182201, 6.69336843175, 27, 0.0434401578186, 2),
    ("inf", 28.4027999561, 22.5735642941, 19.3713683749, 9, 0.0396544424659, 2),
]
E02 = [
    (0, 2, 16.5862332334, 29.7154762928, 10.5599607739, 0.969798657718),
    (1, 2, 16.5862332334, 29.7154762928, 10.5599607739, 0.969798657718),
    (2, 3, 13.8582749391, 11.5089751383, 7.39923513213, 0.994534412955),
    (3, 3, 13.8582749391, 11.5089751383, 7.39923513213, 0.994534412955),
    (5, 3, 13.8582749391, 11.5089751383, 7.39923513213, 0.994534412955),
]
E03_PLAY = [
    (0.55, 13, -15.6498233174, 2.00380201071, 0.0564614590865, 0.931420618623),
    (0.6, 8, -14.3037154868, 6.38587543299, 0.523613564311, 0.962446824116),
    (0.65, 6, -11.2502253868, 9.06461970609, 1.21829286469, 0.976205885458),
    (0.7, 4, -6.47039629164, 16.5974359265, 2.61811649537, 0.967365028203),
    (0.75, 3, -0.704082024398, 22.8449673632, 4.35349629263, 0.964285714286),
    (0.8, 3, 6.60028326538, 16.6727479942, 4.90649732539, 0.984615384615),
    (0.85, 3, 12.2489735793, 11.3199959024, 5.49023909931, 0.994534412955),
    (0.9, 2, 25.3945122608, 19.7961388668, 8.42113250866, 0.987804878049),
    (0.95, 2, 33.3331397854, 10.4000373211, 9.10617259198, 0.997237569061),
]
E03_LISTENS = [
    (0.55, 38.7555623097, 112.169360842, 0.00722554601219),
    (0.6, 28.6095347164, 36.9957459293, 0.0290494055453),
    (0.65, 18.2208295973, 19.0482354183, 0.0659319446245),
    (0.7, 9.3338528747, 9.34730056406, 0.118709100769),
    (0.75, 5.57136472009, 5.57142857143, 0.188721875541),
    (0.8, 4.84615134672, 4.84615384615, 0.278071905113),
    (0.85, 4.23886637046, 4.23886639676, 0.390159695284),
    (0.9, 2.43902439024, 2.43902439024, 0.531004406411),
    (0.95, 2.20994475138, 2.20994475138, 0.713603042884),
]
E04 = [
    (1, 0.0, 0.0, 0.0, 0.0, 0.0),
    (2, -0.95, 5.6335, -0.95, 5.6335, -0.95),
    (3, -1.8525, 4.731, 3.3098, 4.731, -1.8525),
    (5, 1.70576700781, 7.8816302075, 3.76309619312, 7.8816302075, 1.70576700781),
]
E05 = [
    (0.5, -0.4163375, -45.2225, 2, -0.30392883821, 4.18799282833),
    (0.65, 0.15143796625, -44.95477625, 2, 0.657196513705, 7.35093725403),
    (0.75, 0.62822890625, -44.63765625, 2, 1.93266141371, 10.4460127567),
    (0.85, 1.37691638062, -44.19583625, 2, 4.814194283, 15.530511311),
    (0.9, 2.02147244, -43.882117875, 3, 6.04965512978, 7.55149593071),
    (0.95, 2.76309619312, -43.2942329922, 3, 12.2489735793, 11.3199959024),
]


def assert_table(rows, columns, expected):
    for row, wanted in zip(rows, expected, strict=True):
        assert tuple(row[column] for column in columns) == pytest.approx(
            wanted, rel=1e-9, abs=1e-11
        )


def test_e01():
    columns = ("value_at_0", "value_at_0.1", "value_at_0.5", "vectors", "threshold")
    rows = experiments.e01_value_function()["tables"]["horizons"]
    assert [row["horizon"] for row in rows] == [row[0] for row in E01]
    assert_table(rows, (*columns, "opening_lead"), [row[1:] for row in E01])


@pytest.mark.parametrize("accuracy", [0.2, 0.5, 0.6, 0.9, 0.999, 1])
def test_e01_reads_the_same_lead_from_the_threshold_as_play_shows(accuracy):
    values = experiments.e01_value_function([1, 2, 4], accuracy=accuracy, discount=0.5)
    play = experiments.e02_lookahead([1, 2, 4], accuracy=accuracy, discount=0.5)
    leads = [row["opening_lead"] for row in play["tables"]["lookaheads"]]
    assert [row["opening_lead"] for row in values["tables"]["horizons"][:3]] == leads


def test_e02():
    rows = experiments.e02_lookahead()["tables"]["lookaheads"]
    assert_table(rows, ("lookahead", *PLAY), E02)
    longer = [(41.0778196332, 4063900 / 209789), (36.9430584489, 157996570 / 9717513)]
    assert_table(rows[1:3], ("undiscounted_return", "endless_return"), longer)


def test_e03():
    rows = experiments.e03_hearing()["tables"]["accuracies"]
    assert_table(rows, ("hearing", *PLAY), E03_PLAY)
    assert_table(rows, ("hearing", "listens_capped", "listens_uncapped", "capacity"), E03_LISTENS)


def test_e04_surplus():
    rows = experiments.e04_planning_surplus()["tables"]["surplus"]
    columns = ("horizon", "surplus_at_0", "surplus_at_0.1", "surplus_at_0.5", "maximum", "minimum")
    assert_table(rows, columns, E04)
    assert [row["peaks"] for row in rows] == [None, *[[0.1, 0.9]] * 3]
    crossings = [[], [1227 / 34804, 167 / 484], [5213 / 143330], []]
    for row, left in zip(rows, crossings, strict=True):
        assert row["zero_crossings"] == pytest.approx([*left, *(1 - b for b in left[::-1])])


@pytest.mark.parametrize("b", [0, 0.1, 0.5])
def test_e04_prices_a_roar_as_chapter_8_does(b):
    rows = experiments.e04_planning_surplus()["tables"]["information"]
    doors, hearing = [[-100, 10], [10, -100]], [[0.85, 0.15], [0.15, 0.85]]
    for row, rewards in ((rows[0], [*doors, [-1, -1]]), (rows[-1], doors)):
        inputs = {"belief": [b, 1 - b], "observation": hearing, "action_rewards": rewards}
        gross = core.analyze(8, inputs)["metrics"]["gross_value_of_information"]
        assert row[f"value_at_{b}"] == pytest.approx(gross)


def test_e05():
    tables = experiments.e05_discount()["tables"]
    assert_table(tables["discounts"], ("discount", "q_listen", "q_open", *PLAY[:3]), E05)
    roots = np.roots([707472, -595425, 0, -4670000, 4160000])
    root = min(roots, key=lambda root: abs(root - 0.9)).real
    assert_table(tables["changes"], ("discount", "lead_below", "lead_above"), [(root, 2, 3)])


@pytest.mark.parametrize(("accuracy", "lookahead"), [(0.6, 5), (0.7, 3), (0.85, 2), (0.55, 8)])
def test_e05_finds_each_change_in_a_wide_interval(accuracy, lookahead):
    found = experiments.e05_discount([0, 0.97], accuracy=accuracy, lookahead=lookahead)
    assert found["tables"]["changes"]
    for change in found["tables"]["changes"]:
        near = [change["discount"] - 1e-7, change["discount"] + 1e-7]
        rows = experiments.e05_discount(near, accuracy=accuracy, lookahead=lookahead)["tables"]
        leads = [row["opening_lead"] for row in rows["discounts"]]
        assert leads == [change["lead_below"], change["lead_above"]]


@pytest.mark.parametrize("name", experiments.EXPERIMENTS)
def test_an_experiment_is_plain_json_that_can_be_shown(name):
    found = experiments.EXPERIMENTS[name]()
    assert json.loads(json.dumps(found, allow_nan=False)) == found
    assert found._repr_markdown_().count("| :--") == len(found["tables"])
    assert str(found).startswith(name)
    assert unreadable_text(found) == []


def test_a_useless_sensor_can_be_drawn():
    assert figure_svg(experiments.e05_discount(accuracy=0.5)).startswith("<svg")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("E01", {"horizons": []}),
        ("E02", {"steps": 0}),
        ("E03", {"accuracies": [85]}),
        ("E04", {"discount": "high"}),
        ("E05", {"discounts": 0.9}),
    ],
)
def test_a_bad_setting_is_named(name, settings):
    with pytest.raises(core.InputError, match=next(iter(settings))):
        experiments.EXPERIMENTS[name](**settings)
