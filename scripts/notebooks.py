"""Run notebooks, each in a fresh kernel, and store their outputs.

    python scripts/notebooks.py [NOTEBOOK ...]

A cell tagged `varies` may give other output on each run, as a search with a time limit does.
"""

import sys
from pathlib import Path
from time import perf_counter

import nbformat
from nbclient import NotebookClient

FOLDER = Path(__file__).parents[1] / "notebooks"
WIDGET = "application/vnd.jupyter.widget-view+json"
SLIDER_NOTE = "*Run the notebook to get a slider here.*"


def run(path):
    """The notebook with fresh outputs, in the form in which it is committed."""
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": str(Path(path).parent)}}
    client = NotebookClient(notebook, timeout=120, resources=resources, record_timing=False)
    client.execute()
    notebook.metadata = {
        "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    for cell in notebook.cells:
        if "outputs" in cell:  # a progress bar shows only on a slow machine
            cell.outputs = [_stored(o) for o in cell.outputs if not _is_progress(o)]
    return notebook


def _is_progress(output):
    return output.get("name") == "stderr" and output.text.startswith("\r")


def _stored(output):
    data = output.get("data", {})
    if WIDGET in data:
        output.data = {"text/markdown": SLIDER_NOTE, "text/plain": SLIDER_NOTE}
    elif "text/markdown" in data:
        del data["text/plain"]
    elif "image/png" in data:
        data.pop("image/svg+xml", None)
    return output


def comparable(notebook):
    """Each code cell's outputs. A picture is known by the data drawn, not by its pixels."""
    return [
        (cell.source, [essence(output) for output in cell.outputs])
        for cell in notebook.cells
        if cell.cell_type == "code" and "varies" not in cell.metadata.get("tags", ())
    ]


def essence(output):
    data = {kind: text for kind, text in output.get("data", {}).items() if kind != "image/png"}
    return output.get("text"), data, output.get("metadata")


if __name__ == "__main__":
    for file in sys.argv[1:] or sorted(FOLDER.glob("*.ipynb")):
        started = perf_counter()
        nbformat.write(run(file), file)
        print(f"{Path(file).name}: {perf_counter() - started:.1f} s")
