"""Exponentials and logarithms on lanes. The C library takes one number at a time, which costs ten times as much."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir

from ptareport.language.machine.lanes import Lanes

FRACTION_BITS, BIAS = 52, 1023
"""The layout of a 64-bit float."""
SMALLEST, LARGEST_EXPONENT = 1e-307, 708.0


def polynomial(x: Lanes, coefficients: Sequence[Any]) -> Lanes:
    """Lowest power first. Estrin's scheme pairs the terms, so the processor can work on several at once."""
    terms = list(coefficients)
    while len(terms) > 1:
        pairs = [terms[index] + x * terms[index + 1] for index in range(0, len(terms) - 1, 2)]
        terms, x = pairs + terms[2 * len(pairs) :], x * x
    return x.code.of(terms[0])


def exp(x: Lanes) -> Lanes:
    """e^x."""
    power_of_two, rest = _split_exponential(x)
    return _saturated(x, 0, power_of_two * rest + power_of_two)


def expm1(x: Lanes) -> Lanes:
    """e^x - 1, accurate near 0."""
    power_of_two, rest = _split_exponential(x)
    return _saturated(x, -1, power_of_two * rest + (power_of_two - 1))


def _split_exponential(x: Lanes) -> tuple[Lanes, Lanes]:
    """2^k and e^r - 1, where x = k log(2) + r and |r| <= log(2) / 2, so that the Taylor series is exact to rounding."""
    builder, integers = x.code.builder, _integers(x)
    k = (x * (1 / math.log(2)) + 0.5).intrinsic("floor")
    r = x - k * math.log(2)
    # Adding 2^52 leaves a whole number in the lowest bits, from where it is shifted into the exponent.
    biased = builder.bitcast((k + (2.0**FRACTION_BITS + BIAS)).ir, integers(0).type)
    power_of_two = Lanes(x.code, builder.bitcast(builder.shl(biased, integers(FRACTION_BITS)), x.code.vector))
    return power_of_two, r * polynomial(r, [1 / math.factorial(power) for power in range(1, 13)])


def _saturated(x: Lanes, lowest: float, value: Lanes) -> Lanes:
    return (x > LARGEST_EXPONENT).choose(math.inf, (x < -LARGEST_EXPONENT).choose(lowest, value))


def log(x: Lanes) -> Lanes:
    """k log(2) + 2 atanh((m - 1) / (m + 1)), where x = 2^k m and m is within a factor sqrt(2) of 1.

    A negative number counts as 0.
    """
    builder, integers = x.code.builder, _integers(x)
    bits = builder.bitcast(x.ir, integers(0).type)
    biased = builder.lshr(builder.bitcast((x * math.sqrt(2)).ir, bits.type), integers(FRACTION_BITS))
    exponent = builder.sub(biased, integers(BIAS))
    m = Lanes(x.code, builder.bitcast(builder.sub(bits, builder.shl(exponent, integers(FRACTION_BITS))), x.code.vector))
    narrow = builder.trunc(exponent, ir.VectorType(ir.IntType(32), x.code.width))
    k, s = Lanes(x.code, builder.sitofp(narrow, x.code.vector)), (m - 1) / (m + 1)
    value = k * math.log(2) + s * polynomial(s * s, [2 / (2 * power + 1) for power in range(10)])
    return (x < SMALLEST).choose(-math.inf, x.finite().choose(value, x))


def log1p(x: Lanes) -> Lanes:
    """log(1 + x), plus what rounding the sum took away; NaN below -1."""
    rounded = 1 + x
    lost = (x - (rounded - 1)) / rounded
    return (x < -1).choose(math.nan, log(rounded) + lost.finite().choose(lost, 0))


def rough_inverse_fourth_root(x: Lanes) -> Lanes:
    """x^(-1/4) within 5%, for x >= 0: the bits of a float are close to a straight line in its logarithm.

    Every step waits for this, and two roots and a division would make a small model an eighth slower.
    """
    builder, integers = x.code.builder, _integers(x)
    quarter = builder.lshr(builder.bitcast(x.ir, integers(0).type), integers(2))
    bits_of_one = (BIAS - 0.045) * 2**FRACTION_BITS  # a little less, to centre the error
    return Lanes(x.code, builder.bitcast(builder.sub(integers(int(1.25 * bits_of_one)), quarter), x.code.vector))


def _integers(x: Lanes) -> Callable[[int], Any]:
    return lambda value: ir.VectorType(ir.IntType(64), x.code.width)([value] * x.code.width)
