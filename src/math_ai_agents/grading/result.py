"""What automatic grading found for one student: `marks.json`, beside the autograded notebook."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from math_ai_agents.grading.course import Course, save_json
from math_ai_agents.grading.words import Note, say


@dataclass
class Result:
    """Holds no hidden input and no expected answer, since nbgrader copies it into feedback.

    Attributes:
        fingerprint: Changes with anything that could change the marks.
        digest: Of the submitted file.
        hold: Why nothing was marked, if nothing was.
        trials: For a doubtful id, the points on the `own` and the `typed` id's numbers.
        story: The problem with this student's numbers, in Markdown.
        questions: By id: `points` (None for a person to decide), `parts`, `answer` and `errors`.
        outdated: By cell, the manual marks that were given to an earlier file's answers.
    """

    fingerprint: str
    digest: str
    hold: Note | None = None
    notes: list[Note] = field(default_factory=list)
    trials: dict[str, float] = field(default_factory=dict)
    story: str = ""
    questions: dict[str, dict[str, Any]] = field(default_factory=dict)
    outdated: dict[str, float | None] = field(default_factory=dict)

    @classmethod
    def load(cls, course: Course, assignment: str, student: str) -> Self | None:
        path = _path(course, assignment, student)
        return cls(**json.loads(path.read_bytes())) if path.exists() else None

    def save(self, course: Course, assignment: str, student: str) -> None:
        save_json(_path(course, assignment, student), vars(self))

    @property
    def doubts(self) -> list[str]:
        """The questions with an answer that has two readings."""
        return [
            name
            for name, question in self.questions.items()
            if any(part["held"] for part in question["parts"])
        ]

    def unreviewed(self, manual_scores: Mapping[str, float | None]) -> dict[str, float | None]:
        """The outdated marks that nobody has changed since."""
        return dict(self.outdated.items() & manual_scores.items())

    def succeed(self, earlier: Self, manual_scores: Mapping[str, float | None]) -> None:
        """Take note of the manual marks that were given for something else than this file says."""
        self.outdated = earlier.unreviewed(manual_scores)
        for name, now in self.questions.items():
            before, cell = earlier.questions.get(name, now), now["cell"]
            changed = any(before[key] != now[key] for key in ("answer", "points"))
            if earlier.digest != self.digest and changed and cell in manual_scores:
                self.outdated[cell] = manual_scores[cell]
        if names := [name for name, now in self.questions.items() if now["cell"] in self.outdated]:
            self.notes.append({"code": "resubmitted", "questions": ", ".join(names)})

    def remarks(self, language: str = "en") -> list[str]:
        notes = [self.hold, *self.notes] if self.hold else self.notes
        return [say(language=language, **note) for note in notes]


def _path(course: Course, assignment: str, student: str) -> Path:
    return course.folder("autograded", assignment, student) / "marks.json"
