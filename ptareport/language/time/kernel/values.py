"""The primitive operations of `terms`, on lanes."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ptareport.language.machine.elementary import exp, expm1, log, log1p
from ptareport.language.machine.lanes import LaneRows, Lanes
from ptareport.language.time.system import System


def _from_c(name: str, x: Lanes) -> Lanes:
    vector = x.ir
    return x.code.each_lane(lambda lane: x.code.call(name, x.code.builder.extract_element(vector, lane)))


PRIMITIVES: dict[str, Callable[..., Lanes]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "reciprocal": lambda x: 1 / x,
    "<": lambda a, b: (a < b).choose(1, 0),
    "==": lambda a, b: a.equals(b).choose(1, 0),
    "holds": lambda x: (x >= 0).choose(1, 0),
    "where": lambda condition, yes, no: condition.equals(0).choose(no, yes),
    "floor": lambda x: x.intrinsic("floor"),
    "round down": lambda x: x.intrinsic("floor"),
    "sqrt": lambda x: (x < 0).choose(0, x).intrinsic("sqrt"),
    "exp": exp,
    "expm1": expm1,
    "log": log,
    "log1p": log1p,
    **{name: partial(_from_c, name) for name in ("tanh", "sin", "cos", "tan", "asin", "acos", "atan", "erfc")},
}


class Values:
    """A system's terms at one time, each worked out when it is first wanted. Use it within one branch of the code."""

    def __init__(self, system: System, known: Mapping[int, Lanes], leaves: Mapping[tuple[str, Any], Lanes]) -> None:
        self._nodes, self._values, self._leaves = system.nodes, dict(known), leaves

    def __getitem__(self, root: int) -> Lanes:
        pending = [root]
        while pending:
            number = pending.pop()
            node = self._nodes[number]
            if number in self._values:
                continue
            if missing := [arg for arg in node.args if arg not in self._values]:
                pending += [number, *missing]
            elif node.args:
                self._values[number] = PRIMITIVES[node.op](*(self._values[arg] for arg in node.args))
            else:
                self._values[number] = self._leaves[node.op, node.value]
        return self._values[root]


def constants(system: System, inputs: LaneRows) -> dict[int, Lanes]:
    """The terms that are constant in time."""
    nodes = [system.nodes[number] for number in sorted(system.constant)]
    leaves = {(node.op, node.value): inputs[node.value] for node in nodes if node.op == "input"}
    leaves |= {(node.op, node.value): inputs.code.of(node.value) for node in nodes if node.op == "constant"}
    values = Values(system, {}, leaves)
    return {number: values[number] for number in sorted(system.constant)}
