"""Chapter 11's calls to the solvers: exact where the beliefs allow it, and simulated beside."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from math_ai_agents.chapters.lookahead.agents import Agent, agents
from math_ai_agents.chapters.lookahead.problem import Problem
from math_ai_agents.chapters.progress import progress
from math_ai_agents.inputs.errors import Fault, InputError
from math_ai_agents.models.arrays import Bools, Floats, column
from math_ai_agents.solvers.belief import predict, update
from math_ai_agents.solvers.budget import Budget, LimitReached
from math_ai_agents.solvers.policies.belief_policies import BeliefPolicy, Lookahead
from math_ai_agents.solvers.policies.controllers import Controller, follow_beliefs, opening_lead
from math_ai_agents.solvers.policies.exact_play import (
    Endless,
    Record,
    endless_play,
    push_probability,
)
from math_ai_agents.solvers.policies.play_chain import PlayChain, play_chain
from math_ai_agents.solvers.policies.simulation import Sample, simulate, summarise

# Beliefs that spread this widely and still do not close leave endless play out of reach.
_MOST_OPEN_EDGES = 200_000


@dataclass(frozen=True, eq=False)
class Exact:
    controller: Controller
    chain: PlayChain
    record: Record
    endless: Endless


@dataclass(frozen=True, eq=False)
class Trial:
    """One policy's results, as rewards to maximise. `record` is exact if `exact` is there.

    Attributes:
        lead: How many like observations in a row end the listening.
        confidence: The belief in the likeliest state after those observations.
    """

    agent: Agent
    record: Record
    exact: Exact | None
    sample: Sample | None
    lead: int | None = None
    confidence: float | None = None

    @property
    def mean(self) -> float:
        return float(self.record.returns[-1])

    @property
    def spread(self) -> float:
        return float(self.record.spreads[-1])

    @property
    def listens(self) -> float:
        return float(self.record.first_listens.sum())

    @property
    def endless(self) -> Endless:
        return self.exact.endless if self.exact else Endless()


@dataclass(frozen=True, eq=False)
class Solved:
    """The policy that was asked for, and others beside it.

    Attributes:
        table: The compared policies in order, with the one that was asked for among them.
        dropped: How many of the policies to compare did not fit the limits.
        first_actions: Which actions the policy ranks first at the start.
        action_values: A lookahead's Q at the start, as rewards to maximise.
    """

    problem: Problem
    own: Trial
    table: list[Trial]
    dropped: int
    first_actions: Bools
    action_values: Floats | None


def solve(problem: Problem) -> Solved:
    budget = Budget(problem.time_limit)
    agent, rivals = agents(problem, _share(budget, 0.5))
    others = [rival for rival in rivals if rival is not agent]
    share = _share(budget, 0.6 if others else 1.0)
    exact = _exact(problem, agent, _share(share, 0.5 if problem.runs else 1.0))
    # Once every belief is listed, runs need only walk the graph.
    player = exact.controller if exact and exact.controller.closed else agent.policy
    if not (own := _trial(problem, agent, exact, _sample(problem, player, share))):
        raise InputError(_out_of_reach(problem))
    trials = {agent: own}
    for done, rival in enumerate(others):
        share = _share(budget, 1 / (len(others) - done))
        exact = _exact(problem, rival, _share(share, 0.5 if problem.runs else 1.0))
        if trial := _trial(
            problem, rival, exact, None if exact else _sample(problem, rival.policy, share)
        ):
            trials[rival] = trial
    table = [trials[each] for each in dict.fromkeys([*rivals, agent]) if each in trials]
    dropped = problem.compare - sum(rival in trials for rival in rivals)

    policy, start = agent.policy, problem.play.belief[None, :]
    if isinstance(policy, Controller):
        first = np.arange(problem.actions.size) == policy.actions[0]
    else:
        first = policy.best_actions(start, Budget())[0]
    values = policy.action_values(start, Budget())[0] if isinstance(policy, Lookahead) else None
    return Solved(problem, own, table, dropped, first, values)


def _share(budget: Budget, share: float) -> Budget:
    return Budget(share * budget.seconds_left)


def _exact(problem: Problem, agent: Agent, budget: Budget) -> Exact | None:
    """None if the beliefs are too many, or time runs out."""
    pomdp, play, controller = problem.pomdp, problem.play, agent.policy
    try:
        if not isinstance(controller, Controller):
            depth, most = max(problem.steps, problem.cap), problem.max_beliefs
            controller = follow_beliefs(pomdp, controller, play.belief, depth, budget, most)
        chain = play_chain(play, controller)
        record = push_probability(chain, pomdp.discount, problem.steps, problem.cap, budget)
    except LimitReached:
        return None
    if not controller.closed and len(chain.source) > _MOST_OPEN_EDGES:
        return Exact(controller, chain, record, Endless())
    return Exact(controller, chain, record, endless_play(chain, pomdp.discount))


def _sample(problem: Problem, policy: BeliefPolicy | Controller, budget: Budget) -> Sample | None:
    """As many of the runs as time allows; None if there are none."""
    if not problem.runs:
        return None
    generator = np.random.default_rng(problem.seed)
    sizes = problem.steps, problem.cap, problem.runs
    batches = []
    with suppress(LimitReached):
        for batch in progress(simulate(problem.play, policy, *sizes, generator, budget), "batch"):
            batches.append(batch)
    return summarise(batches) if batches else None


def _trial(
    problem: Problem, agent: Agent, exact: Exact | None, sample: Sample | None
) -> Trial | None:
    if not exact:
        return Trial(agent, sample.record, None, sample) if sample else None
    found = opening_lead(exact.controller, problem.play.listening) if problem.listens else None
    if found is None:
        return Trial(agent, exact.record, exact, sample)
    signal, actions = found
    pomdp, belief = problem.pomdp, problem.play.belief
    for action in actions:
        likelihood = column(pomdp.observation[action], signal)
        belief, _ = update(predict(belief, pomdp.transition[action]), likelihood)
    return Trial(agent, exact.record, exact, sample, len(actions), float(belief.max()))


def _out_of_reach(problem: Problem) -> Fault:
    if problem.runs:
        found = f"is {problem.time_limit:g} seconds, too few to evaluate or simulate this policy"
        return Fault("time_limit", found, "Raise it, or lower steps or lookahead.")
    found = "is 0, but exact evaluation is past the limits on beliefs, memory or time"
    return Fault("runs", found, "Allow some runs, lower steps, or raise max_beliefs or time_limit.")
