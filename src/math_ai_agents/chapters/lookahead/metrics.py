"""Chapter 11's metrics, with the user's sign put back."""

from typing import Any

from math_ai_agents.chapters.chapter import Metric
from math_ai_agents.chapters.lookahead.problem import Problem
from math_ai_agents.chapters.lookahead.solution import Solved, Trial
from math_ai_agents.solvers.policies.play import bits_per_listen
from math_ai_agents.solvers.policies.simulation import Estimate, Sample

METRICS = {
    "expected_return": Metric("The expected discounted total over `steps` steps."),
    "evaluation": Metric('"exact", or "simulated" if the metrics are averages of sampled runs.'),
    "return_interval": Metric("The 95% interval of a simulated return; null if it is exact."),
    "return_sd": Metric("The standard deviation of one run's return."),
    "undiscounted_return": Metric("The same policy's expected total with no discount applied."),
    "endless_return": Metric("The expected return of play without a last step, if it is known."),
    "endless_sd": Metric("The standard deviation of that return."),
    "expected_opens": Metric("The expected number of openings: actions that are not listens."),
    "accuracy": Metric("The share of openings that are the best-paid opening in the true state."),
    "listens_capped": Metric("The expected listens before the first opening, up to `listen_cap`."),
    "listens_uncapped": Metric("The same without a cap, if it is known."),
    "opening_lead": Metric("The fewest like observations in a row after which the policy opens."),
    "lead_belief": Metric("The belief in the likeliest state after those observations."),
    "bits_per_listen": Metric(
        "What a first listen tells of the state. For the Tiger at even odds, the channel capacity."
    ),
    "policy": Metric("The policy that was evaluated."),
    "best_actions": Metric("Every action that the policy ranks first at the start."),
    "action_values": Metric("A lookahead's value for each action at the start.", "actions"),
    "reachable_beliefs": Metric("How many beliefs the exact evaluation followed."),
    "simulated_runs": Metric("How many runs were simulated."),
    "simulation": Metric("Each simulated average, with the ends of its 95% interval."),
    "comparison": Metric(
        "A row for each compared policy. `margin` is half the 95% interval of a simulated return."
    ),
}


def metrics(solved: Solved) -> dict[str, Any]:
    problem, own, sign = solved.problem, solved.own, solved.problem.scale.sign
    exact, sample, values = own.exact, own.sample, solved.action_values
    listening = {
        "expected_opens": own.record.opens,
        "accuracy": own.record.accuracy,
        "listens_capped": own.listens,
        "listens_uncapped": own.endless.listens,
        "opening_lead": own.lead,
        "lead_belief": own.confidence,
        "bits_per_listen": problem.listens
        and bits_per_listen(problem.pomdp, problem.play.belief, problem.listen),
    }
    mean = estimates(problem, sample)["return"] if sample and not exact else None
    listed = exact and exact.controller.beliefs is not None
    return {
        "expected_return": sign * own.mean,
        "evaluation": "exact" if exact else "simulated",
        "return_interval": mean and [mean.low, mean.high],
        "return_sd": own.spread,
        "undiscounted_return": sign * own.record.rewards.sum(),
        "endless_return": sign * own.endless.mean,
        "endless_sd": own.endless.spread,
        **(listening if problem.listens else dict.fromkeys(listening)),
        "policy": own.agent.name,
        "best_actions": problem.actions.chosen(solved.first_actions),
        "action_values": None if values is None else sign * values,
        "reachable_beliefs": len(exact.controller) if exact and listed else None,
        "simulated_runs": sample.runs if sample else 0,
        "simulation": sample
        and [
            {"quantity": name, "estimate": each.value, "low": each.low, "high": each.high}
            for name, each in estimates(problem, sample).items()
        ],
        "comparison": _comparison(solved) if len(solved.table) > 1 else None,
    }


def estimates(problem: Problem, sample: Sample) -> dict[str, Estimate]:
    """The simulated averages that apply, with the user's sign."""
    mean = sample.mean
    if problem.scale.minimize:
        mean = Estimate(-mean.value, -mean.high, -mean.low)
    listening = {"accuracy": sample.accuracy, "listens_capped": sample.listens}
    return {"return": mean, **(listening if problem.listens else {})}


def margin(trial: Trial) -> float | None:
    """Half the width of the return's interval; None if the return is exact."""
    sample = trial.sample
    return (sample.mean.high - sample.mean.low) / 2 if sample and not trial.exact else None


def _comparison(solved: Solved) -> list[dict[str, Any]]:
    sign, simulated = solved.problem.scale.sign, not all(trial.exact for trial in solved.table)
    rows = []
    for trial in solved.table:
        row: dict[str, Any] = {"policy": trial.agent.name, "return": sign * trial.mean}
        if simulated:
            row["margin"] = margin(trial)
        row |= {"sd": trial.spread, "endless": sign * trial.endless.mean}
        if solved.problem.listens:
            row["accuracy"] = trial.record.accuracy
            if simulated:
                row["listens_capped"] = trial.listens
            else:
                row["listens"] = trial.endless.listens
                row |= {"lead": trial.lead, "belief": trial.confidence}
        rows.append(row)
    return rows
