"""The contract that every case of every chapter keeps."""

import copy
import json
import random
from functools import cache
from xml.etree import ElementTree

import pytest
from figure_checks import unreadable_text
from jsonschema import Draft202012Validator

from math_ai_agents import core
from math_ai_agents.chapters import all_chapters
from math_ai_agents.plotting import figure_svg

CHAPTERS = {chapter.number: chapter for chapter in all_chapters()}
every_chapter = pytest.mark.parametrize("number", CHAPTERS, ids="ch{:02}".format)
every_case = pytest.mark.parametrize(
    ("number", "name"),
    [
        pytest.param(number, name, id=f"ch{number:02}-{name}")
        for number, chapter in CHAPTERS.items()
        for name in chapter.cases
    ],
)


@cache
def report_of(number, name):
    inputs = core.case(number, name)
    report = core.analyze(number, inputs)
    assert inputs == core.case(number, name), "analyze changed its inputs"
    return report


@every_chapter
def test_the_standard_cases_are_there(number):
    assert {"default", "changed", "transfer", "agent"} <= set(CHAPTERS[number].cases)
    assert all(case["story"] for case in CHAPTERS[number].cases.values())


@every_chapter
def test_the_published_schema_is_standard_and_describes_every_field(number):
    schema = core.schema(number)
    Draft202012Validator.check_schema(schema)

    def undescribed(node):
        if isinstance(node, dict):
            fields = node.get("properties", {})
            yield from (key for key in fields if "description" not in fields[key])
        if isinstance(node, dict | list):
            pairs = node.items() if isinstance(node, dict) else enumerate(node)
            yield from (key for name, child in pairs if name != "if" for key in undescribed(child))

    assert list(undescribed(schema)) == []


@every_case
def test_an_outside_validator_accepts_the_case(number, name):
    validator = Draft202012Validator(core.schema(number))
    assert [error.message for error in validator.iter_errors(core.case(number, name))] == []


@every_case
def test_the_report_is_whole_and_survives_strict_json(number, name):
    report = report_of(number, name)
    copied = json.loads(json.dumps(report, allow_nan=False))
    assert copied == report
    assert report["evidence_kind"] == f"shipped teaching case: {name}"
    assert list(report["metrics"]) == list(CHAPTERS[number].metrics)
    assert all(report[key] for key in ("interpretation", "assumptions", "limitations", "figure"))
    assert any("rows" in block for block in report["steps"][0]["blocks"])
    text = core.report_text(copied, steps=True)
    assert text.startswith(f"Chapter {number}: {CHAPTERS[number].method}\n")
    assert "Worked solution" in report._repr_markdown_()


@every_case
def test_the_figure_can_be_read(number, name):
    assert unreadable_text(report_of(number, name)) == []


@every_chapter
def test_the_figure_is_svg_drawn_from_the_report_alone(number):
    report = report_of(number, "default")
    svg = figure_svg(json.loads(json.dumps(report)))
    assert ElementTree.fromstring(svg).tag.endswith("svg")
    assert svg == figure_svg(report)


ODD_VALUES = [
    *(None, True, "", "x", "1/0", "1,000", [], {}, [[]], [None], {"x": 1}, [1, 0], [[1]]),
    *(0, 1, -1, 2, 0.5, 1e-300, 1e99, -1e99, 10**12, 10**400, float("nan"), float("inf")),
]


def damage(node, rng):
    """Change one place in a nested value."""
    keys = list(node) if isinstance(node, dict) else list(range(len(node)))
    if not keys:
        return
    key, roll = rng.choice(keys), rng.random()
    if isinstance(node[key], dict | list) and roll < 0.7:
        damage(node[key], rng)
    elif roll > 0.9:
        del node[key]
    elif 0.85 < roll <= 0.9:
        node[key] = copy.deepcopy(node[rng.choice(keys)])
    else:
        node[key] = copy.deepcopy(rng.choice(ODD_VALUES))


@every_chapter
@pytest.mark.parametrize("name", ["default", "transfer", "agent"])
def test_damaged_inputs_give_a_report_or_an_input_error(number, name):
    rng = random.Random(f"{number} {name}")
    refused = 0
    for _ in range(120):
        inputs = core.case(number, name)
        for _ in range(rng.choice([1, 1, 2])):
            damage(inputs, rng)
        if "time_limit" in CHAPTERS[number].schema["properties"]:
            inputs["time_limit"] = 0.05
        try:
            report = core.analyze(number, inputs)
        except core.InputError as error:
            faults = error.faults
        else:
            json.dumps(report, allow_nan=False)
            assert core.report_text(report, steps=True), inputs
            continue
        assert faults, inputs
        assert all(fault.path and fault.found and fault.remedy for fault in faults), inputs
        refused += 1
    assert refused > 30
