"""Whether the best option in a report wins by too little for rounded working to show it."""

from collections.abc import Iterator, Mapping
from math import isclose
from typing import Any

from math_ai_agents.exercises.own_file import metric_path

# Values that are worked to three digits can be trusted to about this share of their size.
MARGIN = 0.01

# The metrics that hold the values behind each choice. A chapter has at most one of them.
_VALUES = {
    "best_actions": ("certainty_equivalents", "action_values", "q_values"),
    "policy": ("q_values",),
    "act_now_actions": ("act_now_action_values",),
    "signal_best_actions": ("signal_action_values",),
    "most_likely_states": ("posterior", "belief"),
}


def near_tie(
    metric: str, metrics: Mapping[str, Any], inputs: Mapping[str, Any], margin: float | None
) -> bool:
    """An exact tie is fair, since either option earns the mark. `margin` replaces our own."""
    name, *indices = metric_path(metric)
    model = inputs.get("model", {})
    objective = metrics.get("objective") or inputs.get("objective") or model.get("objective")
    sign = -1 if objective == "minimize" and name != "most_likely_states" else 1
    for row in _rows(_values(str(name), indices, metrics)):
        best, *others = sorted((sign * value for value in row), reverse=True)
        for other in others:
            least = MARGIN * max(abs(best), abs(other)) if margin is None else margin
            if best - other < least and not isclose(best, other, rel_tol=1e-9):
                return True
    return False


def _values(name: str, indices: list[str | int], metrics: Mapping[str, Any]) -> Any:
    """The options' values: one row, or a row for each state or signal that the choice covers."""
    if name == "decision":
        return [metrics["act_now_value"], metrics["observe_then_act_value"]]
    if name in ("best_actions", "posterior_action") and "signal_action_values" in metrics:
        # Chapter 8 does not report which signal was seen, but does report where it led.
        pairs = zip(metrics["signal_posteriors"], metrics["signal_action_values"], strict=True)
        return [values for posterior, values in pairs if posterior == metrics["posterior"]]
    values = next((metrics[key] for key in _VALUES.get(name, ()) if key in metrics), None)
    by_row = name in ("policy", "signal_best_actions")
    return values[indices[0]] if values and by_row and indices else values


def _rows(values: Any) -> Iterator[list[float]]:
    if not isinstance(values, list):
        return
    if numbers := [value for value in values if isinstance(value, int | float)]:
        yield numbers
    for row in values:
        yield from _rows(row)
