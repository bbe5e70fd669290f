"""Start a course."""

import json
import secrets
from dataclasses import asdict
from pathlib import Path

from math_ai_agents.exercises.phrases import check_language
from math_ai_agents.grading.course import CONFIG, SECRET, SETTINGS, Course, save
from math_ai_agents.grading.sandbox.limits import Limits
from math_ai_agents.inputs.errors import Fault, InputError

_SETTINGS = """\
# Each student's numbers follow from their id and this name. Use a new name each term.
name = {name}
language = "{language}"

# What one notebook may use while it is graded.
[limits]
{limits}
"""
_CONFIG = """\
c = get_config()

c.CourseDirectory.course_id = {name!r}

# To give no points for late work:
# c.LateSubmissionPlugin.penalty_method = "zero"
"""
_HOOK = """
# Makes `nbgrader autograde`, formgrader and `nbgrader export` work as `maa course` does.
from math_ai_agents.grading import nbgrader_hooks

nbgrader_hooks.install(get_config())
"""


def create_course(root: Path, name: str | None = None, language: str = "en") -> Course:
    """An nbgrader course that is already there keeps its files and its configuration."""
    check_language(language)
    if (root / SETTINGS).exists():
        remedy = "Choose another folder. To add students, use: maa course roster FILE"
        raise InputError(Fault(str(root), "is a course already", remedy))
    name = name or root.resolve().name
    (root / "questions").mkdir(parents=True, exist_ok=True)
    if not (root / SECRET).exists():
        (root / SECRET).touch(mode=0o600)
        (root / SECRET).write_text(secrets.token_hex(32) + "\n")
    config = root / CONFIG
    earlier = config.read_bytes() if config.exists() else _CONFIG.format(name=name).encode()
    config.write_bytes(earlier + _HOOK.encode())
    limits = "\n".join(f"{key} = {value}" for key, value in asdict(Limits()).items())
    written = json.dumps(name, ensure_ascii=False)
    save(root / SETTINGS, _SETTINGS.format(name=written, language=language, limits=limits))
    return Course(root)
