"""The concentration between two dosing events."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np

from ptareport.arrays import Floats
from ptareport.language.fusion import fused
from ptareport.language.pk.exponentials import response, response_area


def total(terms: Iterable[Floats]) -> Floats:
    """The sum, without the pass over the data that starting from 0 would cost."""
    return reduce(np.add, terms)


@dataclass(frozen=True)
class Segment:
    """A sum of phases, one per compartment, each with y' = inflow exp(-ka t) - rate y and y(0) = start.

    Without `ka` the inflows are constant (an infusion); without `inflows` the drug only washes out.
    """

    rates: tuple[Floats, ...]
    starts: tuple[Floats, ...]
    inflows: tuple[Floats, ...] = ()
    ka: Floats | None = None

    @fused
    def after(self, t: Floats) -> "Segment":
        """The same curve with its clock started at t."""
        starts = [start * np.exp(-rate * t) for rate, start in zip(self.rates, self.starts, strict=True)]
        for phase, inflow in enumerate(self.inflows):
            starts[phase] = starts[phase] + inflow * response(self.rates[phase], self.ka, t)
        if self.ka is None:
            return replace(self, starts=tuple(starts))
        unabsorbed = np.exp(-self.ka * t)
        return replace(self, starts=tuple(starts), inflows=tuple(inflow * unabsorbed for inflow in self.inflows))

    @property
    def fastest(self) -> Floats:
        """The highest rate, that of absorption included."""
        return self.rates[0] if self.ka is None else np.maximum(self.rates[0], self.ka)

    @property
    def initial(self) -> Floats:
        """The value at time 0."""
        return total(self.starts)

    @fused
    def at(self, t: Floats) -> Floats:
        return self.after(t).initial

    def derivative(self) -> "Segment":
        """The slope, which obeys equations of the same form."""
        slopes = [-rate * start for rate, start in zip(self.rates, self.starts, strict=True)]
        for phase, inflow in enumerate(self.inflows):
            slopes[phase] = slopes[phase] + inflow
        inflows = () if self.ka is None else tuple(-self.ka * inflow for inflow in self.inflows)
        return Segment(self.rates, tuple(slopes), inflows, self.ka)

    @fused
    def area(self, t: Floats) -> Floats:
        """The integral from 0 to t."""
        terms = [start * response(rate, None, t) for rate, start in zip(self.rates, self.starts, strict=True)]
        terms += [inflow * response_area(self.rates[phase], self.ka, t) for phase, inflow in enumerate(self.inflows)]
        return total(terms)
