"""A page for each student: one file with no script, in the folder where nbgrader looks for it."""

from collections import Counter
from functools import lru_cache, partial
from importlib.resources import files

import mistune
from jinja2 import Environment
from latex2mathml.converter import convert
from markupsafe import Markup, escape

from math_ai_agents.chapters.progress import progress
from math_ai_agents.exercises.phrases import number_in
from math_ai_agents.grading.course import Course, save
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.notebooks import cell_id
from math_ai_agents.grading.standings import Status, standings
from math_ai_agents.grading.submission import TIMESTAMP
from math_ai_agents.grading.words import say


def write_feedback(course: Course, book: Gradebook, name: str) -> Counter[Status]:
    """Returns how many pages were written, by the status of their marks."""
    assignment, language = course.released(name), course.language
    to_html = mistune.create_markdown(escape=True, plugins=["table", "math"])
    assert to_html.renderer
    to_html.renderer.register("inline_math", lambda _, latex: _mathml(latex, "inline"))
    to_html.renderer.register("block_math", lambda _, latex: _mathml(latex, "block"))
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["markdown"] = lru_cache(64)(lambda text: Markup(to_html(text)))
    environment.filters["points"] = partial(_points, language=language)
    template = environment.from_string(
        (files("math_ai_agents.grading") / "feedback.html.j2").read_text("utf-8"),
        {"assignment": assignment, "language": language, "say": partial(say, language=language)},
    )
    most = book.nbgrader.find_assignment(name).max_score
    template.globals["question_of"] = {
        cell_id(assignment, role, question): question.id
        for question in assignment.questions
        for role in ("prompt", "answer")
    }
    written: Counter[Status] = Counter()
    for standing in progress(standings(course, book, name), " students"):
        if standing.entry and standing.result and standing.status != "not graded":
            student = standing.student.id
            folder = course.folder("feedback", name, student)
            save(folder / f"{name}.html", template.render(**vars(standing), most=most))
            if (stamp := course.folder("autograded", name, student) / TIMESTAMP).exists():
                save(folder / TIMESTAMP, stamp.read_bytes())
            written[standing.status] += 1
    return written


def _mathml(latex: str, display: str) -> str:
    """Browsers typeset MathML by themselves, so the page needs neither a script nor a network."""
    try:
        return convert(latex, display=display)
    except Exception:  # an instructor's slip in one formula; the converter's errors share no base
        return escape(f"${latex}$")


def _points(value: float, language: str) -> str:
    return number_in(round(value, 2), language)
