"""From the name of a policy to something that can play, with any planning that it takes."""

from dataclasses import dataclass

from math_ai_agents.chapters.lookahead.problem import Problem
from math_ai_agents.chapters.progress import progress
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.inputs.limits import MAX_DENSE_CELLS
from math_ai_agents.report.wording import MOST_TERMS, listing
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.exact.alpha_vectors import NoFiniteValue, ValueFunction
from math_ai_agents.solvers.exact.belief_tree import tree_cost
from math_ai_agents.solvers.exact.exact_pomdp import solve_to_convergence, value_functions
from math_ai_agents.solvers.policies.belief_policies import BeliefPolicy, Lookahead, one_step
from math_ai_agents.solvers.policies.controllers import Controller, follow_graph, lead_of

# A search of this size, at each belief, takes a few hundredths of a second.
_MOST_TREE_COST = 5e6
_USE_CHAPTER_12 = "or plan with chapter 12 and give its plan_actions and plan_successors."


@dataclass(frozen=True, eq=False)
class Agent:
    """`shortfall` bounds what a search for the optimum missed, if it was cut short."""

    name: str
    policy: BeliefPolicy | Controller
    shortfall: float = 0.0


def agents(problem: Problem, budget: Budget) -> tuple[Agent, list[Agent]]:
    """The policy that was asked for, and those to compare, as far as they can be planned."""
    compared = range(1, problem.compare + 1)
    if problem.kind == "lead":
        leads = {k: _lead(problem, k) for k in {problem.reach, *compared}}
        return leads[problem.reach], [leads[k] for k in compared]
    own = None
    if problem.vectors:
        own = Agent("the given alpha vectors", problem.vectors)
    elif problem.graph:
        own = Agent("the given policy graph", problem.graph)
    elif problem.kind == "optimal":
        own = _optimal(problem, budget)
    futures = _futures(problem, max(problem.reach, problem.compare) - 1, budget)
    lookaheads = {h: _lookahead(problem, h, futures) for h in {problem.reach, *compared}}
    if not (own := own or lookaheads[problem.reach]):
        found = f"is {problem.reach}, too far ahead to plan in the time and memory allowed"
        remedy = f"Lower it, raise time_limit, {_USE_CHAPTER_12}"
        raise InputError(Fault("lookahead", found, remedy))
    return own, [agent for h in compared if (agent := lookaheads[h])]


def _lead(problem: Problem, lead: int) -> Agent:
    return Agent(f"lead of {lead}", lead_of(problem.pomdp, lead, problem.listen))


def _futures(problem: Problem, horizon: int, budget: Budget) -> list[ValueFunction]:
    """V_1 to V_horizon, or as many as the budget allows. V_1 alone needs no solver."""
    futures: list[ValueFunction] = []
    stored = 0
    planned = progress(value_functions(problem.pomdp, budget), "horizon", horizon)
    try:
        while horizon > 1 and len(futures) < horizon:
            futures.append(next(planned))
            budget.check_memory(stored := stored + 2 * futures[-1].vectors.size)
    except LimitReached, MemoryError:
        pass
    return futures or [one_step(problem.pomdp)]


def _lookahead(problem: Problem, horizon: int, futures: list[ValueFunction]) -> Agent | None:
    if horizon == 1:
        return Agent("lookahead 1 (greedy)", Lookahead(problem.pomdp))
    known = min(len(futures), horizon - 1)
    future, depth = futures[known - 1], horizon - known
    if depth > 1 and tree_cost(problem.pomdp, depth, future) > _MOST_TREE_COST:
        return None
    if problem.actions.size * problem.pomdp.n_observations * future.vectors.size > MAX_DENSE_CELLS:
        return None
    return Agent(f"lookahead {horizon}", Lookahead(problem.pomdp, future, depth))


def _optimal(problem: Problem, budget: Budget) -> Agent:
    try:
        solution = solve_to_convergence(problem.pomdp, budget=budget)
    except NoFiniteValue as error:
        states = listing(
            problem.named.states.labels(error.states[:MOST_TERMS]), count=len(error.states)
        )
        found = f"is optimal, but with discount 1 endless play has no finite value from {states}"
        remedy = "Use a discount below 1, or a lookahead."
        raise InputError(Fault("policy", found, remedy)) from None
    if solution.stopped == "interrupt":
        raise KeyboardInterrupt
    graph = solution.plans
    if graph.error_bound == float("inf"):
        found = f"is optimal, but none was found before the {solution.stopped} limit"
        raise InputError(Fault("policy", found, f"Raise time_limit, {_USE_CHAPTER_12}"))
    controller = follow_graph(graph, problem.play.belief)
    if solution.stopped:
        return Agent("the best policy found", controller, graph.error_bound)
    return Agent("the optimal policy", controller)
