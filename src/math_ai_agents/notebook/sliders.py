"""Vary one input: by hand with a slider, or all at once in a plot."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from html import escape
from typing import Any

from math_ai_agents.core import InputError, Report, sweep
from math_ai_agents.inputs.editing import parse_path
from math_ai_agents.notebook.views import Markdown, Picture, figure, metric
from math_ai_agents.plotting import figure_svg
from math_ai_agents.report import markdown, panels
from math_ai_agents.report.outline import cell_text
from math_ai_agents.report.report import to_json

_MOST_MARKERS = 15


def slider(
    chapter: int | str,
    inputs: Mapping[str, Any],
    path: str,
    values: Iterable[Any],
    *,
    label: str = "",
    start: Any = None,
    show: Iterable[int] | None = None,
) -> Any:
    """A slider over `values` for the input at `path`, which redraws the chapter's figure.

    It begins at the value nearest to `start`, or in the middle. `show` picks panels by position.
    """
    try:
        import ipywidgets
    except ModuleNotFoundError:
        return Markdown('Sliders need ipywidgets. In the project\'s folder: `pip install ".[lab]"`')
    stops, kept = to_json(list(values)), None if show is None else list(show)

    @cache
    def view(stop: int) -> str:
        try:
            (report,) = sweep(chapter, inputs, path, [stops[stop]])
        except InputError as error:
            return _paragraph(str(error))
        shown = [panel for n, panel in enumerate(report["figure"]) if kept is None or n in kept]
        svg = b64encode(figure_svg({"figure": shown}).encode()).decode()
        alt = escape(repr(Picture(shown)))
        image = f'<img alt="{alt}" style="max-width: 100%" src="data:image/svg+xml;base64,{svg}">'
        return image + _paragraph(report["interpretation"])

    first = len(stops) // 2
    if start is not None:
        first = min(range(len(stops)), key=lambda stop: abs(stops[stop] - start))
    control = ipywidgets.SelectionSlider(
        options=[(cell_text(value), stop) for stop, value in enumerate(stops)],
        value=first,
        description=markdown.escape(label or path),  # or MathJax would typeset a name
        description_allow_html=True,
        style={"description_width": "initial"},
        layout={"width": "36em"},
    )
    output = ipywidgets.HTML(view(first))
    control.observe(lambda change: setattr(output, "value", view(change["new"])), "value")
    return ipywidgets.VBox([control, output])


def _paragraph(text: str) -> str:
    return f'<p style="line-height: 1.4; max-width: 60em">{escape(text)}</p>'


def sensitivity(
    chapter: int | str,
    inputs: Mapping[str, Any],
    path: str,
    values: Iterable[float],
    curves: Mapping[str, str | Callable[[Report], float]],
    *,
    title: str = "",
    x_label: str = "",
    y_label: str = "value",
    log_y: bool = False,
) -> Picture:
    """Plot results against the input at `path`.

    `curves` maps each label to a metric ("value", "posterior[0]") or to a function of the report.
    """
    x = list(values)
    reports = sweep(chapter, inputs, path, x, brief=True)
    drawn = [
        panels.curve(
            label,
            x,
            [float(pick(report) if callable(pick) else _at(report, pick)) for report in reports],
            "markers" if len(x) <= _MOST_MARKERS else "line",
        )
        for label, pick in curves.items()
    ]
    x_label = x_label or path
    title = title or f"The effect of {x_label}"
    crosses = min(c["y"].min() for c in drawn) < 0 < max(c["y"].max() for c in drawn)
    return figure(
        panels.lines(title, x_label, y_label, drawn, zero_line=bool(crosses), log_y=log_y)
    )


def _at(report: Report, path: str) -> Any:
    name, *indices = parse_path(path)
    value = metric(report, str(name))
    for index in indices:
        value = value[index]
    return "nan" if value is None else value
