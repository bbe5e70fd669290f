"""Assignments, their questions, and the parts of a question."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pprint import pformat
from types import SimpleNamespace
from typing import Any

from math_ai_agents.exercises.dice import Dice
from math_ai_agents.exercises.keys.function import Task
from math_ai_agents.exercises.keys.key import Key
from math_ai_agents.exercises.phrases import Text, phrase

Numbers = SimpleNamespace


@dataclass(frozen=True)
class Part:
    """One variable that the student sets, or with `arguments`, one function to write."""

    name: str
    points: float
    label: Text
    arguments: str | None = None

    def starter(self, language: str) -> str:
        if self.arguments is None:
            return f"{self.name} = ...  # {' '.join(self.label[language].split())}".rstrip(" #")
        head = f'def {self.name}({self.arguments}):\n    """{self.label[language]}"""'
        return f"{head}\n    raise NotImplementedError"


@dataclass(frozen=True)
class Question:
    """A question without parts is answered in words and marked by the instructor."""

    id: str
    points: float
    prompt: Text
    model_solution: Text
    parts: Sequence[Part] = ()

    @property
    def manual(self) -> bool:
        return not self.parts

    @property
    def names(self) -> list[str]:
        return [part.name for part in self.parts]

    @property
    def check_code(self) -> str:
        return f'sheet.check("{self.id}", globals())'

    def starter(self, language: str) -> str:
        if self.manual:
            return phrase("write-here", language)
        return "\n".join(part.starter(language) for part in self.parts)

    def solution(self, language: str) -> str:
        return self.model_solution[language]


@dataclass(frozen=True, eq=False)
class Recipe:
    """How a problem varies from student to student.

    Attributes:
        name: Seeds the dice, together with the course and the student.
        story: The problem in Markdown, with `{name}` for each number.
        original: The numbers for practice.
        candidates: Yields numbers. The student gets the first for which every key is clear.
        keys: The answer key for each part, by name.
        tasks: The task behind each function, by name.
    """

    name: str
    story: Text
    original: Numbers
    candidates: Callable[[Dice], Iterable[Numbers]]
    keys: Callable[[Numbers], Mapping[str, Key]]
    tasks: Mapping[str, Task] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Assignment:
    """`own` is what a student's machine needs to know of the instructor's own questions."""

    name: str
    title: Text
    introduction: Text
    questions: Sequence[Question]
    recipes: Sequence[Recipe]
    own: Sequence[Mapping[str, Any]] = ()

    @property
    def points(self) -> float:
        return sum(question.points for question in self.questions)

    @property
    def tasks(self) -> dict[str, Task]:
        return {name: task for recipe in self.recipes for name, task in recipe.tasks.items()}

    def setup_code(self, course: str, language: str) -> str:
        """The cell that follows `STUDENT_ID = "..."`. It shows the student's own problem."""
        own = f", own={pformat(list(self.own), compact=True, width=100)}" if self.own else ""
        return (
            "from math_ai_agents.exercises import Sheet\n\n"
            f"sheet = Sheet({self.name!r}, STUDENT_ID, {course!r}, {language!r}{own})\n"
            "my = sheet.numbers\n"
            "sheet"
        )
