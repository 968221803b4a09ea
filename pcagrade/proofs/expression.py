"""Expression trees, the same for every spelling."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Constant:
    value: Fraction


@dataclass(frozen=True)
class Name:
    name: str


@dataclass(frozen=True)
class Identity:
    """With no size, it takes the one that fits."""

    size: str | None = None


@dataclass(frozen=True)
class Sum:
    terms: tuple["Expression", ...]


@dataclass(frozen=True)
class Product:
    factors: tuple["Expression", ...]


@dataclass(frozen=True)
class Quotient:
    numerator: "Expression"
    divisor: "Expression"


@dataclass(frozen=True)
class Power:
    operand: "Expression"
    exponent: Fraction


@dataclass(frozen=True)
class Negative:
    operand: "Expression"


@dataclass(frozen=True)
class Transpose:
    operand: "Expression"


@dataclass(frozen=True)
class Trace:
    operand: "Expression"


@dataclass(frozen=True)
class Norm:
    """Euclidean for a vector, Frobenius for a matrix."""

    operand: "Expression"


Expression = (
    Constant | Name | Identity | Sum | Product | Quotient | Power | Negative | Transpose | Trace | Norm
)


def walk(expression: Expression) -> Iterator[Expression]:
    """The expression and everything inside it."""
    pending = [expression]
    while pending:
        node = pending.pop()
        yield node
        match node:
            case Sum(parts) | Product(parts):
                pending += parts
            case Quotient(numerator, divisor):
                pending += (numerator, divisor)
            case Power() | Negative() | Transpose() | Trace() | Norm():
                pending.append(node.operand)


def names_in(*expressions: Expression) -> frozenset[str]:
    return frozenset(node.name for each in expressions for node in walk(each) if isinstance(node, Name))


def size_of(expression: Expression) -> int:
    return sum(1 for _ in walk(expression))


def product_of(factors: Sequence[Expression]) -> Expression:
    return factors[0] if len(factors) == 1 else Product(tuple(factors))
