"""With discount 1, what the loops of an MDP pay decides which states have a finite value.

An agent that never ends is left circling in some loop, and there are four kinds.

- A *free* loop pays nothing at any step. Resting there for ever is worth 0, like ending.
- A *gaining* loop pays more than 0 a step on average, so its total grows without limit.
- A *losing* loop pays less than 0 a step on average, however it is played.
- In a *balanced* loop gains and losses cancel, so its running total never settles.
"""

from dataclasses import dataclass, replace

import numpy as np

from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.mdp import MDP
from math_ai_agents.solvers.mdp.bellman import (
    NO_CHOICE,
    first_choices,
    greedy_policy,
    q_values,
    rounding,
)
from math_ai_agents.solvers.mdp.policy_iteration import policy_iteration
from math_ai_agents.solvers.mdp.reachability import (
    Loops,
    can_reach,
    chosen,
    end_components,
    head_for,
    may_enter,
    owners,
    restrict,
    safe_choices,
)

# With this discount, a loop's values take the sign of its average reward.
ALMOST_ONE = 1 - 1e-11


@dataclass(frozen=True, eq=False)
class Outlook:
    """What is known of an undiscounted MDP before any value is computed.

    Attributes:
        limit: For each state, +inf or -inf if that is its value, NaN if it has none, and 0 if it
            can end or rest for certain and cannot reach a gaining loop.
        usable: The choices that stay among the states whose `limit` is 0.
        policy: Ends or rests where `limit` is 0, and gains without limit where it is +inf.
        free: The free loops.
        balanced: The states of the loops that pay both ways and are neither gaining nor losing.
    """

    limit: Floats
    usable: Bools
    policy: Ints
    free: Loops
    balanced: Bools


def survey(mdp: MDP) -> Outlook:
    """Sort the states by the loops that they can reach, and those that they cannot avoid."""
    everything = np.ones(len(mdp.state), dtype=bool)
    free = end_components(mdp, mdp.reward == 0)
    gaining, balanced = _paying_loops(mdp)
    gains = gaining >= 0
    havens = mdp.terminal | free.states
    safe = safe_choices(mdp, havens | gains)
    to_gains = head_for(mdp, safe, gains) if gains.any() else gaining

    limit = np.where(havens | owners(mdp, safe), 0.0, -np.inf)
    limit[can_reach(mdp, everything, balanced & (limit < 0)) & (limit < 0)] = np.nan
    # To reach a gaining loop only at the risk of a losing one is worth ∞ − ∞.
    limit[can_reach(mdp, everything, gains)] = np.nan
    limit[gains | (to_gains >= 0)] = np.inf
    usable = safe & (limit == 0)[mdp.state]

    policy = mdp.first_choice[:-1]
    for better in head_for(mdp, safe, havens), first_choices(mdp, free.choices), to_gains, gaining:
        policy = np.where(better >= 0, better, policy)
    return Outlook(limit, usable, np.where(mdp.terminal, NO_CHOICE, policy), free, balanced)


def _paying_loops(mdp: MDP) -> tuple[Ints, Bools]:
    """A policy on enough gaining loops for any other to reach one, and the balanced states."""
    gaining = np.full(mdp.n_states, NO_CHOICE)
    # A choice that may end the process is in no loop, which settles most models at once.
    endless = ~may_enter(mdp, mdp.terminal)
    if not (mdp.reward[endless] > 0).any():
        return gaining, np.zeros(mdp.n_states, dtype=bool)
    loops = end_components(mdp, endless)

    def loops_with(choices: Bools) -> Bools:
        return np.isin(loops.label, loops.label[mdp.state[choices]])

    # A loop that sometimes pays and never charges is gaining, however little it pays.
    harmless = end_components(mdp, loops.choices & (mdp.reward >= 0)).choices
    paying = harmless & (mdp.reward > 0)
    gaining = np.maximum(first_choices(mdp, paying), head_for(mdp, harmless, owners(mdp, paying)))

    mixed = loops_with(loops.choices & (mdp.reward > 0)) & ~loops_with(paying)
    if not mixed.any():
        return gaining, mixed
    inside = loops.choices & mixed[mdp.state]
    circling = restrict(mdp, inside)
    start = head_for(circling, inside[inside], owners(circling, circling.reward > 0))
    start = np.where(start >= 0, start, greedy_policy(circling, circling.reward))
    surplus, margin = np.zeros((2, len(inside)))
    for round_ in policy_iteration(replace(circling, discount=ALMOST_ONE), start):
        # For any V, the average reward of a loop is the average of R + PV − V over its choices.
        surplus[inside] = q_values(circling, round_.values) - round_.values[circling.state]
        margin[inside] = rounding(circling, round_.values)
        rising = end_components(mdp, inside & (surplus > margin)).choices
        gaining = np.where(loops_with(rising) & mixed, first_choices(mdp, rising), gaining)
        mixed &= loops_with(inside & (surplus >= -margin)) & ~loops_with(rising)
        if not mixed.any():
            break
    return gaining, mixed


def trapped_states(mdp: MDP, policy: Ints) -> Bools:
    """Mark the states from which `policy` has no chance of ever ending."""
    return ~can_reach(mdp, chosen(mdp, policy), mdp.terminal)
