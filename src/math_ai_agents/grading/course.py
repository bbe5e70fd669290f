"""A course on disk: nbgrader's folders and configuration, our settings, and the secret."""

import json
import tomllib
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

from nbgrader.coursedir import CourseDirectory
from traitlets.config.loader import Config, PyFileConfigLoader

from math_ai_agents.exercises import NAMES, Assignment, find_assignment, load_assignments
from math_ai_agents.exercises.phrases import check_language
from math_ai_agents.grading.sandbox.limits import Limits
from math_ai_agents.inputs.errors import Fault, InputError, quote, suggest

SETTINGS, SECRET, CONFIG = "course.toml", "secret.txt", "nbgrader_config.py"


class Course:
    """`config` is nbgrader's, for a caller that has loaded it already."""

    def __init__(self, root: Path, config: Config | None = None) -> None:
        self.root = root.resolve()
        settings = _read_settings(self.root)
        self.name: str = settings["name"]
        self.language = check_language(settings.get("language", "en"))
        self.limits = Limits(**settings.get("limits", {}))
        self.config = _read_config(self.root) if config is None else config
        self.folders = CourseDirectory(config=self.config, root=str(self.root))

    @cached_property
    def secret(self) -> str:
        if secret := (self.root / SECRET).read_text("utf-8-sig").strip():
            return secret
        found = "is empty, so anyone could work out the hidden inputs"
        raise InputError(Fault(SECRET, found, "Restore it, or put a long random text in it."))

    @cached_property
    def names(self) -> list[str]:
        """Of every assignment, released or not."""
        return list(self._with_own_questions or NAMES)

    def assignment(self, name: str) -> Assignment:
        if name not in self.names:
            raise InputError(Fault("assignment", f"found {quote(name)}", suggest(name, self.names)))
        return self._with_own_questions.get(name) or find_assignment(name)

    @cached_property
    def _with_own_questions(self) -> dict[str, Assignment]:
        """Empty if there are none, so that only the assignment asked for is imported."""
        folder = self.root / "questions"
        return load_assignments(folder) if any(folder.glob("[!.]*")) else {}

    def released(self, name: str) -> Assignment:
        assignment = self.assignment(name)
        if not self.notebook("release", name).exists():
            raise InputError(Fault(name, "is not released", f"Run: maa course release {name}"))
        return assignment

    def folder(self, step: str, assignment: str, student: str = ".") -> Path:
        """`step` is source, release, submitted, autograded or feedback."""
        step = getattr(self.folders, f"{step}_directory")
        return Path(self.folders.format_path(step, student, assignment))

    def notebook(self, step: str, assignment: str, student: str = ".") -> Path:
        return self.folder(step, assignment, student) / f"{assignment}.ipynb"

    def submitters(self, assignment: str) -> list[str]:
        """Listed and not globbed, since an id such as `ann[1]` is no pattern."""
        before, _, _ = str(self.folder("submitted", assignment, "\0")).partition("\0")
        names = (each.name for each in Path(before).glob("[!.]*"))
        return sorted(name for name in names if self.folder("submitted", assignment, name).is_dir())

    def unmatched(self, assignment: str) -> Path:
        """The folder of files whose owner is not known."""
        return self.root / "unmatched" / assignment

    def unmatched_files(self, assignment: str) -> list[Path]:
        return sorted(path for path in self.unmatched(assignment).rglob("[!.]*") if path.is_file())


def save(path: Path, content: str | bytes) -> None:
    """Write all or nothing, so that a killed run leaves no half of a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)
    partial.replace(path)


def save_json(path: Path, content: object) -> None:
    save(path, json.dumps(content, ensure_ascii=False))


def _read_settings(root: Path) -> dict[str, Any]:
    if not (root / SETTINGS).exists():
        remedy = "Go to the course's folder, give --course DIR, or start one with: maa course init"
        raise InputError(Fault(str(root), f"has no {SETTINGS}", remedy))
    try:
        settings = tomllib.loads((root / SETTINGS).read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(Fault(SETTINGS, str(error), "Mend it, and save it as UTF-8.")) from None
    if faults := _faults(settings):
        raise InputError(*faults)
    return settings


def _faults(settings: dict[str, Any]) -> list[Fault]:
    limits = settings.get("limits", {})
    if not isinstance(limits, dict):
        return [Fault(f"{SETTINGS}: limits", f"found {quote(limits)}", "Make it a [limits] table.")]
    faults = [
        Fault(f"{SETTINGS}: {key}", "is not a setting", suggest(key, known))
        for table, known in (
            (settings, ["name", "language", "limits"]),
            (limits, [*asdict(Limits())]),
        )
        for key in table
        if key not in known
    ]
    faults += [
        Fault(f"{SETTINGS}: {key}", f"found {quote(value)}", "Give a number above 0, below 1e6.")
        for key, value in limits.items()
        if type(value) not in (int, float) or not 0 < value < 1e6
    ]
    if not isinstance(settings.get("name"), str):
        faults.append(
            Fault(f"{SETTINGS}: name", "is not text", "Give the course's name in quotes.")
        )
    return faults


def _read_config(root: Path) -> Config:
    try:
        config: Config = PyFileConfigLoader(CONFIG, str(root)).load_config()
    except Exception as error:  # the instructor's own Python
        found = f"{type(error).__name__}: {error}"
        raise InputError(Fault(CONFIG, found, "Mend the file.")) from None
    return config
