"""The report that `analyze` returns."""

from itertools import chain
from math import isfinite, isnan
from typing import Any

import numpy as np

_SAFE = {str, int, bool, type(None)}


class Report(dict[str, Any]):
    """A dict of plain JSON values, which Jupyter shows as tables and typeset mathematics."""

    def _repr_markdown_(self) -> str:
        from math_ai_agents.report.markdown import report_markdown

        return report_markdown(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        from math_ai_agents.report.text import report_text

        printer.text(report_text(self))


def to_json(value: Any) -> Any:
    """Plain values that survive strict JSON: infinities become text, and NaN (undefined) null."""
    if isinstance(value, float):
        if isfinite(value):
            return float(value) + 0.0
        return None if isnan(value) else "inf" if value > 0 else "-inf"
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return value if _is_plain(value) else [to_json(item) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind != "f":
            return value.tolist()
        floats = np.asarray(value, float) + 0.0
        return floats.tolist() if np.isfinite(floats).all() else to_json(floats.tolist())
    return value


def _is_plain(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether this is a list of names or indices, or a list of such lists, such as a policy."""
    types = set(map(type, items))
    if types == {list}:
        types = set(map(type, chain.from_iterable(items)))
    return type(items) is list and types <= _SAFE
