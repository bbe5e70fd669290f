"""What a figure shows, as plain data. `plotting/KIND.py` draws the panels of each kind."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from math_ai_agents.inputs.axis import Axis

type Panel = dict[str, Any]

MOST_BARS = 30
MOST_VERTICES = 30
SHADES = ("blue", "orange", "green", "pink")


def bars(title: str, axis: Axis, series: Mapping[str, ArrayLike], value_label: str) -> Panel:
    """A group of bars for each item of an axis. Of many items, those with the longest bars."""
    values = np.array(list(series.values()), float)
    shown = np.arange(axis.size)
    if axis.size > MOST_BARS:
        shown = np.sort(np.argpartition(-np.abs(values).max(axis=0), MOST_BARS)[:MOST_BARS])
        title += f" (largest {MOST_BARS} of {axis.size})"
    return {
        "kind": "bars",
        "title": title,
        "categories": axis.labels(shown),
        "series": dict(zip(series, values[:, shown], strict=True)),
        "category_label": axis.noun,
        "value_label": value_label,
    }


def lines(
    title: str,
    x_label: str,
    y_label: str,
    curves: Sequence[Mapping[str, Any]],
    *,
    points: Sequence[tuple[str, float, float]] = (),
    regions: Sequence[tuple[str, float, float]] = (),
    zero_line: bool = False,
    log_y: bool = False,
    wide: bool = False,
) -> Panel:
    """Curves, marked points (label, x, y) and shaded regions (label, from x, to x).

    All their labels go in a legend, where they cannot collide. If every x is an integer, so is
    every tick.
    """
    return {
        "kind": "lines",
        "title": title,
        "x_label": x_label,
        "y_label": y_label,
        "curves": list(curves),
        "points": list(points),
        "regions": list(regions),
        "zero_line": zero_line,
        "log_y": log_y,
        "wide": wide,
    }


def curve(
    label: str,
    x: ArrayLike,
    y: ArrayLike,
    style: Literal["line", "markers", "steps", "faint", "bold"] = "line",
) -> dict[str, Any]:
    """One curve of a `lines` panel. An empty label keeps it out of the legend."""
    return {"label": label, "x": np.asarray(x), "y": np.asarray(y), "style": style}


def bands(
    title: str, x_label: str, rows: Mapping[str, Sequence[tuple[str, float, float]]]
) -> Panel:
    """Under each row's name, stretches (label, from x, to x) of one shared axis."""
    return {"kind": "bands", "title": title, "x_label": x_label, "rows": dict(rows), "wide": True}


def tree(title: str, root: Mapping[str, Any], key: Mapping[str, str]) -> Panel:
    """A tree of `node`s, growing to the right. `key` says what each shape and "best" mean."""
    return {"kind": "tree", "title": title, "root": root, "key": dict(key), "wide": True}


def node(
    branch: str,
    value: str,
    shape: Literal["square", "circle", "up", "down", "leaf"] = "leaf",
    children: Sequence[Mapping[str, Any]] = (),
    *,
    best: bool = False,
) -> dict[str, Any]:
    """`branch` is written on the line that leads here, which is drawn heavy if it is `best`."""
    return {
        "branch": branch,
        "value": value,
        "shape": shape,
        "children": list(children),
        "best": bool(best),
    }


def graph(
    title: str,
    vertices: Sequence[Mapping[str, Any]],
    edges: Sequence[Mapping[str, Any]],
    key: Mapping[str, str],
    *,
    wide: bool = True,
) -> Panel:
    """A directed graph of at most `MOST_VERTICES`, which the caller picks.

    `key` says what the looks mean: a shape, a shade, "start", or an edge's style. Those that are
    not in use are left out of the legend.
    """
    used = {look for one in vertices for look in (one["shape"], one["shade"])}
    used |= {one["style"] for one in edges} | {"start" for one in vertices if one["start"]}
    return {
        "kind": "graph",
        "title": title,
        "vertices": list(vertices),
        "edges": list(edges),
        "key": {look: meaning for look, meaning in key.items() if look in used},
        "wide": wide,
    }


def vertex(
    label: str,
    shape: Literal["oval", "box", "hexagon"] = "oval",
    shade: str = "white",
    *,
    start: bool = False,
    at: tuple[int, int] | None = None,
) -> dict[str, Any]:
    """`label` may have several lines, and `shade` is "white", "grey" or one of `SHADES`.

    If every vertex has a place `at` (column, row from the top), no layout is computed.
    """
    return {"label": label, "shape": shape, "shade": shade, "start": bool(start), "at": at}


def edge(
    source: int,
    target: int,
    label: str = "",
    style: Literal["solid", "dashed", "heavy", "heavy dashed"] = "solid",
) -> dict[str, Any]:
    """An arrow between two vertices, by their places in the list. It may loop or have a twin."""
    return {"source": int(source), "target": int(target), "label": label, "style": style}


def heat_map(
    title: str,
    values: ArrayLike,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    value_label: str,
    *,
    texts: Sequence[Sequence[str]],
    arrows: ArrayLike | None = None,
) -> Panel:
    """Cells coloured by value, top row first; NaN is a wall. An axis is a label and its names.

    With `arrows` the cells are squares, and 1, 2, 4 and 8 add up to say which of up, right, down
    and left each one shows. Texts are written where they fit.
    """
    return {
        "kind": "heat_map",
        "title": title,
        "values": np.asarray(values, float),
        "row_label": rows[0],
        "rows": list(rows[1]),
        "column_label": columns[0],
        "columns": list(columns[1]),
        "value_label": value_label,
        "texts": [list(row) for row in texts],
        "arrows": None if arrows is None else np.asarray(arrows),
        "wide": len(columns[1]) > (3 if arrows is None else 6),
    }
