"""Evaluates expressions in a world, within a budget."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpq, fmpq_mat

from pcagrade.proofs import arithmetic
from pcagrade.proofs.arithmetic import Exact, Undefined
from pcagrade.proofs.expression import (
    Constant,
    Expression,
    Identity,
    Name,
    Negative,
    Norm,
    Power,
    Product,
    Quotient,
    Sum,
    Trace,
    Transpose,
)
from pcagrade.proofs.limits import MAX_BITS, MAX_WORK
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.sampling import Space


@dataclass(frozen=True, eq=False)
class World:
    """A value for every symbol."""

    space: Space
    values: Mapping[str, Exact]

    def with_values(self, changes: Mapping[str, Exact]) -> "World":
        return World(self.space, {**self.values, **changes})


class TooMuchWork(Meaningless):
    def __init__(self) -> None:
        super().__init__("The numbers in this proof grow too large to check. Use shorter expressions.")


class Evaluator:
    """Remembers what it has worked out. It counts work instead of time, so every machine stops alike."""

    def __init__(self, budget: float = MAX_WORK) -> None:
        self._known: dict[tuple[World, Expression], Exact] = {}
        self._bits: dict[int, tuple[Exact, int]] = {}
        self._budget = budget

    @property
    def exhausted(self) -> bool:
        return self._budget < 0

    def agree(self, world: World, first: Expression, second: Expression) -> bool:
        """Whether both have a value in `world`, and the same one."""
        try:
            return arithmetic.equal(self.value(world, first), self.value(world, second))
        except Undefined:
            return False

    def value(self, world: World, expression: Expression) -> Exact:
        if isinstance(expression, Name):
            return world.values[expression.name]
        self.spend(5)
        known = self._known.get((world, expression))
        if known is None:
            known = self._known[world, expression] = self._compute(world, expression)
        return known

    def _compute(self, world: World, expression: Expression) -> Exact:
        match expression:
            case Constant(number):
                return fmpq(number.numerator, number.denominator)
            case Identity(size):
                return arithmetic.as_value(arithmetic.identity(world.space.length(size))) if size else fmpq(1)
            case Negative(operand):
                return -self.value(world, operand)
            case Transpose(operand):
                return arithmetic.transpose(self.value(world, operand))
            case Sum(parts) | Product(parts):
                combine = self._add if isinstance(expression, Sum) else self._multiply
                total = self.value(world, parts[0])
                for part in parts[1:]:
                    total = combine(total, self.value(world, part))
                return total
            case Quotient(numerator, divisor):
                inverse = self.value(world, Power(divisor, Fraction(-1)))
                return self._multiply(self.value(world, numerator), inverse)
            case Power(Norm(operand), exponent):
                matrix = self.value(world, operand)
                squared = _trace(world, self._multiply(arithmetic.transpose(matrix), matrix))
                return self._power(squared, exponent / 2)
            case Power(operand, exponent):
                return self._power(self.value(world, operand), exponent)
            case Trace(operand):
                return _trace(world, self.value(world, operand))
        raise ValueError(f"Not a checked expression: {expression}")

    def _add(self, first: Exact, second: Exact) -> Exact:
        self._charge(self._length(first) + self._length(second), first, second)
        return arithmetic.add(first, second)

    def _multiply(self, first: Exact, second: Exact) -> Exact:
        self._charge(self._length(first) + self._length(second), first, second)
        return arithmetic.multiply(first, second)

    def _power(self, base: Exact, exponent: Fraction) -> Exact:
        repeats = max(1, abs(exponent.numerator))
        length = self._length(base) * repeats
        inverts = exponent < 0 or exponent.denominator > 1
        if inverts and isinstance(base, fmpq_mat) and not arithmetic.is_diagonal(base):
            # A determinant's length is about the sum of its rows' lengths.
            length *= base.nrows()
            repeats += base.nrows() if exponent.denominator > 1 else 0
        for _ in range(repeats):
            self._charge(length, base)
        return arithmetic.power(base, exponent)

    def _length(self, value: Exact) -> int:
        # The value is kept beside its length, so that its id is not reused.
        if id(value) not in self._bits:
            self._bits[id(value)] = value, arithmetic.bits(value)
        return self._bits[id(value)][1]

    def _charge(self, length: int, *operands: Exact) -> None:
        """Pay in advance for a result with integers of `length` bits."""
        if length > MAX_BITS:
            raise TooMuchWork
        side = max((max(m.nrows(), m.ncols()) for m in operands if isinstance(m, fmpq_mat)), default=1)
        self.spend(10 + side**2 * (0.5 + (length / 1000) ** 1.5))

    def spend(self, work: float) -> None:
        self._budget -= work
        if self.exhausted:
            raise TooMuchWork


def _trace(world: World, value: Exact) -> fmpq:
    return value if isinstance(value, fmpq) else world.space.trace(value)
