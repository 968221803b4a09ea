"""Decides whether an expression has a meaning, and of what shape, before any number is drawn."""

from dataclasses import replace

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
    names_in,
    walk,
)
from pcagrade.proofs.report import FaultKind, Meaningless
from pcagrade.proofs.symbols import ONE, SCALAR, Shape, Structure, Vocabulary

# A multiple of a bare I, and a bare 0.
ANY_SQUARE: Shape = ("?", "?")
ANY: Shape = ("*", "*")


def describe(shape: Shape) -> str:
    if shape in (SCALAR, ANY):
        return "a number"
    return (
        "a multiple of I" if shape == ANY_SQUARE else f"a {shape[0]}×{shape[1]} matrix".replace("a n", "an n")
    )


def common_shape(first: Shape, second: Shape) -> Shape | None:
    """The shape that both can take, if there is one."""
    for loose, other in ((first, second), (second, first)):
        if loose in (other, ANY) or (
            loose == ANY_SQUARE and other[0] == other[1] and other not in (SCALAR, ANY)
        ):
            return other
    return None


def shape_of(expression: Expression, vocabulary: Vocabulary) -> Shape:
    """Raises Meaningless where the parts do not fit together."""
    match expression:
        case Constant(value):
            return SCALAR if value else ANY
        case Name(name):
            return vocabulary.symbols[name].shape
        case Identity(size):
            return (size, size) if size else ANY_SQUARE
        case Negative(operand):
            return shape_of(operand, vocabulary)
        case Transpose(operand):
            rows, columns = shape_of(operand, vocabulary)
            return columns, rows
        case Sum(terms):
            return _sum_shape([shape_of(term, vocabulary) for term in terms])
        case Product(factors):
            return _product_shape([shape_of(factor, vocabulary) for factor in factors])
        case Quotient():
            return _quotient_shape(expression, vocabulary)
        case Power(Norm(operand), exponent) if exponent % 2 == 0:
            shape_of(operand, vocabulary)
            return SCALAR
        case Power(operand, exponent):
            shape = _square(operand, vocabulary, "a power or an inverse")
            if exponent.denominator > 1:
                _require_positive(operand, vocabulary)
            return shape
        case Trace(operand):
            _square(operand, vocabulary, "a trace")
            return SCALAR
        case Norm():
            raise Meaningless("A norm can be checked only when it is squared. Write ||v||^2 or v^T v.")


def is_diagonal_by_structure(expression: Expression, vocabulary: Vocabulary) -> bool:
    return all(vocabulary.symbols[name].structure == Structure.POSITIVE for name in names_in(expression))


def dot_position(factors: list[Expression], signs: set[int], vocabulary: Vocabulary) -> int | None:
    """Which of the multiplication signs stands between two vectors, as in `P x · P x`."""
    vectors = {each.name for each in vocabulary.variables if each.shape[1] == ONE != each.shape[0]}
    if not signs or not vectors or not vectors & names_in(*factors):
        return None
    shapes = [shape_of(factor, vocabulary) for factor in factors]
    left = SCALAR
    for index, shape in enumerate(shapes):
        if index in signs and left[1] == ONE != left[0] == shape[0]:
            return index if _product_shape(shapes[index:]) == left else None
        left = _product_shape([left, shape])
    return None


def _mismatch(message: str) -> Meaningless:
    return Meaningless(message, kind=FaultKind.SHAPES)


def _square(operand: Expression, vocabulary: Vocabulary, operation: str) -> Shape:
    shape = shape_of(operand, vocabulary)
    if shape[0] != shape[1]:
        raise _mismatch(f"Only a square matrix has {operation}, and this one is {shape[0]}×{shape[1]}.")
    return SCALAR if shape == ANY else shape


def _sum_shape(shapes: list[Shape]) -> Shape:
    total = ANY
    for shape in shapes:
        if (common := common_shape(total, shape)) is None:
            hint = " To add c along a diagonal, write c I." if SCALAR in (total, shape) else ""
            raise _mismatch(f"It adds {describe(total)} and {describe(shape)}.{hint}")
        total = common
    return total


def _product_shape(shapes: list[Shape]) -> Shape:
    total = SCALAR
    for shape in shapes:
        if shape in (SCALAR, ANY) or (shape == ANY_SQUARE and total != SCALAR):
            continue
        if total in (SCALAR, ANY_SQUARE):
            total = shape
        elif total[1] == shape[0]:
            total = (total[0], shape[1])
        else:
            raise _mismatch(
                f"It multiplies {describe(total)} by {describe(shape)}. "
                "Check the transposes and the order of the factors: (A B)^T is B^T A^T."
            )
    return total


def _quotient_shape(quotient: Quotient, vocabulary: Vocabulary) -> Shape:
    above = shape_of(quotient.numerator, vocabulary)
    below = _square(quotient.divisor, vocabulary, "an inverse")
    if SCALAR not in (above, below) and not is_diagonal_by_structure(quotient.divisor, vocabulary):
        raise _mismatch(
            "It divides by a matrix that is not diagonal. Multiply by the inverse, on the side meant."
        )
    return _product_shape([above, below])


def _require_positive(operand: Expression, vocabulary: Vocabulary) -> None:
    """Refuse a root of anything that may change sign.

    The root of x^2 is |x|, from which one can build an expression that equals the start in one world and
    the goal in another.
    """
    symbols = [vocabulary.symbols[name] for name in names_in(operand)]
    signed = any(ONE in symbol.shape and symbol.structure != Structure.POSITIVE for symbol in symbols)
    if signed or any(isinstance(node, Negative | Trace) for node in walk(operand)):
        raise Meaningless(
            "A root can be checked only of sums and products of positive quantities. Do without this one."
        )


def with_sized_traces(expression: Expression, size: str, vocabulary: Vocabulary) -> Expression:
    """Give `size` to each bare I whose trace or norm is taken, since nothing beside it says what fits."""

    def sized(node: Expression) -> Expression:
        match node:
            case Sum(parts) | Product(parts):
                return type(node)(tuple(map(sized, parts)))
            case Quotient(numerator, divisor):
                return Quotient(sized(numerator), sized(divisor))
            case Trace(operand) | Norm(operand) if shape_of(operand, vocabulary) == ANY_SQUARE:
                whole = Identity(size) if operand == Identity() else Product((sized(operand), Identity(size)))
                return type(node)(whole)
            case Power() | Negative() | Transpose() | Trace() | Norm():
                return replace(node, operand=sized(node.operand))
        return node

    return sized(expression)
