"""Write every file that is derived from the chapters. A test fails while any of them is stale."""

from pathlib import Path

from math_ai_agents import __version__, core
from math_ai_agents.chapters import all_chapters
from math_ai_agents.chapters.reference import case_table, input_table, metric_table
from math_ai_agents.exercises import NAMES
from math_ai_agents.inputs.json_text import format_json

ROOT = Path(__file__).parents[1]
NOTICE = "<!-- Written by scripts/generate.py from the chapter's schema. -->"
COPIED = "<!-- Copied by scripts/generate.py from the math-ai-agents skill, to stand alone. -->"

PRACTISES = {
    "used-car": (1, 2, 8),
    "bay-bridge": (1, 2, 8),
    "three-state": (3, 5, 6),
    "four-square": (7,),
    "tiger": (9, 10, 11),
    "beliefs": (8, 10, 11),
}


def reference_page(chapter):
    sections = [
        f"# Chapter {chapter.number}: {chapter.method}\n\n{NOTICE}\n\n{chapter.question}",
        f"## Inputs\n\n{input_table(chapter)}",
        f"## Metrics\n\n{metric_table(chapter)}",
        f"## Cases\n\n`maa example {chapter.number} --case NAME` prints a case's input.",
        case_table(chapter),
    ]
    return "\n\n".join(sections)


def derived_files():
    """The text of each derived file, by its path from the project's root."""
    files, entries = {}, []
    running = (ROOT / "skills/math-ai-agents/references/running.md").read_text("utf-8").strip()
    for chapter in all_chapters():
        number, name = chapter.number, f"{chapter.number:02}-{chapter.method}"
        paths = {
            "notebook": f"notebooks/{name}.ipynb",
            "skill": f"skills/maa-{name}/SKILL.md",
            "solution": f"solutions/ch{number:02}.md",
            "example": f"data/examples/ch{number:02}.json",
        }
        files[paths["example"]] = format_json(core.case(number, "transfer"))
        files[f"docs/chapters/{name}.md"] = reference_page(chapter)
        files[f"skills/maa-{name}/references/fields.md"] = reference_page(chapter)
        files[f"skills/maa-{name}/references/schema.json"] = format_json(core.schema(number))
        files[f"skills/maa-{name}/references/running.md"] = f"{COPIED}\n\n{running}"
        exercises = [assignment for assignment in NAMES if number in PRACTISES[assignment]]
        entry = {"chapter": number, "method": chapter.method, "question": chapter.question}
        entries.append(entry | {"cases": list(chapter.cases)} | paths | {"exercises": exercises})
    files["lab-manifest.json"] = format_json({"version": __version__, "chapters": entries})
    return {path: text + "\n" for path, text in files.items()}


if __name__ == "__main__":
    for path, text in derived_files().items():
        (ROOT / path).parent.mkdir(parents=True, exist_ok=True)
        (ROOT / path).write_text(text, encoding="utf-8", newline="\n")
