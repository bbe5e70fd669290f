"""The plans that can follow the user's belief, as a graph panel."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from math_ai_agents.chapters.conditional_plans.solution import Solved
from math_ai_agents.report import panels
from math_ai_agents.report.panels import SHADES, Panel
from math_ai_agents.solvers.exact.alpha_vectors import NO_PLAN, ValueFunction

# A node is a layer, which counts the steps taken, and a plan. A policy graph has only layer 0.
Node = tuple[int, int]

_MOST_NODES = 12
_MOST_COLUMNS, _MOST_IN_COLUMN = 5, 4


def plan_graph(solved: Solved, shaded_first: Sequence[int]) -> Panel:
    named, depths = solved.problem.named, _nearest_nodes(solved, _MOST_NODES, _MOST_NODES)
    # A small policy graph is drawn whole. Anything else is cut, and laid out step by step.
    whole = (
        not solved.horizon
        and len(depths) <= _MOST_NODES
        and all(node in depths for source in depths for node in _arrows(solved, source))
    )
    if not whole:
        depths = _nearest_nodes(solved, _MOST_COLUMNS - (not solved.horizon), _MOST_IN_COLUMN)
    nodes, columns = list(depths), list(depths.values())
    actions = [int(_plans(solved, layer).actions[plan]) for layer, plan in nodes]
    shades = dict(zip(dict.fromkeys([*shaded_first, *actions]), SHADES, strict=False))
    vertices, edges = [], []
    for source, ((layer, plan), column) in enumerate(depths.items()):
        arrows = _arrows(solved, (layer, plan))
        for node in filter(nodes.__contains__, arrows):
            label = ", ".join(named.observations.labels(arrows[node][:9]))
            label = label if len(arrows) > 1 else "any"
            edges.append(panels.edge(source, nodes.index(node), label))
        row = 2 * columns[:source].count(column) - columns.count(column)
        length = f"{solved.horizon - layer}-step " if solved.horizon else ""
        vertices.append(
            panels.vertex(
                f"{named.actions.label(actions[source])}\n{length}plan {plan}",
                "oval" if all(node in nodes for node in arrows) else "hexagon",
                shades.get(actions[source], "white"),
                start=source == 0,
                at=None if whole else (column, row // 2),
            )
        )
    title = "The plan, step by step," if solved.horizon else "The policy graph"
    key = {"start": "start here", "hexagon": "has arrows that are not shown"}
    return panels.graph(f"{title} from your belief", vertices, edges, key)


def _nearest_nodes(solved: Solved, most_depths: int, most_at_a_depth: int) -> dict[Node, int]:
    """Nodes with their distance from the start, nearest first."""
    nodes = [(0, solved.start_plan)]
    depths, crowd = {nodes[0]: 0}, Counter([0])
    for source in nodes:
        depth = depths[source] + 1
        for node in _arrows(solved, source) if depth < most_depths else ():
            if node not in depths and crowd[depth] < most_at_a_depth:
                nodes.append(node)
                depths[node] = depth
                crowd[depth] += 1
    return depths


def _arrows(solved: Solved, node: Node) -> dict[Node, list[int]]:
    """The nodes that can come next, each with the observations that lead there."""
    layer, plan = node
    arrows = defaultdict(list)
    if layer + 1 != solved.horizon:
        for seen, following in enumerate(_plans(solved, layer).successors[plan].tolist()):
            if following != NO_PLAN:
                arrows[layer + 1 if solved.horizon else 0, following].append(seen)
    return arrows


def _plans(solved: Solved, layer: int) -> ValueFunction:
    return solved.run.history[-1 - layer]
