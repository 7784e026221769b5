"""Arithmetic, branches and loops on a vector of patients, written out as LLVM instructions."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir

DOUBLE = ir.DoubleType()
POINTER = DOUBLE.as_pointer()


class Code:
    """One function, `kernel`, which takes some arrays and then some numbers."""

    def __init__(self, width: int, arrays: int, numbers: int) -> None:
        self.width, self.module = width, ir.Module()
        self.vector = ir.VectorType(DOUBLE, width)
        signature = ir.FunctionType(ir.VoidType(), [POINTER] * arrays + [DOUBLE] * numbers)
        function = ir.Function(self.module, signature, "kernel")
        self._stack = ir.IRBuilder(function.append_basic_block())
        self.builder = ir.IRBuilder(function.append_basic_block())
        self._stack.position_before(self._stack.branch(self.builder.block))
        self._constants: dict[float, Lanes] = {}
        self.arrays = function.args[:arrays]
        self.numbers = [self.each_lane(lambda _, number=number: number) for number in function.args[arrays:]]

    def of(self, value: "Lanes | float") -> "Lanes":
        """A number in every lane."""
        if isinstance(value, Lanes):
            return value
        value = float(value)
        if value not in self._constants:
            self._constants[value] = Lanes(self, self.vector([value] * self.width))
        return self._constants[value]

    def each_lane(self, make: Callable[..., Any]) -> "Lanes":
        """A vector of the scalars that `make` gives for each lane's index."""
        vector = self.vector(ir.Undefined)
        for lane in map(ir.IntType(32), range(self.width)):
            vector = self.builder.insert_element(vector, make(lane), lane)
        return Lanes(self, vector)

    def call(self, name: str, argument: Any) -> Any:
        """Call a function of LLVM or the C library that returns the type that it takes."""
        if name not in self.module.globals:
            ir.Function(self.module, ir.FunctionType(argument.type, [argument.type]), name)
        return self.builder.call(self.module.globals[name], [argument])

    def reserve(self) -> Any:
        """Room for one vector."""
        return self._stack.alloca(self.vector)

    @contextmanager
    def if_any(self, mask: "Mask") -> Iterator[None]:
        """Skip the body unless some lane needs it. The body must still mask what it changes."""
        with self.builder.if_then(mask.any()):
            yield

    @contextmanager
    def while_any(self, condition: Callable[[], "Mask"]) -> Iterator["Mask"]:
        """Repeat the body, which is told the lanes that need it."""
        test, body, after = (self.builder.append_basic_block() for _ in range(3))
        self.builder.branch(test)
        self.builder.position_at_end(test)
        mask = condition()
        self.builder.cbranch(mask.any(), body, after)
        self.builder.position_at_end(body)
        yield mask
        self.builder.branch(test)
        self.builder.position_at_end(after)

    @contextmanager
    def count(self, stop: "Lanes | float") -> Iterator["Lanes"]:
        """Repeat the body for 0, 1, ... below `stop`, which is the same in all lanes."""
        index = MutableLanes(self.of(0))
        with self.while_any(lambda: index < stop):
            yield index.now()
            index.set(index + 1)


class Mask:
    """A condition in each lane."""

    def __init__(self, code: Code, value: Any) -> None:
        self.code, self.ir = code, value

    def __and__(self, other: "Mask") -> "Mask":
        return Mask(self.code, self.code.builder.and_(self.ir, other.ir))

    def __or__(self, other: "Mask") -> "Mask":
        return Mask(self.code, self.code.builder.or_(self.ir, other.ir))

    def __invert__(self) -> "Mask":
        return Mask(self.code, self.code.builder.xor(self.ir, self.ir.type([1] * self.code.width)))

    def any(self) -> Any:
        """The scalar that says whether it holds in some lane."""
        bits = self.code.builder.bitcast(self.ir, ir.IntType(self.code.width))
        return self.code.builder.icmp_unsigned("!=", bits, bits.type(0))

    def everywhere(self) -> "Mask":
        """Holds in all lanes if this does, and otherwise in none."""
        none, every = (self.ir.type([bit] * self.code.width) for bit in (0, 1))
        return Mask(self.code, self.code.builder.select((~self).any(), none, every))

    def choose(self, yes: "Lanes | float", no: "Lanes | float") -> "Lanes":
        """`yes` where it holds, else `no`."""
        return Lanes(self.code, self.code.builder.select(self.ir, self.code.of(yes).ir, self.code.of(no).ir))


