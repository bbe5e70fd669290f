"""Chapter 5's worked solution."""

from collections.abc import Iterator

import numpy as np

from math_ai_agents.chapters.mdp_shared.prose import unbounded
from math_ai_agents.chapters.mdp_shared.steps import (
    backup_formula,
    backup_lines,
    inputs_step,
    policy_step,
    shown_states,
    table_rows,
)
from math_ai_agents.chapters.value_iteration.prose import why_not_sweeps
from math_ai_agents.chapters.value_iteration.solution import Solved
from math_ai_agents.report.steps import Step, cut_short, formula, step, table, working
from math_ai_agents.report.wording import bound_text, number


def worked_steps(solved: Solved) -> Iterator[Step]:
    named, early = solved.problem.named, solved.sweeps.early
    yield inputs_step(named, f"The tolerance is {number(solved.tolerance)}.")
    yield step(
        "Sweep 1",
        "Start every value at 0. A sweep gives each state the result of its best action, judged "
        "by the values of the sweep before.",
        backup_formula(named, "k"),
        backup_lines(named, early[0], early[1]),
    )
    if len(early) > 2:
        yield step("Sweep 2", backup_lines(named, early[1], early[2]))
    yield _table(solved)
    yield _bound(solved)
    if not solved.by_sweeps:
        yield _finish(solved)
    lead = "Look one step ahead from the final values."
    if solved.by_sweeps and solved.optimum and solved.answer.best is solved.optimum.best:
        lead += " Which actions are best was checked against the exact solution."
    yield policy_step(solved.answer, lead)


def _table(solved: Solved) -> Step:
    named, sweeps = solved.problem.named, solved.sweeps
    states, last = shown_states(named), len(sweeps.bounds)
    listed = table_rows(last)
    rows = [
        [k, *named.scale.sign * sweeps.shown[k], sweeps.changes[k - 1], sweeps.bounds[k - 1]]
        for k in listed
    ]
    return step(
        "Sweep by sweep",
        table(
            "The value of each state (column) after each sweep",
            ["sweep", *named.states.labels(states), "largest change", "error bound"],
            ([*row[:-2], number(row[-2], 3), bound_text(row[-1])] for row in rows),
            cut_short(sweep=last - len(listed), state=len(named.model.active) - len(states)),
        ),
    )


def _bound(solved: Solved) -> Step:
    discount, sweeps = solved.problem.named.model.discount, solved.sweeps
    change, bound = sweeps.changes[-1], sweeps.bounds[-1]
    verdict = "is within" if bound <= solved.tolerance else "is not within"
    verdict = f"That {verdict} the tolerance, {number(solved.tolerance)}."
    if discount < 1:
        product = discount * change / (1 - discount)
        sum_ = f"{number(discount)} × {number(change)} / (1 - {number(discount)})"
        lines = [f"after sweep {len(sweeps.bounds)}: {sum_} = {number(product)}"]
        if bound > 1.01 * product:
            lines.append(f"allowing for rounding: {bound_text(bound)}")
        return step(
            "Bound the error",
            "Each sweep shrinks the largest change by the discount at least, so all the changes "
            "still to come add up to no more than a geometric series.",
            formula(
                r"\max_s |V_k(s) - V^*(s)| \le "
                r"\frac{\gamma}{1 - \gamma} \max_s |V_k(s) - V_{k-1}(s)|",
                "error <= discount × largest change / (1 - discount)",
            ),
            working(lines),
            verdict,
        )
    return step(
        "Bound the error",
        "With discount 1, the usual bound divides by 0, and a small change proves nothing.",
        "Instead, solve the equations of the best policy (chapter 6), check that no action "
        "improves on it, and measure the distance to its values. After sweep "
        f"{len(sweeps.bounds)} that is at most {bound_text(bound)}. {verdict}"
        if np.isfinite(bound)
        else "No bound holds for these sweeps.",
    )


def _finish(solved: Solved) -> Step:
    named = solved.problem.named
    method = "So a faster method finishes the work, and one more backup proves its error bound."
    if named.model.discount == 1:
        method = "So the values come from the loops of the model and from policy iteration."
    infinite = unbounded(named, solved.optimum) if solved.optimum else None
    return step("Finish another way", f"{why_not_sweeps(solved)} {method}", infinite)
