"""Install the committed project into a clean environment, and use it from outside the checkout.

    python scripts/try_install.py [--python PYTHON] [--git] [--lowest]

It installs a wheel built from the last commit, or with --git that commit's git URL. --lowest pins
each direct dependency to the oldest version that pyproject.toml allows.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needs = [*project["dependencies"], *project["optional-dependencies"]["grading"]]
    return [need.split(",")[0].replace(">=", "==") for need in needs]


def try_install(options, folder):
    def run(*command, status=0):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode != status:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout + done.stderr

    run(options.python, "-m", "venv", "env")
    programs = folder / "env" / ("Scripts" if os.name == "nt" else "bin")
    pip, maa = programs / "pip", programs / "maa"
    source = f"git+{ROOT.as_uri()}"
    if not options.git:
        run(pip, "wheel", "--no-deps", source)
        source = next(folder.glob("*.whl")).as_uri()
    pins = lowest_versions() if options.lowest else []
    run(pip, "install", f"math-ai-agents @ {source}", *(p for p in pins if "nbgrader" not in p))

    run(maa, "init", "course")
    for entry in json.loads((folder / "course/lab-manifest.json").read_bytes())["chapters"]:
        example = Path("course", entry["example"])
        run(maa, "analyze", entry["method"], example, "--steps", "--figure", "figure.svg")
    run(maa, "skills", "install", "--dest", "skills")
    advice = run(maa, "course", "init", "demo", "--demo", status=2)
    if "pip install" not in advice or source not in advice:
        sys.exit(f"A missing extra does not say how to install it:\n{advice}")

    run(pip, "install", f"math-ai-agents[grading] @ {source}", *pins)
    run(maa, "course", "init", "demo", "--demo")
    run(maa, "course", "collect", "used-car", "demo/demo-moodle.zip", "--course", "demo")
    for step in (["grade", "used-car"], ["feedback", "used-car"], ["export"]):
        run(maa, "course", *step, "--course", "demo")
    print(f"Works on {run(programs / 'python', '--version').strip()}. {advice}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--git", action="store_true")
    parser.add_argument("--lowest", action="store_true")
    with tempfile.TemporaryDirectory() as temporary:
        try_install(parser.parse_args(), Path(temporary))
