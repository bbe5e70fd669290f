"""A report's plans as inputs for chapter 11, or laid out as pomdp-solve's .alpha and .pg files."""

import json
from collections.abc import Mapping
from typing import Any


def alpha_text(metrics: Mapping[str, Any]) -> str:
    """For each plan its first action's index, then its vector, then an empty line.

    The file cannot say that its values are costs, so like pomdp-solve it holds their negatives.
    """
    sign = -1.0 if metrics["objective"] == "minimize" else 1.0
    return "".join(
        f"{action}\n{''.join(f'{sign * value + 0.0:.25f} ' for value in vector)}\n\n"
        for action, vector in zip(metrics["plan_actions"], metrics["alpha_vectors"], strict=True)
    )


def policy_graph_text(metrics: Mapping[str, Any]) -> str:
    """For each plan its index, its action, and the plan after each observation, or X for none."""
    plans = enumerate(zip(metrics["plan_actions"], metrics["plan_successors"], strict=True))
    lines = []
    for plan, (action, successors) in plans:
        cells = "".join("X " if successor is None else f"{successor} " for successor in successors)
        lines.append(f"{plan} {action}  {cells}\n")
    return "".join(lines)


def json_text(metrics: Mapping[str, Any]) -> str:
    """Chapter 11's fields for this policy: chapter 12's graph, or else chapter 10's vectors."""
    form = "plan_successors" if "plan_value" in metrics else "alpha_vectors"
    return json.dumps({key: metrics[key] for key in ("plan_actions", form)}) + "\n"


WRITERS = {".json": json_text, ".alpha": alpha_text, ".pg": policy_graph_text}
