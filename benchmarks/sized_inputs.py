"""A random input of any size for each chapter, written with names as a user would write it."""

import numpy as np


def sized_input(chapter, states, seed=0, name="{kind} {n}", scale=1.0):
    """`name` is the pattern of every name, and `scale` multiplies every reward."""
    rng = np.random.default_rng(seed)
    names = {
        field: [name.format(kind=field[:-1], n=n) for n in range(size)]
        for field, size in (("states", states), ("actions", 3), ("observations", 3))
    }
    state_names, action_names, signal_names = names.values()

    def row(over, most=3):
        picked = rng.choice(len(over), min(most, len(over)), replace=False)
        chances = rng.dirichlet(np.ones(len(picked))).tolist()
        return {over[n]: chance for n, chance in zip(picked, chances, strict=True)}

    def table(over):
        return {state: row(over) for state in state_names}

    def payoffs():
        return {a: (scale * rng.integers(-9, 10, states)).tolist() for a in action_names}

    def pick(items):
        return items[rng.integers(len(items))]

    def only(*fields):
        return {field: names[field] for field in fields}

    belief = {"belief": row(state_names, states)}
    if chapter == 1:
        readings = {
            "observation": table(signal_names),
            "observed": [pick(signal_names) for _ in range(states)],
        }
        return only("states", "observations") | belief | readings
    if chapter == 2:
        return only("states", "actions") | belief | {"action_rewards": payoffs()}
    if chapter == 3:
        return only("states") | belief | {"transition": table(state_names), "steps": 10}
    if chapter == 7:
        endings = state_names[-max(1, states // 4) :]
        moves = {
            state: {a: row(state_names, 1 + (rng.random() < 0.2)) for a in action_names}
            for state in state_names[: -len(endings)]
        }
        payoff = {state: scale * (-1) ** n for n, state in enumerate(endings)}
        game = {"moves": {"both": moves}, "payoff": payoff, "start": state_names[0]}
        return {"game": only("states") | game}
    if chapter == 8:
        tables = {"transition": table(state_names), "observation": table(signal_names)}
        return (
            names | belief | tables | {"action_rewards": payoffs(), "observation_cost": scale / 8}
        )
    model = {"transition": {a: table(state_names) for a in action_names}}
    model |= {"reward": payoffs(), "discount": 0.9}
    if chapter <= 6:
        horizon = {"horizon": 10} if chapter == 4 else {}
        return {"model": only("states", "actions") | model} | horizon
    model |= names | {"observation": {a: table(signal_names) for a in action_names}}
    history = [
        {"action": pick(action_names), "observation": pick(signal_names)} for _ in range(states)
    ]
    settings = {
        9: {"history": history},
        10: {"horizon": 2},
        11: {"lookahead": 2, "steps": 5},
        12: {"rounds": 3},
    }
    return {"model": model} | belief | settings[chapter]
