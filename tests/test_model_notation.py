"""The `model` field, tried through chapters 5 and 10."""

import pytest

from math_ai_agents.core import InputError, analyze

NAMES = {"states": ["a", "b", "end"], "actions": ["go", "quit"]}
MODEL = {
    "transition": {"go": {"a": {"b": 1}, "b": {"a": 0.5, "end": 0.5}}, "quit": {"a": {"end": 1}}},
    "reward": {"go": {"a": 1, "b": {"a": 2, "end": 4}}, "quit": -1},
    "terminal": ["end"],
    "discount": 0.5,
}
# V(a) = 1 + V(b) / 2 and V(b) = 3 + V(a) / 4
VALUES = [20 / 7, 26 / 7, 0]


@pytest.mark.parametrize(
    "inputs",
    [
        {"model": NAMES | MODEL},
        NAMES | {"model": MODEL},
        {
            "model": {
                "transition": [[[0, 1, 0], [0.5, 0, 0.5], [0, 0, 1]], [[0, 0, 1], None, [0, 0, 0]]],
                "reward": [[1, 3, 0], [-1, None, 0]],
                "terminal": 2,
                "discount": "1/2",
            }
        },
    ],
)
def test_every_spelling_gives_the_same_values_and_lists_what_is_not_offered(inputs):
    report = analyze(5, inputs)
    assert report["metrics"]["values"] == pytest.approx(VALUES, abs=1e-6)
    assert any(line.startswith("Not on offer") for line in report["assumptions"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"reward": {"go": 1}}, "model.reward.quit.a: is missing"),
        ({"reward": {"go": {"a": 1, "b": {"a": 1}}, "quit": 1}}, "reward.go.b.end: is missing"),
        ({"reward": {"go": 1, "quit": {"a": 1, "b": 1}}}, "reward.quit.b: is a reward for an"),
        ({"reward": {"go": [1, 1, 5], "quit": 1}}, "model.reward.go.end: found 5"),
        ({"terminal": []}, 'has no row under any action for ["end"]'),
        ({"terminal": ["a", "b", "end"]}, "holds every state"),
        ({"transition": {"go": [[0, 0, 1]] * 3, "quit": [[0, 0, 0]] * 3}}, "quit.a: sums to 0"),
        ({"start": "c"}, 'model.start: found "c"'),
        ({"discount": None}, "model.discount: found null"),
    ],
)
def test_faults(change, message):
    with pytest.raises(InputError) as caught:
        analyze(5, {"model": NAMES | MODEL | change})
    assert message in str(caught.value)


def test_with_hidden_state_every_action_is_needed_everywhere():
    model = NAMES | MODEL | {"observation": [[[1]] * 3] * 2}
    with pytest.raises(InputError, match=r"model\.transition\.quit\.b: is missing"):
        analyze(10, {"model": model, "horizon": 1})


def test_a_built_in_keeps_its_names_and_objective():
    with pytest.raises(InputError, match="objective: cannot be changed"):
        analyze(10, {"model": {"builtin": "tiger"}, "objective": "minimize"})


def test_blank_observation_rows_cannot_stand_for_a_huge_table():
    names = [f"s{n}" for n in range(3000)]
    model = {"states": names, "observations": names, "terminal": names[1:], "reward": 1}
    model |= {"transition": [{"s0": {"s1": 1}}], "observation": [{}], "discount": 1}
    with pytest.raises(InputError, match="lacks 2999 rows for terminal states"):
        analyze(10, {"model": model})


def test_a_grid_without_its_builtin_key_is_told_so():
    with pytest.raises(InputError, match='"builtin": "grid"'):
        analyze(5, {"model": {"rows": ["S.+"], "discount": 0.9}})
