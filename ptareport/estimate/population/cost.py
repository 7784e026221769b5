"""What one simulated patient costs. It is counted, not timed, so decisions that rest on it never vary."""

import math
from collections.abc import Collection, Sequence

from ptareport.language.costs import cost_of
from ptareport.language.evaluate import Program
from ptareport.language.graph import RANDOM_LEAVES, Node

PER_NUMBER, PER_EVENT = 15, 2
"""Nanoseconds to make a random number, and to count an event."""
CLOSED_FORM = 0.1
"""The time above a level of one compartment at steady state, against that of other profiles."""
DOSES_FOLLOWED = 6
"""A reading of a counted course follows about this many doses, unless it is of the last one only."""
PATIENT = -1


def nanoseconds(program: Program, shape: Sequence[int], varying: dict[str, Collection[int]]) -> float:
    """For one patient in all cells. `varying` has the axes of the grid that each input varies on, and `PATIENT`.

    Each term is paid for only on the axes that it has. A profile is solved once for all doses.
    """
    graph, axes = program.graph, dict[int, set[int]]()
    total = flat = 0.0
    for number in graph.needed(program.roots):
        node = graph.nodes[number]
        own = [PATIENT] if node.op in RANDOM_LEAVES else varying.get(str(node.value), ()) if node.op == "input" else ()
        axes[number] = set(own).union(*(axes[arg] for arg in node.args))
        each = PER_NUMBER if node.op in RANDOM_LEAVES else cost_of(node)
        solved = axes[number]
        profile = graph.nodes[node.args[0]] if node.args and node.op != "pk" else node
        if profile.op == "pk" and node.op != "fraction_above":
            solved = set().union(*(axes[arg] for arg in (*profile.args[1:], *node.args[1:])))
        if profile is not node:
            each *= _effort(node, profile)
        flat += cost_of(node)
        total += each * math.prod(shape[axis] for axis in solved - {PATIENT}) * (PATIENT in axes[number])
    # What the graph's own operations leave of the program's cost is that of solving differential equations.
    everywhere = max(program.cost - flat, 0) + PER_EVENT * len(program.roots)
    return total + everywhere * math.prod(shape)


def _effort(reading: Node, profile: Node) -> float:
    """Against the usual cost of such a reading."""
    given = {*reading.keywords, *profile.keywords}
    if reading.op == "fraction_above" and not given & {"q", "ka", "doses", "start"}:
        return CLOSED_FORM
    early_peak = reading.op == "cmax" and "loading" in profile.keywords
    return DOSES_FOLLOWED if "doses" in profile.keywords and ("start" in reading.keywords or early_peak) else 1
