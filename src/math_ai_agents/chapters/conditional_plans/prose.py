"""What chapter 10's result means, what it rests on, and where it stops."""

from math import isfinite

from math_ai_agents.chapters.conditional_plans import plans as words
from math_ai_agents.chapters.conditional_plans.metrics import keeps_earlier_plans
from math_ai_agents.chapters.conditional_plans.solution import Solved
from math_ai_agents.models.arrays import dense
from math_ai_agents.report.wording import MOST_TERMS, amount, bound_text, counted, marked, number
from math_ai_agents.solvers.belief import predict, update
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction

_CHAPTER_12 = (
    "Chapter 12 finds a good plan, with proven bounds, for models too large for exact work."
)


def interpretation(solved: Solved) -> str:
    problem = solved.problem
    sentences = [_cut_short(solved), "" if solved.unknown else _verdict(solved)]
    if not problem.belief[problem.live].any():
        sentences.append("At this belief the process has already ended.")
    elif plans := solved.plans:
        sentences += [_if_it_repeats(solved, plans), _coverage(solved, plans)]
    elif not solved.stopped:
        sentences.append("This comes from searching the belief tree, for this one belief only.")
    return " ".join(filter(None, sentences))


def _cut_short(solved: Solved) -> str:
    problem = solved.problem
    cause = {
        None: "",
        "time": f"The time limit of {amount(problem.time_limit, 'seconds')} stopped the work",
        "memory": f"The memory limit of {number(problem.memory_limit)} MB stopped the work",
        "interrupt": "The work was interrupted",
        "precision": "The error bound stopped improving",
    }[solved.stopped]
    if not cause:
        return ""
    if problem.horizon:
        reached = f"Not finished. {cause} after horizon {solved.horizon} of {problem.horizon}"
        advice = "" if solved.stopped == "interrupt" else " For the rest, see chapter 12."
        return f"{reached}, and all that follows is for horizon {solved.horizon}.{advice}"
    backups = solved.run.backups
    reached = f"Not converged. {cause} after {counted(backups, 'backup')} (horizon {backups})"
    advice = " See chapter 12." if solved.stopped in ("time", "memory") else ""
    return f"{reached}{', before any plan had a known value' * solved.unknown}.{advice}"


def _verdict(solved: Solved) -> str:
    named = solved.problem.named
    action = marked(named.actions, solved.best) + (" (a tie)" if solved.best.sum() > 1 else "")
    value = amount(solved.value, named.scale.units)
    total = f"expected {'discounted ' * (named.model.discount < 1)}total {named.scale.noun}"
    if solved.stopped and not solved.horizon:
        return (
            f"The best way found so far starts with {action}, for an {total} of {value}. "
            f"The optimum may be better by up to {bound_text(solved.error_bound)}."
        )
    span = f"With {counted(solved.horizon, 'step')} left" if solved.horizon else "With no deadline"
    within = (
        "" if solved.exact or solved.stopped else f", to within {bound_text(solved.error_bound)}"
    )
    return f"{span}, start with {action}. The {total} is {value}{within}."


def _if_it_repeats(solved: Solved, plans: ValueFunction) -> str:
    """How long a run of one observation takes to change the action, such as the Tiger's lead."""
    named, pomdp, history = solved.problem.named, solved.problem.pomdp, solved.run.history
    if solved.stopped or solved.horizon == 1 or pomdp.discount == 0 or pomdp.n_observations > 3:
        return ""
    start = solved.start_plan
    first, rules = plans.actions[start], []
    for seen in range(named.observations.size):
        plan, current, belief = start, plans, solved.problem.belief
        likelihood = dense(pomdp.observation[first])[:, seen]
        for times in range(1, min(solved.horizon or 100, 100)):
            plan = int(current.successors[plan, seen])
            current = history[-1 - times] if solved.horizon else plans
            belief, _ = update(predict(belief, pomdp.transition[first]), likelihood)
            if plan == NO_PLAN or not belief[solved.problem.live].any():
                break
            if current.actions[plan] != first:
                run = f" {times} times running" if times > 1 else ""
                then = named.actions.label(current.actions[plan])
                rules.append(f"{named.observations.label(seen)}{run} leads to {then}")
                break
    return f"From here, {'; '.join(rules)}." * bool(rules)


