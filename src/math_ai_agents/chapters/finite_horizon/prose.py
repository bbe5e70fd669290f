"""What chapter 4's result means, what it rests on, and where it stops."""

from math_ai_agents.chapters.finite_horizon.solution import Phase, Solved
from math_ai_agents.chapters.mdp_shared import prose as shared
from math_ai_agents.report.wording import counted
from math_ai_agents.solvers.mdp.reachability import owners


def interpretation(solved: Solved) -> str:
    left = counted(solved.problem.horizon, "step")
    advice = f"With {left} left, choose {shared.plan(solved.answer)}."
    return " ".join(filter(None, [advice, shared.worth(solved.answer), _deadline(solved)]))


def _deadline(solved: Solved) -> str:
    named, phases = solved.problem.named, solved.phases
    if solved.problem.horizon == 1:
        return ""
    if len(phases) == 1:
        return "The same actions stay best all the way to the last step."
    mdp, now = named.model, phases[-1]
    for later in reversed(phases[:-1]):
        # A state where no action is best at both times: more than a tie that comes or goes.
        reversals = ~mdp.terminal & ~owners(mdp, now.best & later.best)
        if reversals.any():
            return f"The deadline matters: {_contrast(solved, later, int(reversals.argmax()))}."
    later = phases[-2]
    state = mdp.state[(now.best != later.best).argmax()]
    return f"Near the deadline the ties change: {_contrast(solved, later, state)}."


def _contrast(solved: Solved, later: Phase, state: int) -> str:
    named = solved.problem.named
    return (
        f"with {counted(later.most, 'step')} left, the best action in "
        f"{shared.place(named, state)} is {shared.actions_in(named, later.best, state)}, where "
        f"with {solved.problem.horizon} it is {shared.actions_in(named, solved.answer.best, state)}"
    )


def assumptions(solved: Solved) -> list[str]:
    problem = solved.problem
    end = "the final values apply" if problem.final_values.any() else "nothing more counts"
    return [
        *shared.assumptions(problem.named),
        f"The agent knows how many steps are left. After the last one, {end}.",
    ]


def limitations(solved: Solved) -> list[str]:
    horizon, listed = solved.problem.horizon, solved.listed
    found = [
        *shared.limitations(solved.problem.named),
        f"The policy is for exactly {counted(horizon, 'step')} left. For a process with "
        "no deadline, see chapter 5.",
    ]
    if listed < horizon:
        how_far = f"stop at {counted(listed, 'step')} left" if listed else "are left out"
        found.append(
            f"The tables by steps left {how_far}, for their size. Set horizon to see others."
        )
    return found
