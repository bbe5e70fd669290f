"""Write and remove one skill's files, and never a file that someone else wrote or changed.

An installed skill holds a receipt with the hash of each file as it was written.
"""

import hashlib
import json
import re
import shlex
import sys
from contextlib import suppress
from pathlib import Path, PurePath

from math_ai_agents.cli.material import material_folder

RECEIPT = ".maa-receipt.json"
ABSENT = "not installed"
EDITED = "kept, as edited or not installed by maa (move one away to get a fresh copy):"
# -P keeps a project's own random.py or numpy.py from being imported in place of the real one.
MODULE = "-P -m math_ai_agents"
HOW_TO_RUN = """
`maa` may not be on the PATH. Wherever this skill says `maa`, type this, from any folder:

- sh, bash, zsh or Git Bash: `{sh}`
- PowerShell: `{powershell}`
- Command Prompt: `{cmd}`
"""


def shipped_skills() -> list[str]:
    return sorted(page.parent.name for page in material_folder().glob("skills/*/SKILL.md"))


def commands(python: PurePath) -> dict[str, str]:
    """What stands for `maa` in each shell, with no environment active."""
    doubled_quotes = str(python).replace("'", "''")
    return {
        "sh": f"{shlex.quote(python.as_posix())} {MODULE}",
        "powershell": f"& '{doubled_quotes}' {MODULE}",
        "cmd": f'"{python}" {MODULE}',
    }


def status(folder: Path) -> str:
    wanted, written = _wanted(folder.name), _receipt(folder)
    if _is_edited(folder, wanted, written):
        return "edited, or not installed by maa"
    if not written:
        return ABSENT
    if all(_hash_of_file(folder / path) == _hash(content) for path, content in wanted.items()):
        return "installed"
    return "out of date or incomplete: run `maa skills install`"


def install(folder: Path) -> str:
    wanted, written = _wanted(folder.name), _receipt(folder)
    if _is_edited(folder, wanted, written):
        return EDITED
    for path in written.keys() - wanted.keys():
        (folder / path).unlink(missing_ok=True)
    for path, content in wanted.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)
    hashes = {path: _hash(content) for path, content in wanted.items()}
    (folder / RECEIPT).write_text(json.dumps(hashes, indent=2) + "\n", encoding="utf-8")
    return "installed"


def uninstall(folder: Path) -> str:
    written = _receipt(folder)
    if _is_edited(folder, _wanted(folder.name), written):
        return EDITED
    if not written:
        return ABSENT
    for path in [*written, RECEIPT]:
        (folder / path).unlink(missing_ok=True)
    for parent in sorted({up for path in written for up in Path(path).parents}, reverse=True):
        with suppress(OSError):  # it holds someone else's files
            (folder / parent).rmdir()
    return "removed"


def _wanted(name: str) -> dict[str, bytes]:
    """The skill's files by relative path, with its commands pointed at this interpreter."""
    source, shells = material_folder() / "skills" / name, commands(Path(sys.executable))
    files = {}
    for file in sorted([*source.rglob("*.md"), *source.rglob("*.json")]):
        text = file.read_text(encoding="utf-8")
        text = re.sub(r"^maa(?= )", lambda _: shells["sh"], text, flags=re.M)
        if file.name == "SKILL.md":
            before, heading, after = text.partition("\n## ")
            text = before + HOW_TO_RUN.format_map(shells) + heading + after
        files[file.relative_to(source).as_posix()] = text.encode()
    return files


def _receipt(folder: Path) -> dict[str, str]:
    """Empty if there is none that can be read. It speaks only for files inside the folder."""
    try:
        hashes = dict(json.loads((folder / RECEIPT).read_bytes()))
    except OSError, ValueError, TypeError:
        return {}
    inside = (file.relative_to(folder).as_posix() for file in folder.rglob("*"))
    return {path: hashes[path] for path in inside if path in hashes}


def _is_edited(folder: Path, wanted: dict[str, bytes], written: dict[str, str]) -> bool:
    """Whether writing or removing our files would lose something, or pass through a link."""
    paths = wanted.keys() | written.keys()
    parents = {folder / parent for path in paths for parent in Path(path).parents}
    if any(parent.is_symlink() or parent.is_file() for parent in parents):
        return True
    for path in paths:
        ours = (written.get(path), _hash(wanted[path]) if path in wanted else None)
        file = folder / path
        if file.is_symlink() or (file.exists() and _hash_of_file(file) not in ours):
            return True
    return False


def _hash_of_file(file: Path) -> str:
    return _hash(file.read_bytes()) if file.is_file() else ""


def _hash(content: bytes) -> str:
    """Git on Windows rewrites line ends, which is no edit."""
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()
