"""Replaces the sampling of a random variable by its distribution function, wherever the graph proves that valid.

A variable can be integrated when every comparison that depends on it can be solved for it, and the targets combine
those comparisons only by and, or and not. Each comparison is then an *atom*: the patient's uniform number for the
variable lies below a cut. Atoms on one variable make intervals; different variables are independent.
"""

from collections.abc import Sequence
from functools import reduce

from ptareport.language.graph import Graph, Node, TooLarge
from ptareport.language.isolate import Bound, isolate

MAX_ATOMS = 10
MAX_LOGIC = 100
"""Beyond these sizes the case analysis could cost more than sampling."""


def integrate(graph: Graph, events: Sequence[int]) -> tuple[list[int], list[str]]:
    """For each event, a node that gives its probability for one simulated patient; and the integrated variables."""
    size = len(graph.nodes)
    try:
        return _integrate(graph, events)
    except TooLarge:
        graph.cut(size)
        return list(events), []


def _integrate(graph: Graph, events: Sequence[int]) -> tuple[list[int], list[str]]:
    logic = _logic(graph, events)
    if len(logic) > MAX_LOGIC:
        return list(events), []
    comparisons = [number for number in logic if graph.nodes[number].op == ">="]
    atoms: dict[int, int] = {}
    integrated: list[str] = []
    for source in reversed(graph.leaves(events, "uniform", "normal")):
        readers = [number for number in comparisons if source in graph.sources[number]]
        if atoms.keys() & readers or len(atoms) + len(readers) > MAX_ATOMS:
            continue
        bounds = [bound for number in readers if (bound := isolate(graph, number, source))]
        if len(bounds) == len(readers):
            atoms |= {number: _atom(graph, bound, source) for number, bound in zip(readers, bounds, strict=True)}
            integrated.insert(0, source)
    return [_probability(graph, _rewrite(graph, event, atoms)) for event in events], integrated


def _logic(graph: Graph, events: Sequence[int]) -> list[int]:
    return graph.needed(events, lambda node: node.op in ("and", "not"))


def _rewrite(graph: Graph, event: int, changes: dict[int, int]) -> int:
    """Replace nodes in an event's logic only; the same comparison may also feed a calculation."""
    node = graph.nodes[event]
    if event in changes or node.op not in ("and", "not"):
        return changes.get(event, event)
    changes[event] = graph.add(node.op, *(_rewrite(graph, arg, changes) for arg in node.args))
    return changes[event]


def _atom(graph: Graph, event: Bound, source: str) -> int:
    variable = graph.nodes[event.value]
    graph.label = graph.labels[event.value]
    inclusive = graph.add("not", event.upward)
    cut = graph.add(f"below {variable.op[1:]}", event.bound, inclusive, *variable.args[1:], keywords=variable.keywords)
    return graph.differ(event.upward, graph.insert(Node("atom", (cut,), value=source)))


def _atoms(graph: Graph, event: int) -> list[int]:
    return [number for number in _logic(graph, [event]) if graph.nodes[number].op == "atom"]


def _probability(graph: Graph, event: int) -> int:
    node, atoms = graph.nodes[event], _atoms(graph, event)
    if not atoms:
        return event
    if node.op == "atom":
        return node.args[0]
    if node.op == "not":
        return graph.add("not", _probability(graph, node.args[0]))
    left, right = ({graph.nodes[atom].value for atom in _atoms(graph, arg)} for arg in node.args)
    if not left & right:
        return graph.add("and", *(_probability(graph, arg) for arg in node.args))
    source = next(graph.nodes[atom].value for atom in atoms if graph.nodes[atom].value in left & right)
    terms = _cases(graph, event, source, [], [])
    return reduce(lambda a, b: graph.add("+", a, b), terms) if terms else graph.truth(False)


def _cases(graph: Graph, event: int, source: object, under: list[int], over: list[int]) -> list[int]:
    """One term for each way that `source` can fall among its cuts: the interval's length times the rest."""
    if event == graph.truth(False):
        return []
    atom = next((atom for atom in _atoms(graph, event) if graph.nodes[atom].value == source), None)
    if atom is not None:
        cut = graph.nodes[atom].args[0]
        holds, fails = (_rewrite(graph, event, {atom: graph.truth(value)}) for value in (True, False))
        return _cases(graph, holds, source, [*under, cut], over) + _cases(graph, fails, source, under, [*over, cut])
    top = reduce(lambda a, b: graph.add("min", a, b), under) if under else graph.constant(1)
    for cut in over[:1]:
        bottom = reduce(lambda a, b: graph.add("max", a, b), over[1:], cut)
        top = graph.add("-", top, graph.add("min", top, bottom))
    return [graph.add("and", top, _probability(graph, event))]
