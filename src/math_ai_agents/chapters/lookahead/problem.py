"""Chapter 11's inputs."""

from dataclasses import dataclass

import numpy as np

from math_ai_agents.inputs import schema
from math_ai_agents.inputs.axis import Axis
from math_ai_agents.inputs.fields import Fields, Scale
from math_ai_agents.inputs.model import read_pomdp_model, start_belief
from math_ai_agents.inputs.model_schema import pomdp_fields
from math_ai_agents.inputs.named import Named
from math_ai_agents.inputs.policy_graph import GRAPH_FIELD, read_graph
from math_ai_agents.inputs.tables import flatten
from math_ai_agents.models.arrays import Bools, Floats, Ints
from math_ai_agents.models.pomdp import POMDP
from math_ai_agents.solvers.policies.belief_policies import VectorPolicy
from math_ai_agents.solvers.policies.controllers import MOST_BELIEFS, Controller
from math_ai_agents.solvers.policies.play import Play, leave_the_state_alone
from math_ai_agents.solvers.policies.simulation import FEWEST_RUNS

_MOST_STEPS = 10_000
_USUALLY_COMPARED = 10
# The field that describes each kind of policy.
_FIELDS = {
    "lookahead": "lookahead",
    "lead": "lead",
    "vectors": "alpha_vectors",
    "graph": "plan_successors",
}

SCHEMA = schema.record(
    {
        **pomdp_fields(),
        "lookahead": schema.integer(
            "How many steps the agent plans ahead, afresh at every step. With 0 or 1 it is greedy.",
            minimum=0,
            maximum=1000,
            default=1,
        ),
        "steps": schema.integer(
            "How many steps of play count towards the return.",
            minimum=1,
            maximum=_MOST_STEPS,
            default=40,
        ),
        "policy": schema.choice(
            "Which policy to evaluate. `optimal` is the best for endless play. Leave it out, and "
            "it follows from which of `lookahead`, `lead`, `alpha_vectors` and "
            "`plan_successors` you give.",
            *("lookahead", "greedy", "lead", "optimal", "vectors", "graph"),
        ),
        "lead": schema.integer(
            "Listen until one of two observations has come this many times more than the other, "
            "then act on it and count afresh.",
            minimum=1,
            maximum=1000,
        ),
        "alpha_vectors": schema.rewards(
            "alpha_vectors[plan][state] is what a plan earns (or costs, with minimize) from that "
            "state. The agent takes the action of the plan that is best for its belief.",
            "plans",
            "states",
        ),
        "plan_actions": schema.items(
            "The first action of each plan in `alpha_vectors` or `plan_successors`."
        ),
        "plan_successors": GRAPH_FIELD,
        "listening": schema.items(
            "The actions that only gather information; any other counts as an opening. By default, "
            "those that leave every state as it is."
        ),
        "listen_cap": schema.integer(
            "Where the capped count of listens before the first opening stops. By default, at "
            "`steps`.",
            minimum=1,
            maximum=_MOST_STEPS,
        ),
        "compare": schema.integer(
            "Also evaluate each lookahead (or lead) from 1 to this one; 0 for none. By default, "
            f"up to the policy's own, and at most {_USUALLY_COMPARED}.",
            minimum=0,
            maximum=30,
        ),
        "runs": schema.integer(
            f"How many runs to simulate: at least {FEWEST_RUNS}, or 0 for none.",
            minimum=0,
            maximum=1_000_000,
            default=2000,
        ),
        "seed": schema.integer(
            "The same seed gives the same simulated runs.", minimum=0, maximum=2**53, default=0
        ),
        "max_beliefs": schema.integer(
            "If the policy can reach more beliefs than this, it is only simulated.",
            minimum=1,
            maximum=MOST_BELIEFS,
            default=20_000,
        ),
        "time_limit": schema.time_limit(
            "Seconds allowed. Planning may use half of them, and the simulation stops early.",
            default=20,
        ),
    },
    required=("model",),
)


@dataclass(frozen=True, eq=False)
class Problem:
    """The checked inputs. `play` and `vectors` hold rewards to maximise.

    Attributes:
        kind: "lookahead", "lead", "optimal", "vectors" or "graph". Greedy is lookahead 1.
        reach: The lookahead or the lead.
    """

    named: Named[POMDP]
    play: Play
    kind: str
    reach: int
    vectors: VectorPolicy | None
    graph: Controller | None
    steps: int
    cap: int
    compare: int
    runs: int
    seed: int
    max_beliefs: int
    time_limit: float

    @property
    def pomdp(self) -> POMDP:
        return self.play.pomdp

    @property
    def actions(self) -> Axis:
        return self.named.actions

    @property
    def scale(self) -> Scale:
        return self.named.scale

    @property
    def listens(self) -> bool:
        """Whether the model has both listens and openings, so that counting them means anything."""
        return 0 < int(np.count_nonzero(self.play.listening)) < self.actions.size

    @property
    def listen(self) -> int:
        return int(self.play.listening.argmax())


