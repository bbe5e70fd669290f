"""Send nbgrader's own commands our way. A course's `nbgrader_config.py` calls `install`."""

import atexit
import gc
import sys
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from nbgrader.plugins import CsvExportPlugin
from traitlets.config import Config
lazy from nbgrader.converters import NbGraderException

from math_ai_agents.grading.course import SETTINGS, Course
from math_ai_agents.grading.export import export, save_csv
from math_ai_agents.grading.grade import grade
from math_ai_agents.grading.gradebook import open_gradebook
from math_ai_agents.grading.summary import summary
from math_ai_agents.inputs.errors import InputError


def install(config: Config) -> None:
    # nbgrader lets a course replace the steps within a notebook, but not the loop over students,
    # which is where it skips `ann[1]`, gives up on a renamed file and runs one notebook at a time.
    converters = sys.modules.get("nbgrader.converters")  # `maa course` does without them
    if converters and "stock_start" not in vars(converters.Autograde):
        converters.Autograde.stock_start = converters.Autograde.start
        converters.Autograde.start = _start
        atexit.register(gc.freeze)  # or exiting searches all that nbgrader imported for garbage
    config.ExportApp.setdefault("plugin_class", f"{__name__}.Export")


def _start(self: Any) -> None:
    """Autograde our assignments with our runner and marker, and any other as nbgrader does."""
    wanted, root = self.coursedir, Path(self.coursedir.root)
    if not (root / SETTINGS).exists():
        return self.stock_start()  # type: ignore[no-any-return]
    try:
        course = Course(root, self.config)
        names = [name for name in course.names if fnmatchcase(name, wanted.assignment_id)]
        names = [name for name in names if course.notebook("source", name).exists()]
        if not names:
            return self.stock_start()  # type: ignore[no-any-return]
        if names != [wanted.assignment_id]:
            self.log.warning(
                "Grading only %s. Name any other assignment in full.", ", ".join(names)
            )
        with open_gradebook(course) as book:
            for name in names:
                students = _students(course.submitters(name), wanted)
                unconfined = self.config.MathAiAgents.get("unconfined") is True
                grade(course, book, name, students, force=self.force, unconfined=unconfined)
                self.log.info("%s", summary(course, book, name))
    except InputError as error:
        self.log.error("%s", error)
        raise NbGraderException(str(error)) from None
    return None


def _students(submitters: list[str], wanted: Any) -> list[str]:
    if wanted.student_id in submitters:
        return [wanted.student_id]
    excluded = wanted.student_id_exclude.split(",")
    matching = [each for each in submitters if fnmatchcase(each, wanted.student_id)]
    return [each for each in matching or [wanted.student_id] if each not in excluded]


class Export(CsvExportPlugin):  # type: ignore[misc]
    """`nbgrader export` with names kept as text, and no 0 for a mark that is not settled."""

    def export(self, gradebook: Any) -> None:
        course = Course(Path(self.parent.coursedir.root), self.config)
        names = [each.name for each in gradebook.assignments]
        names = [name for name in names if not self.assignment or name in self.assignment]
        if self.student or set(names) - set(course.names):
            self.log.warning("This is nbgrader's own export, where a held submission counts as 0.")
            super().export(gradebook)
            return
        destination = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", destination)
        with open_gradebook(course) as book:
            save_csv(destination, export(course, book, names)[0])
