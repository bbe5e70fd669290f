"""Chapter 12's figure: the bounds as they close, and the baselines that they began from."""

from collections.abc import Iterator

from math_ai_agents.chapters.large_models.solution import Solved
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.report.panels import Panel, bars, curve, lines
from math_ai_agents.report.wording import with_units


def figure(solved: Solved) -> Iterator[Panel]:
    scale, history, baselines = solved.problem.named.scale, solved.history, solved.bounds.baselines
    label = with_units(f"expected {scale.noun}", scale.units)
    if len(history) > 1:
        clock = "seconds" if solved.timed else "round"
        times = [row[clock] for row in history]
        plan = "upper" if scale.minimize else "lower"
        curves = [
            curve(
                f"{side} bound{' (the plan)' * (side == plan)}",
                times,
                [row[side] for row in history],
                "markers",
            )
            for side in ("upper", "lower")
        ]
        yield lines("The optimum lies between the bounds", clock, label, curves)
        if open_rows := [row for row in history if row["upper"] > row["lower"]][1:]:
            rows = [history[0], *open_rows]
            gaps = [row["upper"] - row["lower"] for row in rows]
            narrowing = curve("", [row[clock] for row in rows], gaps, "markers")
            gap = with_units("gap", scale.units)
            yield lines("The gap narrows", clock, gap, [narrowing], log_y=gaps[0] > 20 * gaps[-1])
    values = {
        "QMDP bound": solved.baseline(baselines.qmdp),
        "fast informed bound": solved.baseline(baselines.informed),
        "search's bound": solved.limit,
        "the plan": solved.plan_value,
        **({} if solved.qmdp_return is None else {"acting on QMDP": solved.qmdp_return}),
        "blind policy": solved.baseline(baselines.blind),
    }
    title = "Three bounds that no policy beats, then what policies achieve"
    methods = Axis("methods", list(values))
    yield bars(title, methods, {label: list(values.values())}, label) | {"wide": True}