def read(fields: Fields) -> Problem:
    kind = _kind(fields)
    reach = max(1, fields.integer(kind)) if kind in ("lookahead", "lead") else 1
    steps, runs = fields.integer("steps"), fields.integer("runs")
    if 0 < runs < FEWEST_RUNS:
        remedy = f"So few give no sound interval. Ask for at least {FEWEST_RUNS}, or for 0."
        fields.refuse("runs", f"found {runs}", remedy)
    named = read_pomdp_model(fields)
    listening = _listening(fields, named)
    vectors = _vectors(fields, named) if kind == "vectors" else None
    graph = read_graph(fields, named) if kind == "graph" else None
    if kind == "lead" and not fields.faults:
        _check_lead(fields, named, listening)
    fields.check()
    play = Play(named.model, start_belief(named, fields), listening, _move_rewards(fields, named))
    return Problem(
        named,
        play,
        kind="lookahead" if kind == "greedy" else kind,
        reach=reach,
        vectors=vectors,
        graph=graph,
        steps=steps,
        cap=fields.integer("listen_cap") or steps,
        compare=fields.integer("compare") if "compare" in fields else min(reach, _USUALLY_COMPARED),
        runs=runs,
        seed=fields.integer("seed"),
        max_beliefs=fields.integer("max_beliefs"),
        time_limit=fields.number("time_limit"),
    )


def _kind(fields: Fields) -> str:
    given = [kind for kind, key in _FIELDS.items() if key in fields]
    if "policy" in fields:
        kind = fields.choice("policy")
        unused = [_FIELDS[other] for other in given if other != kind]
        fields.notes += [f"The policy is {kind}, so {key} plays no part." for key in unused]
    else:
        kind = given[0] if given else "vectors" if "plan_actions" in fields else "lookahead"
        if len(given) > 1:
            remedy = f'Keep one of them, or choose with "policy": "{given[1]}".'
            fields.refuse(_FIELDS[given[1]], f"names another policy than {_FIELDS[kind]}", remedy)
    plans = {form: [_FIELDS[form], "plan_actions"] for form in ("vectors", "graph")}
    for key in {"lead": ["lead"], **plans}.get(kind, ()):
        if key not in fields:
            fields.refuse(key, "is missing", f"Add it. {SCHEMA['properties'][key]['description']}")
    return kind


def _listening(fields: Fields, named: Named[POMDP]) -> Bools:
    if "listening" not in fields:
        return leave_the_state_alone(named.model)
    return np.isin(np.arange(named.actions.size), fields.items("listening", named.actions))


def _vectors(fields: Fields, named: Named[POMDP]) -> VectorPolicy:
    vectors = fields.rewards("alpha_vectors", Axis("plans"), named.states)
    actions = fields.items("plan_actions", named.actions)
    if not fields.faults and len(actions) != len(vectors):
        remedy = f"Give one action for each of the {len(vectors)} plans in alpha_vectors."
        fields.refuse("plan_actions", f"has a length of {len(actions)}", remedy)
    return VectorPolicy(named.scale.sign * vectors, np.array(actions), named.actions.size)


def _check_lead(fields: Fields, named: Named[POMDP], listening: Bools) -> None:
    if named.observations.size != 2:
        found = f"needs two observations to count, and the model has {named.observations.size}"
        fields.refuse("lead", found, "Use a lookahead instead.")
    if listening.sum() != 1 or listening.all():
        found = (
            f"needs one listening action and at least one other, and {listening.sum()} of the "
            f"{len(listening)} count as listening"
        )
        fields.refuse("lead", found, 'Name the one to listen with in "listening".')


def _move_rewards(fields: Fields, named: Named[POMDP]) -> tuple[Ints, Floats] | None:
    """A POMDP keeps only mean rewards. The spread needs those by next state as they were given."""
    if (table := fields.values["model"].get("reward")) is None:
        return None
    axes = (named.actions, named.states, named.states)
    positions, rewards = flatten(table, (), axes, shorthand=True, gaps=True).entries
    order = positions.argsort()
    return (positions[order], named.scale.sign * rewards[order]) if len(order) else None
