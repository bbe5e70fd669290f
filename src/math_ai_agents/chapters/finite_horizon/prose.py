"""What chapter 4's result means, what it rests on, and where it stops."""

from math_ai_agents.chapters.finite_horizon.solution import Solved
from math_ai_agents.chapters.mdp_shared import prose as shared
from math_ai_agents.report.wording import counted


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
    earlier, later = phases[-1], phases[-2]
    state = named.model.state[(earlier.best != later.best).argmax()]
    return (
        f"The deadline matters: with {counted(later.most, 'step')} left, the best action in "
        f"{shared.place(named, state)} is {shared.actions_in(named, later.best, state)}, where "
        f"with {earlier.fewest} it is {shared.actions_in(named, earlier.best, state)}."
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
