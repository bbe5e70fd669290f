"""Find text that a reader of a figure could not read."""

import warnings
from itertools import combinations

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from math_ai_agents.plotting.cell import STYLE
from math_ai_agents.plotting.page import arrange


def unreadable_text(report):
    """Every text that runs off the page or over another one."""
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = arrange(report["figure"])
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        hidden = {id(label) for axes in figure.axes for label in _undrawn_labels(axes)}
        boxes = [
            (text.get_text(), text.get_window_extent(canvas.get_renderer()).padded(-1.5))
            for text in figure.findobj(Text)
            if text.get_visible() and text.get_text().strip() and id(text) not in hidden
        ]
    page = figure.bbox
    clipped = [name for name, box in boxes if not all(page.contains(*p) for p in box.corners())]
    return clipped + [(a, b) for (a, one), (b, two) in combinations(boxes, 2) if one.overlaps(two)]


def _undrawn_labels(axes):
    for axis in (axes.xaxis, axes.yaxis):
        low, high = sorted(axis.get_view_interval())
        in_use = len(axis.get_majorticklocs())
        for n, tick in enumerate(axis.majorTicks):
            drawn = axes.axison and axis.get_visible() and n < in_use
            if not (drawn and low <= tick.get_loc() <= high):
                yield tick.label1
