"""The word problems that evaluate the skills: their answers, their coverage and their scorer."""

from collections import Counter

import pytest
from answers import ANSWERS
from score import failure, load_problems, score_lines

PROBLEMS = load_problems()
SOLVABLE = {problem["id"]: problem for problem in PROBLEMS if problem["kind"] == "solve"}


@pytest.mark.parametrize("identifier", sorted(SOLVABLE.keys() | ANSWERS.keys()))
def test_the_stored_answer_is_the_computed_one(identifier):
    assert SOLVABLE[identifier]["answer"] == pytest.approx(ANSWERS[identifier](), rel=1e-6)


@pytest.mark.parametrize(
    ("name", "kinds", "each_chapter"),
    [
        ("development", {"solve": 12, "decline": 1, "ask": 1}, 1),
        ("held-out", {"solve": 30, "decline": 5, "ask": 5}, 2),
    ],
)
def test_each_set_covers_every_chapter_and_kind(name, kinds, each_chapter):
    chosen = {problem["id"]: problem for problem in PROBLEMS if problem["set"] == name}.values()
    assert Counter(problem["kind"] for problem in chosen) == kinds
    chapters = Counter(problem["chapters"][0] for problem in chosen if "chapters" in problem)
    assert min(chapters[chapter] for chapter in range(1, 13)) >= each_chapter


@pytest.mark.parametrize(
    ("change", "right"),
    [
        ({}, True),
        ({"chapter": 6, "answer": 1.05}, True),
        ({"chapter": 4}, False),
        ({"answer": 1.2}, False),
        ({"answer": -1}, False),
        ({"answer": float("nan")}, False),
        ({"answer": True}, False),
        ({"kind": "decline"}, False),
    ],
)
def test_a_solution_needs_the_chapter_and_the_number(change, right):
    problem = {"kind": "solve", "chapters": [5, 6], "answer": 1, "tolerance": 0.1}
    reply = {"kind": "solve", "chapter": 5, "answer": 1} | change
    assert (failure(problem, reply) is None) == right


def test_unlabelled_questions_and_absent_replies_count_as_wrong():
    problems = [{"id": key, "set": "trial", "kind": "ask", "missing": "The fee."} for key in "abc"]
    asked = {"kind": "ask", "question": "What does it cost?"}
    replies = {"a": asked | {"asks_for_the_missing_fact": True}, "b": asked}
    lines = list(score_lines(problems, replies))
    assert lines[0] == "trial: 1 of 3 right (33.3%)"
    assert [line.split()[0] for line in lines if "FAILED" in line] == ["b", "c"]
    assert {"  b missing: The fee.", "  b asked:   What does it cost?"} <= set(lines)
