"""A page for each student: one file with no script, in the folder where nbgrader looks for it."""

from collections import Counter
from functools import lru_cache, partial
from importlib.resources import files

import mistune
from jinja2 import Environment
from markupsafe import Markup

from math_ai_agents.chapters.progress import progress
from math_ai_agents.grading.course import Course, save
from math_ai_agents.grading.gradebook import Gradebook
from math_ai_agents.grading.standings import Status, standings
from math_ai_agents.grading.submission import TIMESTAMP
from math_ai_agents.grading.words import say


def write_feedback(course: Course, book: Gradebook, name: str) -> Counter[Status]:
    """Returns how many pages were written, by the status of their marks."""
    assignment, language = course.released(name), course.language
    to_html = mistune.create_markdown(escape=True, plugins=["table"])
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["markdown"] = lru_cache(64)(lambda text: Markup(to_html(text)))
    environment.filters["points"] = partial(_points, language=language)
    template = environment.from_string(
        (files("math_ai_agents.grading") / "feedback.html.j2").read_text("utf-8"),
        {"assignment": assignment, "language": language, "say": partial(say, language=language)},
    )
    most = book.nbgrader.find_assignment(name).max_score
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


def _points(value: float, language: str) -> str:
    text = f"{round(value, 2):g}"
    return text.replace(".", ",") if language == "cs" else text
