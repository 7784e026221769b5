"""A model as a graph of array operations, in which equal terms are one node."""

import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from ptareport.errors import InputError, Problem

MAX_NODES = 20_000
MAX_VISITS = 500_000
"""The most nodes that all substitutions together may look at."""
TOO_LARGE = f"With each at() written out, the expressions pass the limit of {MAX_NODES:,} operations."
CONDITIONS = (">=", "and", "not", "truth", "atom")
RANDOM_LEAVES = ("uniform", "normal")


class TooLarge(InputError):
    """The graph passes its limits."""


class Node(NamedTuple):
    op: str
    """A leaf (constant, truth, input, uniform, normal), an operator, a function or `~distribution`."""
    args: tuple[int, ...] = ()
    keywords: tuple[str, ...] = ()
    """The names of the last arguments."""
    value: str | float = ""


def text_code(text: str) -> float:
    """Text is only ever tested for equality, so a checksum can stand for it."""
    return float(zlib.crc32(text.encode()))


class Graph:
    """Nodes are numbered so that each comes after those it reads."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.sources: list[frozenset[str]] = []
        """For each node, the random variables whose numbers it depends on."""
        self.labels: dict[int, str] = {}
        """For error messages: the variable or target that each node was first built for."""
        self.label = ""
        self._numbers: dict[Node, int] = {}
        self._visits = 0

    def insert(self, node: Node) -> int:
        if node not in self._numbers:
            if len(self.nodes) >= MAX_NODES:
                raise TooLarge(Problem(TOO_LARGE, "Simplify them."))
            own = [str(node.value)] if node.op in RANDOM_LEAVES else []
            self._numbers[node] = len(self.nodes)
            self.labels[len(self.nodes)] = self.label
            self.nodes.append(node)
            self.sources.append(frozenset(own).union(*(self.sources[arg] for arg in node.args)))
        return self._numbers[node]

    def cut(self, size: int) -> None:
        """Forget all but the first `size` nodes."""
        for node in self.nodes[size:]:
            del self.labels[self._numbers.pop(node)]
        del self.nodes[size:], self.sources[size:]

    def add(self, op: str, *args: int, keywords: tuple[str, ...] = ()) -> int:
        nodes = [self.nodes[arg] for arg in args]
        if op == "not" and nodes[0].op in ("not", "truth"):
            return nodes[0].args[0] if nodes[0].op == "not" else self.truth(not nodes[0].value)
        if op == "and":
            for node, arg, other in zip(nodes, args, args[::-1], strict=True):
                if node.op == "truth":
                    return other if node.value else arg
        return self.insert(Node(op, args, keywords))

    def leaf(self, op: str, value: str | float) -> int:
        return self.insert(Node(op, value=value))

    def constant(self, value: float) -> int:
        return self.leaf("constant", float(value))

    def truth(self, value: bool) -> int:
        return self.leaf("truth", value)

    def every(self, conditions: Iterable[int]) -> int:
        result = self.truth(True)
        for condition in conditions:
            result = self.add("and", result, condition)
        return result

    def either(self, a: int, b: int) -> int:
        return self.add("not", self.add("and", self.add("not", a), self.add("not", b)))

    def differ(self, a: int, b: int) -> int:
        return self.either(self.add("and", a, self.add("not", b)), self.add("and", self.add("not", a), b))

    def needed(self, roots: Iterable[int], descend: Callable[[Node], bool] = lambda _: True) -> list[int]:
        """The roots and all they read, in order."""
        seen, pending = set(), list(roots)
        while pending:
            if (number := pending.pop()) not in seen:
                seen.add(number)
                pending += self.nodes[number].args if descend(self.nodes[number]) else ()
        return sorted(seen)

    def leaves(self, roots: Iterable[int], *ops: str) -> list[str]:
        found = (self.nodes[number] for number in self.needed(roots))
        return list(dict.fromkeys(str(node.value) for node in found if node.op in ops))

    def substitute(self, root: int, changes: Mapping[int, int]) -> int:
        """`root`, rebuilt with some nodes replaced."""
        new, order = dict(changes), self.needed([root])
        self._visits += len(order)
        if self._visits > MAX_VISITS:
            raise TooLarge(Problem(TOO_LARGE, "Use at() less."))
        for number in order:
            node = self.nodes[number]
            if number not in changes and any(arg in new for arg in node.args):
                new[number] = self.insert(node._replace(args=tuple(new.get(arg, arg) for arg in node.args)))
        return new.get(root, root)
