"""Solves a comparison for one random variable: `base + dose * exp(eta) >= 5` becomes a bound on `eta`."""

from typing import Any, NamedTuple

import numpy as np

from ptareport.arrays import Array
from ptareport.language.distributions import DISTRIBUTIONS
from ptareport.language.functions import Function, logit
from ptareport.language.graph import Graph


def _unscale(bound: Array, factor: Array, upward: Array) -> Any:
    """The bound on x from that on `factor * x`. With a factor of 0 the event is certain or impossible."""
    if np.all(factor):
        return bound / factor
    no_limit = np.where((bound < 0) | ((bound == 0) & upward), -np.inf, np.inf) + 0 * np.sign(bound)
    return np.where(factor == 0, no_limit, bound / factor)


INVERSES: dict[str, Function] = {
    "unscale": _unscale,
    "is negative": lambda x: x < 0,
    "un-exp": lambda bound: np.log(np.maximum(bound, 0)),
    "un-expit": lambda bound: logit(np.clip(bound, 0, 1)),
    "un-log": np.exp,
}


class Bound(NamedTuple):
    """`value >= bound` where `upward` holds, else `value <= bound`. All three are nodes."""

    value: int
    bound: int
    upward: int


def isolate(graph: Graph, comparison: int, source: str) -> Bound | None:
    """The same event as a bound on the random variable itself, or None if that cannot be proved."""
    left, right = graph.nodes[comparison].args
    if (source in graph.sources[left]) == (source in graph.sources[right]):
        return None
    upward = source in graph.sources[left]
    event: Bound | None = Bound(left if upward else right, right if upward else left, graph.truth(upward))
    direct = True
    while event is not None:
        node = graph.nodes[event.value]
        holding = [index for index, arg in enumerate(node.args) if source in graph.sources[arg]]
        if len(holding) != 1:
            return None
        if node.op.startswith("~"):
            # Rounding in a rearranged bound could move a discrete variable across a tie.
            return event if holding == [0] and (direct or not DISTRIBUTIONS[node.op[1:]].discrete) else None
        event, direct = _undo(graph, event, holding[0], source), False
    return None


def _undo(graph: Graph, event: Bound, side: int, source: str) -> Bound | None:
    node, (_, bound, upward) = graph.nodes[event.value], event
    inner, other, downward = node.args[side], node.args[side - 1], graph.add("not", upward)
    match node.op, side:
        case "+", _:
            return Bound(inner, graph.add("-", bound, other), upward)
        case "-", 0:
            return Bound(inner, graph.add("+", bound, other), upward)
        case "-", 1:
            return Bound(inner, graph.add("-", other, bound), downward)
        case "neg", _:
            return Bound(inner, graph.add("neg", bound), downward)
        case "*", _:
            return _divide(graph, Bound(inner, bound, upward), other)
        case "/", 0:
            return _divide(graph, Bound(inner, bound, upward), graph.add("/", graph.constant(1), other))
        case "/", 1:
            # c / (a x) >= b is b x <= c / a, for a positive x.
            while graph.nodes[inner].op == "*":
                inner, factor = sorted(graph.nodes[inner].args, key=lambda arg: source not in graph.sources[arg])
                if source in graph.sources[factor]:
                    return None
                other = graph.add("/", other, factor)
            return _divide(graph, Bound(inner, other, downward), bound) if _positive(graph, inner) else None
        case ("exp" | "expit", _):
            return Bound(inner, graph.add(f"un-{node.op}", bound), upward)
        case "log", _ if _positive(graph, inner):
            return Bound(inner, graph.add("un-log", bound), upward)
    return None


def _divide(graph: Graph, event: Bound, factor: int) -> Bound:
    """From `factor * value` compared with the bound, to `value` alone."""
    bound = graph.add("unscale", event.bound, factor, event.upward)
    if _positive(graph, factor):
        return Bound(event.value, bound, event.upward)
    return Bound(event.value, bound, graph.differ(event.upward, graph.add("is negative", factor)))


def _positive(graph: Graph, number: int) -> bool:
    node = graph.nodes[number]
    if node.op.startswith("~"):
        return DISTRIBUTIONS[node.op[1:]].positive
    return node.op in ("exp", "expit") or (node.op == "constant" and float(node.value) > 0)