def _arithmetic(instruction: str, reflected: bool = False) -> Callable[["Lanes", "Lanes | float"], "Lanes"]:
    def apply(self: "Lanes", other: "Lanes | float") -> "Lanes":
        operands = [self.ir, self.code.of(other).ir][:: -1 if reflected else 1]
        return Lanes(self.code, getattr(self.code.builder, instruction)(*operands, flags=["contract"]))

    return apply


def _comparison(symbol: str) -> Callable[["Lanes", "Lanes | float"], Mask]:
    return lambda self, other: Mask(self.code, self.code.builder.fcmp_ordered(symbol, self.ir, self.code.of(other).ir))


class Lanes:
    """A number in each lane. Every comparison with NaN is false."""

    def __init__(self, code: Code, value: Any) -> None:
        self.code, self._value = code, value

    @property
    def ir(self) -> Any:
        """The LLVM value."""
        return self._value

    __add__ = __radd__ = _arithmetic("fadd")
    __mul__ = __rmul__ = _arithmetic("fmul")
    __sub__, __rsub__ = _arithmetic("fsub"), _arithmetic("fsub", reflected=True)
    __truediv__, __rtruediv__ = _arithmetic("fdiv"), _arithmetic("fdiv", reflected=True)
    __lt__, __le__, __gt__, __ge__ = _comparison("<"), _comparison("<="), _comparison(">"), _comparison(">=")
    equals = _comparison("==")

    def __neg__(self) -> "Lanes":
        return 0 - self

    def __abs__(self) -> "Lanes":
        return self.intrinsic("fabs")

    def intrinsic(self, name: str) -> "Lanes":
        """A function that the processor has for whole vectors: fabs, floor or sqrt."""
        return Lanes(self.code, self.code.call(f"llvm.{name}.v{self.code.width}f64", self.ir))

    def at_least(self, other: "Lanes | float") -> "Lanes":
        """The larger of the two; `other` if either is NaN."""
        return (self > other).choose(self, other)

    def at_most(self, other: "Lanes | float") -> "Lanes":
        """The smaller of the two; `other` if either is NaN."""
        return (self < other).choose(self, other)

    def finite(self) -> Mask:
        """Neither infinite nor NaN."""
        return abs(self) < float("inf")


class MutableLanes(Lanes):
    """Lanes that can change. Each use reads the value at that point of the code."""

    def __init__(self, initial: Lanes) -> None:
        super().__init__(initial.code, initial.code.reserve())
        self.set(initial)

    @property
    def ir(self) -> Any:
        """The LLVM value, read now."""
        return self.code.builder.load(self._value)

    def now(self) -> Lanes:
        """The present value, which later changes leave alone."""
        return Lanes(self.code, self.ir)

    def set(self, value: Lanes | float, where: Mask | None = None) -> None:
        """Change all lanes, or some."""
        self.code.builder.store((where.choose(value, self) if where else self.code.of(value)).ir, self._value)


class LaneRows:
    """An array with a row for each quantity, of which the lanes are the columns from `column` on."""

    def __init__(self, array: Any, stride: Lanes, column: Lanes | float = 0) -> None:
        self._array, self._stride, self._column, self.code = array, stride, column, stride.code

    def __getitem__(self, row: Lanes | float) -> Lanes:
        return Lanes(self.code, self.code.builder.load(self._address(row), align=8))

    def set(self, row: Lanes | float, value: Lanes | float, where: Mask | None = None) -> None:
        """Write all lanes of a row, or some. The row is the same in all lanes."""
        value = where.choose(value, self[row]) if where else self.code.of(value)
        self.code.builder.store(value.ir, self._address(row), align=8)

    def _address(self, row: Lanes | float) -> Any:
        builder = self.code.builder
        offset = builder.extract_element((self._stride * row + self._column).ir, ir.IntType(32)(0))
        element = builder.gep(self._array, [builder.fptosi(offset, ir.IntType(64))])
        return builder.bitcast(element, self.code.vector.as_pointer())
