"""The report that `analyze` returns."""

from itertools import chain
from math import isfinite, isnan
from typing import Any

import numpy as np

lazy from math_ai_agents.report.markdown import report_markdown
lazy from math_ai_agents.report.text import report_text

_SAFE = {str, int, bool, type(None)}


class Report(dict[str, Any]):
    """A dict of plain JSON values, which Jupyter shows as tables and typeset mathematics."""

    def _repr_markdown_(self) -> str:
        return report_markdown(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(report_text(self))


def to_json(value: Any) -> Any:
    """Plain values that survive strict JSON: infinities become text, and NaN (undefined) null."""
    if isinstance(value, dict):
        return {key: x if type(x) in _SAFE else to_json(x) for key, x in value.items()}
    if isinstance(value, float):
        if isfinite(value):
            return float(value) + 0.0
        return None if isnan(value) else "inf" if value > 0 else "-inf"
    if isinstance(value, (list, tuple)):
        return value if _is_plain(value) else list(map(to_json, value))
    if isinstance(value, (np.ndarray, np.generic)):
        if value.dtype.kind != "f":
            return value.tolist()
        floats = np.add(value, 0.0, dtype=float)  # which turns -0.0 into 0.0
        finite = np.count_nonzero(np.isfinite(floats)) == floats.size
        return floats.tolist() if finite else to_json(floats.tolist())
    return value


def _is_plain(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether this is a list of names or indices, or a list of such lists, such as a policy."""
    if type(items) is not list:
        return False
    if items and type(items[0]) is list and set(map(type, items)) == {list}:
        return _SAFE.issuperset(map(type, chain.from_iterable(items)))
    return _SAFE.issuperset(map(type, items))