def _coverage(solved: Solved, plans: ValueFunction) -> str:
    if solved.stopped and not solved.horizon:
        return ""
    problem = solved.problem
    kept = f"It takes {counted(len(plans), 'plan')} to cover every belief"
    if solved.census:
        kept += f", out of {len(solved.census.overall)} possible"
    regions = words.action_regions(problem, plans)
    if not 1 < len(regions) <= MOST_TERMS:
        return f"{kept}."
    parts = (
        f"{problem.named.actions.label(action)} from {words.span_text((start, end))}"
        for action, start, end in regions
    )
    return f"{kept}. By {words.x_label(problem)}, the first action is {', '.join(parts)}."


def assumptions(solved: Solved) -> list[str]:
    problem, noun = solved.problem, solved.problem.named.scale.noun
    found = [
        f"In each step the action brings its {noun}, the state moves, and then an observation "
        "comes from the new state. The agent sees only the observations, and forgets none.",
        f"Only the expected total {noun} counts, not its spread.",
    ]
    if problem.horizon:
        found.append("Nothing counts after the last step, even if the process has not ended.")
    if len(problem.live) == 2 < problem.pomdp.n_states:
        found.append("The intervals are beliefs given that the process has not ended.")
    return found


def limitations(solved: Solved) -> list[str]:
    problem = solved.problem
    found = ["The model and the belief are taken on trust: nothing here checks them against data."]
    if solved.stopped:
        found.append(_unfinished(solved))
    elif solved.tree_depth:
        why = (
            "" if problem.search == "tree" else "The full set of alpha vectors was too much work. "
        )
        found.append(
            f"{why}The belief tree gives the value of this one belief, and no plans for others. "
            'Set "search" to "vectors" to try for them, or see chapter 12.'
        )
    else:
        found.append(f"The number of plans can explode as the horizon grows. {_CHAPTER_12}")
    if not solved.stopped and not solved.exact:
        found.append(
            f"The values are proven to within {bound_text(solved.error_bound)}. Plans that gain "
            "less may be missing, and first actions that close are reported as tied."
        )
    if not problem.horizon and problem.pomdp.discount == 1 and solved.best.sum() > 1:
        found.append(
            "With no discount, an action that only puts things off can tie with the best, yet "
            "repeating it for ever collects nothing. The plans given here do collect."
        )
    if problem.pomdp.discount == 0 and solved.horizon != 1:
        found.append("With discount 0 only the first action counts: a plan's rest is arbitrary.")
    elif problem.horizon and problem.pomdp.terminal.any() and (problem.pomdp.reward < 0).any():
        found.append(
            "Running out of steps before the process ends costs nothing, so a plan may stall to "
            "dodge a loss. If the task must be finished, leave out the horizon."
        )
    if solved.plans and solved.horizon and not keeps_earlier_plans(solved):
        found.append("The plans of the shorter horizons are too many to list in earlier_plans.")
    return found


def _unfinished(solved: Solved) -> str:
    bound = solved.error_bound
    if solved.problem.horizon:
        gap = f"At horizon {solved.problem.horizon} the value may differ by {bound_text(bound)}."
    elif isfinite(bound):
        gap = f"The value can be had, but the optimum may be better by up to {bound_text(bound)}."
    else:
        gap = "Nothing is proven about the optimum, which may not even be finite."
    remedy = {
        "time": f'Raise "time_limit", though each backup can take far longer. {_CHAPTER_12}',
        "memory": f'Raise "memory_limit", though each backup can need far more. {_CHAPTER_12}',
        "precision": 'Ask for a larger "tolerance", or give a horizon.',
    }.get(solved.stopped or "", _CHAPTER_12)
    return f"This is not the full answer, and the best action may change. {gap} {remedy}"
