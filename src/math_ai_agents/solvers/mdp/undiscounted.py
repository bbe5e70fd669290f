"""The optimal total reward with discount 1, within a proven error bound.

The Bellman equation alone does not settle it: where an agent can circle for free, the equation
has many solutions, and a choice can tie with the best and yet never collect anything. So the
infinite values are set aside (see `loops`), each free loop is merged into one state that may rest,
and what is left is a shortest-path problem (Bertsekas and Tsitsiklis, 1991).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import (
    NO_CHOICE,
    Solution,
    backup,
    best_values,
    first_choices,
    greedy_policy,
    q_values,
    rounding,
    tied_choices,
)
from math_ai_agents.solvers.mdp.evaluation import chain_values, evaluate_policy, policy_chain
from math_ai_agents.solvers.mdp.loops import Outlook, survey, trapped_states
from math_ai_agents.solvers.mdp.ordered_sweeps import sweep_outwards
from math_ai_agents.solvers.mdp.policy_iteration import Round, improve
from math_ai_agents.solvers.mdp.reachability import (
    Loops,
    can_reach,
    chosen,
    end_components,
    head_for,
    may_enter,
    progress,
    restrict,
    state_graph,
    steps_to,
)

MOST_STEPS = 1e13
LARGE = 2_000  # states


class TooSlowError(ArithmeticError):
    """A policy ends, but after so many steps that floating point cannot add up its rewards."""


@dataclass(frozen=True, eq=False)
class Optimum(Solution):
    """A value is infinite if it is unbounded, and NaN if the total has no limit at all.

    The error bound covers the finite values.

    Attributes:
        best: Marks choices such that every policy made of them is optimal.
        circling: Marks the choices that tie with those, but can put off collecting for ever.
    """

    best: Bools
    circling: Bools


def solve_undiscounted(mdp: MDP, tolerance: float = 1e-6) -> Optimum:
    """Find the largest expected total reward from each state, as exactly as rounding allows."""
    outlook = survey(mdp)
    finite = restrict(mdp, outlook.usable)
    free = _among(outlook.free, outlook)
    merged, origin = _merge(finite, free)
    values, policy, rounds = _optimise(merged, _first_policy(merged, resting=origin < 0))
    values, error = values[free.label], _error(merged, values, policy)[free.label]

    # Inside a free loop, walk to the state whose way out was picked.
    picked = origin[policy[merged.active]]
    planned = free.choices.copy()
    planned[picked[picked >= 0]] = True
    rests = chosen(merged, policy) & (origin < 0)
    resting = np.isin(free.label, merged.state[rests])
    plan = head_for(finite, planned, finite.terminal | resting)
    plan[resting] = first_choices(finite, free.choices)[resting]

    noise = np.minimum(error, 1e-12 * np.abs(values).max())
    tied = tied_choices(finite, values, noise) | planned
    ties = end_components(finite, tied)
    best = _collecting(finite, tied, ties, free, free.states & (values <= noise))

    # Circling in a balanced loop can beat a negative value at one moment and lose at the next.
    mixed = np.isin(ties.label, ties.label[finite.state[ties.choices & (finite.reward > 0)]])
    swinging = mixed & outlook.balanced & (values < -noise)
    values = values + outlook.limit
    values[can_reach(mdp, np.ones_like(outlook.usable), swinging) & (values < np.inf)] = np.nan

    usable = np.append(np.flatnonzero(outlook.usable), NO_CHOICE)
    policy = np.where(outlook.limit == 0, usable[plan], outlook.policy)
    marks = np.zeros((2, len(mdp.state)), dtype=bool)
    marks[:, outlook.usable] = best, tied & ~best
    marks[0] |= np.isneginf(values)[mdp.state]
    marks[0] |= np.isposinf(values)[mdp.state] & chosen(mdp, policy)
    bound = float(error.max())
    converged = bound <= tolerance and not np.isnan(values).any()
    return Optimum(values, policy, bound, converged, rounds, *marks)


def total_rewards(mdp: MDP, policy: Ints) -> Floats:
    """The value of a policy that may never end: infinite where unbounded, NaN where it swings."""
    outlook = survey(restrict(mdp, chosen(mdp, policy)))
    moving = (outlook.limit == 0) & ~outlook.free.states
    transition, reward = policy_chain(mdp, np.where(moving, policy, NO_CHOICE))
    steps = chain_values(transition, np.ones(mdp.n_states))
    if not ((steps > 0.5) & (steps < MOST_STEPS)).all():
        raise TooSlowError
    return chain_values(transition, reward) + outlook.limit


def undiscounted_policy_iteration(mdp: MDP, policy: Ints) -> Iterator[Round]:
    """Policy iteration from any policy, with two moves beside the textbook's improvement.

    *Repair*: where the policy has no finite value but could have, follow one that ends or rests.
    Where a gaining loop is within reach, go there. *Rest*: if nothing improves, yet a free loop is
    worth less than 0, stay in it. That choice only ties with the current one, so improvement alone
    would never make it.
    """
    outlook = survey(mdp)
    finite, unbounded = outlook.limit == 0, outlook.limit == np.inf
    # An enormous penalty keeps improvement away from the choices that risk an infinite loss.
    usable = replace(mdp, reward=np.where(outlook.usable, mdp.reward, -np.finfo(float).max / 4))
    stay = first_choices(mdp, outlook.free.choices)
    seen = set()
    while True:
        seen.add(hash(policy.tobytes()))
        values = total_rewards(mdp, policy)
        broken = finite & ~np.isfinite(values)
        if (values[unbounded] != np.inf).any():
            broken |= unbounded
        if broken.any():
            round_ = Round(policy, values, np.where(broken, outlook.policy, policy), "repair")
        else:
            improved = np.where(
                finite, improve(usable, policy, np.where(finite, values, 0)), policy
            )
            rests = end_components(mdp, chosen(mdp, improved) & (mdp.reward == 0)).states
            goals = mdp.terminal | ~finite | (rests & (values <= 0))
            ends = can_reach(mdp, chosen(mdp, improved), goals)
            round_ = Round(policy, values, np.where(ends, improved, policy))
        if round_.stable:
            losing = np.isin(outlook.free.label, outlook.free.label[values < 0]) & (stay >= 0)
            round_ = Round(policy, values, np.where(losing, stay, policy), "rest")
        if hash(round_.improved.tobytes()) in seen:
            yield Round(policy, values, policy)
            return
        yield round_
        policy = round_.improved


def _among(free: Loops, outlook: Outlook) -> Loops:
    """The free loops of the finite part. A loop lies wholly inside it or wholly outside."""
    return Loops(free.label, free.states & (outlook.limit == 0), free.choices[outlook.usable])


def _merge(mdp: MDP, loops: Loops) -> tuple[MDP, Ints]:
    """Make each loop one state, which keeps the ways out and gains a choice to rest for 0.

    State s becomes `loops.label[s]`, and resting leads to a new last state. Also returns the old
    number of each choice, or -1 for resting.
    """
    if not loops.states.any() and np.array_equal(loops.label, np.arange(mdp.n_states)):
        return mdp, np.arange(len(mdp.state))
    n, end = mdp.n_states, loops.label.max() + 1
    relabel = csr_array((np.ones(n), loops.label, np.arange(n + 1)), shape=(n, end + 1))
    kept, resting = np.flatnonzero(~loops.choices), np.unique(loops.label[loops.states])
    rest = csr_array(([1.0], ([0], [end])), shape=(1, end + 1))[np.zeros_like(resting)]
    transition = csr_array(vstack([rest, mdp.transition[kept] @ relabel]))
    state = np.concatenate((resting, loops.label[mdp.state[kept]]))
    order = np.argsort(state, kind="stable")
    origin = np.concatenate((np.full_like(resting, -1), kept))[order]
    reward = np.append(mdp.reward, 0.0)[origin]
    return MDP(state[order], origin, transition[order], reward, 1.0), origin


def _first_policy(mdp: MDP, resting: Bools) -> Ints:
    """A policy that ends, and rests only where it must: from rest, improvement spreads slowly."""
    policy = head_for(mdp, ~resting, mdp.terminal)
    if resting.any():
        policy = np.where(policy >= 0, policy, head_for(mdp, np.ones_like(resting), mdp.terminal))
    # Where every loop costs, the fast discounted method comes close enough to save most rounds.
    if len(mdp.active) >= LARGE and ((mdp.reward < 0) | may_enter(mdp, mdp.terminal)).all():
        distance = steps_to(state_graph(mdp, np.ones_like(resting)), mdp.terminal)
        values = sweep_outwards(replace(mdp, discount=1 - 1e-14), distance)
        if np.isfinite(values).all():
            guess = greedy_policy(mdp, q_values(mdp, values))
            return np.where(trapped_states(mdp, guess), policy, guess)
    return policy


def _optimise(mdp: MDP, policy: Ints, enough: Floats | float = 0.0) -> tuple[Floats, Ints, int]:
    """Policy iteration among the policies that end, until no choice gains more than `enough`."""
    # On a large model, sweeps are far cheaper than an evaluation and save many rounds.
    sweeps = min(mdp.n_states // 100, 100)
    seen = set()
    while True:
        seen.add(hash(policy.tobytes()))
        values = ahead = evaluate_policy(mdp, policy)
        if not np.isfinite(values).all():
            raise TooSlowError
        if (q_values(mdp, values) - values[mdp.state] <= enough).all():
            return values, policy, len(seen)
        for _ in range(sweeps):
            ahead = backup(mdp, ahead)
        improved = improve(mdp, policy, ahead)
        if np.array_equal(improved, policy):
            improved = improve(mdp, policy, values)
        # No loop gains, so a switch that closes one is the work of rounding.
        improved = np.where(trapped_states(mdp, improved), policy, improved)
        if hash(improved.tobytes()) in seen:
            return values, policy, len(seen)
        policy = improved


def _error(mdp: MDP, values: Floats, policy: Ints) -> Floats:
    """Bound each state's error, given a policy that ends and roughly its values V.

    Any policy that ends earns V plus the total of its advantages A = R + PV − V. So if E ≥ 0 has
    A + PE ≤ E for every choice, no such policy earns more than V + E; and if that holds for |A| on
    the choices of `policy`, it earns at least V − E. Finding E is a problem of the same kind, with
    the advantages for rewards. A loop whose advantages are all within rounding of 0 is taken to be
    exactly balanced.
    """
    taken = chosen(mdp, policy)
    advantage = q_values(mdp, values) - values[mdp.state]
    advantage = np.where(taken, np.abs(advantage), advantage)
    slack = rounding(mdp, values)
    ties = end_components(mdp, tied_choices(mdp, values))
    # A little more than the worst advantage at every step lets one evaluation do, as a rule.
    worst = np.divide(advantage, slack, out=np.zeros_like(slack), where=slack > 0).max(initial=0)
    cushion = (1 + 3 * worst) * slack
    gaps, origin = _merge(replace(mdp, reward=advantage + slack + cushion), ties)
    spare = np.append(cushion, 0.0)[origin]
    start = head_for(gaps, np.append(taken, True)[origin], gaps.terminal)
    error = _optimise(gaps, start, spare)[0]
    allowance = error + 1e-9 * np.abs(error)
    proven = (best_values(gaps, q_values(gaps, error) - spare) <= allowance).all()
    return error[ties.label] if proven and (error >= 0).all() else np.full(mdp.n_states, np.inf)


def _collecting(mdp: MDP, tied: Bools, ties: Loops, free: Loops, worthless: Bools) -> Bools:
    """Of the tied choices in a loop, keep those that head for a way out or rest where 0 is best."""
    if not ties.states.any():
        return tied
    leaving = tied & ~ties.choices
    doors = worthless.copy()
    doors[mdp.state[leaving]] = True
    closer = progress(mdp, ties.choices, doors)[0]
    return leaving | closer | (free.choices & worthless[mdp.state])
