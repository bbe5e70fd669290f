"""Slow, obvious methods behind the word problems' answers. None uses the package."""

from itertools import product

import numpy as np


def normalized(weights):
    return np.array(weights, float) / np.sum(weights)


def best_total(choices, states, steps=1000, discount=1.0, final=None, best=max):
    """Each state's best total over `steps` steps; the default is as good as forever here.

    `choices(state)` lists the options, each a list of (chance, reward, next state).
    A next state that is not in `states` ends the process.
    """
    options = {state: choices(state) for state in states}
    values = final or {}
    for _ in range(steps):
        values = {
            state: best(
                sum(
                    chance * (reward + discount * values.get(to, 0))
                    for chance, reward, to in option
                )
                for option in options[state]
            )
            for state in states
        }
    return values


def informed_value(belief, likelihoods, rewards):
    """The best expected reward of any rule from signals to actions, trying every rule."""
    joint = np.array(belief)[:, None] * np.array(likelihoods)
    rules = product(rewards, repeat=joint.shape[1])
    return max(np.sum(joint * np.transpose(rule)) for rule in rules)


def blind_value(belief, rewards):
    return max(np.dot(rewards, belief))


def path_chance(start, steps, time, state):
    """The chance of `state` after `time` steps, given all the evidence, by listing every path.

    A step is (transition matrix, chance in each next state of what was then seen).
    """
    weights = np.zeros(len(start))
    for path in product(range(len(start)), repeat=len(steps) + 1):
        weight = start[path[0]]
        for (transition, seen), here, there in zip(steps, path, path[1:], strict=False):
            weight *= transition[here][there] * seen[there]
        weights[path[time]] += weight
    return normalized(weights)[state]


def hidden_total(weights, actions, steps, lookahead=None):
    """The expected total over the whole tree of histories, from unnormalized state weights.

    An action is (reward by state, transition matrix, chances by next state for each signal).
    With `lookahead`, each move is the first of the best plan of that length.
    """

    def total(action, steps, lookahead):
        reward, transition, signals = action
        moved = np.dot(weights, transition)
        later = (hidden_total(moved * seen, actions, steps - 1, lookahead) for seen in signals)
        return np.dot(weights, reward) + sum(later)

    if steps == 0:
        return 0
    if lookahead is None:
        return max(total(action, steps, None) for action in actions)
    return total(max(actions, key=lambda action: total(action, lookahead, None)), steps, lookahead)


def tally_value(prior, tests, accuracy, test_rewards, endings, discount, reach):
    """The best value when the hidden state never moves and each test errs equally both ways.

    Each test's count of yes minus no then fixes the belief, so value iteration runs on those
    counts, held within `reach`. `tests[test][state]` is 1 where the true answer is yes, else 0.
    """
    tests = np.array(tests)
    counts = np.arange(-reach, reach + 1)
    tallies = np.stack(np.meshgrid(*[counts] * len(tests), indexing="ij"), axis=-1)
    belief = prior * (accuracy / (1 - accuracy)) ** (tallies @ tests)
    belief /= belief.sum(axis=-1, keepdims=True)
    yes = [belief @ np.where(test, accuracy, 1 - accuracy) for test in tests]
    earned = [belief @ reward for reward in test_rewards]
    stop = (belief @ np.transpose(endings)).max(axis=-1)
    up, down = np.minimum(counts + 1, reach) + reach, np.maximum(counts - 1, -reach) + reach
    values, change = stop, np.inf
    while change > 1e-4:
        improved = stop
        for axis, chance in enumerate(yes):
            later = chance * values.take(up, axis) + (1 - chance) * values.take(down, axis)
            improved = np.maximum(improved, earned[axis] + discount * later)
        values, change = improved, np.abs(improved - values).max()
    return values[(reach,) * len(tests)]
