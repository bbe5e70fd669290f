"""What chapter 12's result means, in words."""

from decimal import ROUND_CEILING, ROUND_FLOOR, Context

from math_ai_agents.chapters.large_models.problem import MOST_NUMBERS
from math_ai_agents.chapters.large_models.solution import Solved
from math_ai_agents.report.wording import amount, bound_text, counted, marked, number

_STOPS = {
    "time": "The time limit stopped the search. More time would narrow the gap.",
    "interrupt": "The search was interrupted. This is the best plan that it had valued by then.",
    "rounds": "The search stopped after the rounds that were asked for. More would narrow the gap.",
    "memory": "The search stopped because it would have needed too much memory.",
    "precision": "The gap that was asked for is finer than the search can resolve.",
}


def outwards(value: float, *, up: bool) -> str:
    """Six digits, rounded away from the optimum, so that what is written is still a bound."""
    context = Context(6, ROUND_CEILING if up else ROUND_FLOOR)
    return number(float(context.create_decimal(f"{value:.12g}")))


def interpretation(solved: Solved) -> str:
    named, plan = solved.problem.named, solved.bounds.plan
    costs, units = named.scale.minimize, f" {named.scale.units}".rstrip()
    achieved, limit = outwards(solved.plan_value, up=costs), outwards(solved.limit, up=not costs)
    own, others = ("costs at most", "costs less") if costs else ("earns at least", "earns more")
    verdict = (
        f"so the plan is within {bound_text(solved.gap)}{units} of the best"
        if solved.gap > 1e-12 * abs(solved.limit)
        else "so the plan is optimal"
    )
    sentences = [
        f"Start with {named.actions.label(plan.actions[0])}. In expectation this plan of "
        f"{counted(len(plan.actions), 'node')} {own} {achieved}{units}, and no policy {others} "
        f"than {limit}, {verdict}.",
        _STOPS.get(solved.bounds.ending, ""),
        _about_qmdp(solved),
    ]
    return " ".join(filter(None, sentences))


def _about_qmdp(solved: Solved) -> str:
    """Only where acting on QMDP is proven to be clearly worse."""
    named, achieved = solved.problem.named, solved.qmdp_return
    if achieved is None or solved.sign * (solved.plan_value - achieved) <= 0.01 * abs(achieved):
        return ""
    promised = solved.baseline(solved.bounds.baselines.qmdp)
    return (
        f"QMDP, which starts with {marked(named.actions, solved.qmdp_actions)}, promises "
        f"{number(promised)} but achieves {amount(achieved, named.scale.units)}: it expects to be "
        "told the state for nothing, so it sets no value on finding out."
    )


def assumptions(solved: Solved) -> list[str]:
    return [
        "The agent knows the model and the belief to begin with, and sees only the observations.",
        f"Play has no last step, and a {solved.problem.named.scale.noun} one step later counts "
        f"{number(solved.problem.pomdp.discount)} times as much.",
        "To follow the plan, start at node 0, take its action, and go to the node that the "
        "observation names. No belief needs to be kept.",
    ]


def limitations(solved: Solved) -> list[str]:
    bounds = solved.bounds
    found = [
        "Both bounds are for the starting belief only, and hold apart from rounding. From another "
        "belief the plan may be poor.",
        "The plan's first action need not be the best one: it is only proven to lose no more than "
        "the gap.",
    ]
    if bounds.ending != "gap":
        found.append(
            f"The gap has not closed to {number(bounds.goal, 3)}. The optimum may lie anywhere in "
            "it, and is often much nearer to the plan's end."
        )
    if solved.timed:
        found.append('Another run would stop elsewhere. For a repeatable result, give "rounds".')
    if bounds.baselines.finished < 2:
        skipped = "the blind policy" if bounds.baselines.finished else "QMDP, the blind policy"
        found.append(
            f"The search stopped before it had worked out {skipped} and the fast informed bound. "
            "The numbers given for these are still bounds, but may be far looser."
        )
    elif bounds.baselines.finished == 2:
        found.append(
            "The sweeps for the fast informed bound were cut short. It is still a bound, but a "
            "looser one than its equation defines."
        )
    if not solved.has_vectors:
        too_many = len(bounds.plan.actions) * solved.problem.pomdp.n_states > MOST_NUMBERS
        remedy = "" if too_many else ' Set "keep_vectors" to true to have them.'
        found.append(
            f"The alpha vectors are large and are left out; the plan is whole without them.{remedy}"
        )
    return found
