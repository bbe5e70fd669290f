"""Building blocks for a worked solution. Each is plain JSON, which the renderers lay out."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from math_ai_agents.inputs.axis import Axis
from math_ai_agents.models.arrays import Floats, Matrix, dense
from math_ai_agents.report.wording import counted, number

type Block = dict[str, Any]
type Step = dict[str, Any]

MOST_ROWS = 12
MOST_COLUMNS = 8


def step(title: str, *blocks: Block | str | None) -> Step:
    """A string is a paragraph. None and "" are left out, so that a block can be conditional."""
    kept = [{"text": block} if isinstance(block, str) else block for block in blocks if block]
    return {"title": title, "blocks": kept}


def formula(latex: str, plain: str) -> Block:
    """One equation, for typesetting and for a terminal. Users' names never go in here."""
    return {"latex": latex, "plain": plain}


def working(lines: Iterable[str], count: int = 0, most: int = MOST_ROWS) -> Block:
    """Lines of arithmetic. Pass a generator and its `count`: only the lines shown are computed."""
    shown = list(islice(lines, most))
    return {"lines": shown, "note": cut_short(line=count - len(shown))}


def table(
    caption: str, header: Sequence[str], rows: Iterable[Sequence[Any]], note: str = ""
) -> Block:
    """A table exactly as given. Cells that are not text are written as numbers."""
    cells = [[cell if isinstance(cell, str) else number(cell) for cell in row] for row in rows]
    return {"caption": caption, "header": list(header), "rows": cells, "note": note}


def matrix_table(caption: str, matrix: Matrix, rows: Axis, columns: Axis) -> Block:
    """A matrix with its labels, cut to its top left corner if it is large."""
    corner = dense(matrix[:MOST_ROWS, :MOST_COLUMNS]).tolist()
    header = ["", *columns.labels(range(min(columns.size, MOST_COLUMNS)))]
    note = cut_short(row=rows.size - MOST_ROWS, column=columns.size - MOST_COLUMNS)
    return table(caption, header, ([rows.label(n), *row] for n, row in enumerate(corner)), note)


def vectors_table(caption: str, axis: Axis, vectors: dict[str, Floats | Sequence[Any]]) -> Block:
    """Vectors side by side, with a row for each item of the axis."""
    labels = axis.labels(range(min(axis.size, MOST_ROWS)))
    rows = zip(labels, *vectors.values(), strict=False)
    return table(caption, [axis.noun, *vectors], rows, cut_short(row=axis.size - MOST_ROWS))


def cut_short(**omitted: int) -> str:
    """The note under a block, from how many of each thing it leaves out: `cut_short(row=3)`."""
    if max(omitted.values()) <= 0:
        return ""
    parts = [counted(count, f"more {noun}") for noun, count in omitted.items() if count > 0]
    return f"Cut short: {' and '.join(parts)} not shown."
