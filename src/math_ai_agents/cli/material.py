"""`maa init` and `maa lab`: a student's own copy of the course."""

import shutil
import subprocess
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from math_ai_agents.cli.extras import require_extra
from math_ai_agents.cli.parser import Commands
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.report.wording import counted, listing

# pyproject.toml packs the same list into the wheel.
PARTS = (
    "notebooks",
    "data",
    "solutions",
    "skills",
    "docs",
    "lab-manifest.json",
    "README.md",
    "START-HERE.md",
    "CHANGELOG.md",
)
FIRST_NOTEBOOK = Path("notebooks", "00-orientation.ipynb")


def material_folder() -> Path:
    """Where the course's files are: inside an installed package, or around a checkout's `src`."""
    package = Path(__file__).parents[1]
    return packed if (packed := package / "material").is_dir() else package.parents[1]


def material_files() -> Iterator[Path]:
    """Each file of the course, relative to `material_folder()`."""
    folder = material_folder()
    for part in PARTS:
        for file in [folder / part, *sorted((folder / part).rglob("*"))]:
            path = file.relative_to(folder)
            if file.is_file() and not any(name.startswith(".") for name in path.parts):
                yield path


def add_commands(commands: Commands) -> None:
    init = commands.add_parser("init", help="copy the course into a folder of your own")
    init.add_argument("folder", type=Path, metavar="DIR", help="files already there are kept")
    init.set_defaults(run=_init)

    lab = commands.add_parser("lab", help="open the course in JupyterLab")
    lab.add_argument(
        "folder",
        type=Path,
        nargs="?",
        default=Path(),
        metavar="DIR",
        help="a folder made by `maa init`; default: this one",
    )
    lab.add_argument("--port", type=int, help="default: the first free one from 8888")
    lab.add_argument("--no-browser", action="store_true", help="only print the address")
    lab.set_defaults(run=_lab)


def _init(arguments: Namespace) -> None:
    folder, copied, changed = arguments.folder.expanduser(), 0, []
    for path in material_files():
        source, target = material_folder() / path, folder / path
        if not (target.exists() or target.is_symlink()):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            copied += 1
        elif not target.is_file() or target.read_bytes() != source.read_bytes():
            changed.append(path.as_posix())
    print(f"Copied {counted(copied, 'file')} to {folder}.")
    if changed:
        print(
            f"Kept your own {listing(changed)}. For a fresh copy, rename yours and run this again."
        )
    print(f'Open the course with: maa lab "{folder}"')


def _lab(arguments: Namespace) -> None:
    folder = arguments.folder.expanduser()
    if not any(folder.glob("*.ipynb")) and not (folder / "notebooks").is_dir():
        remedy = "Make a copy of the course with `maa init DIR`, then run `maa lab DIR`."
        raise InputError(Fault(str(folder), "holds no notebooks", remedy))
    require_extra("lab", "jupyterlab", "ipywidgets")
    # This interpreter's own Jupyter, so that the python3 kernel can import this package.
    command = [sys.executable, "-m", "jupyterlab"]
    if (folder / FIRST_NOTEBOOK).exists():
        command.append(f"--LabApp.default_url=/lab/tree/{FIRST_NOTEBOOK.as_posix()}")
    command += [f"--port={arguments.port}"] * bool(arguments.port)
    command += ["--no-browser"] * arguments.no_browser
    with subprocess.Popen(command, cwd=folder) as jupyter:
        while jupyter.returncode is None:
            with suppress(KeyboardInterrupt):  # Jupyter gets Ctrl-C too, and asks before stopping
                jupyter.wait()
    raise SystemExit(jupyter.returncode)
