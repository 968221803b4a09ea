"""Puts one side of an equality in place of the other, wherever a run of factors has its value."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from pcagrade.proofs.evaluation import Evaluator, World
from pcagrade.proofs.expression import (
    Constant,
    Expression,
    Negative,
    Norm,
    Power,
    Product,
    Quotient,
    Sum,
    Trace,
    Transpose,
    names_in,
    product_of,
    size_of,
)
from pcagrade.proofs.report import FaultKind, Meaningless
from pcagrade.proofs.shapes import is_diagonal_by_structure, shape_of
from pcagrade.proofs.symbols import SCALAR, Shape, Vocabulary

_WORK_PER_NODE = 5
_Pair = tuple[Shape, Expression, Expression]


class Substitution:
    """Matches by value in a `world` with no fact, so that any spelling of the side is found."""

    def __init__(self, vocabulary: Vocabulary, world: World, evaluator: Evaluator):
        self.vocabulary = vocabulary
        self.world = world
        self.evaluator = evaluator

    def rearrangements(self, old: Expression, new: Expression) -> Iterator[tuple[Expression, Expression]]:
        """`old = new` with the numbers moved to the right, and then with its outer diagonal factors too."""
        numbers, factors = self._split(old)
        if not factors:
            return
        new = product_of([*map(_inverse, numbers), new])
        yield product_of(factors), new
        count = len(factors)
        while len(factors) > 1 and is_diagonal_by_structure(factors[0], self.vocabulary):
            new = product_of([_inverse(factors.pop(0)), *_factors_of(new)])
        while len(factors) > 1 and is_diagonal_by_structure(factors[-1], self.vocabulary):
            new = product_of([*_factors_of(new), _inverse(factors.pop())])
        if len(factors) < count:
            yield product_of(factors), new

    def rewritings(self, expression: Expression, old: Expression, new: Expression) -> list[Expression]:
        """`expression` as it is, and with `new` for each `old`, or for their transposes, or both.

        They can overlap, as `X'XQ` and its transpose do in `Q'X'XQ`, so each is also tried alone.
        """
        names, shape = self._names(old), shape_of(old, self.vocabulary)
        pairs = [(shape, old, new), (shape[::-1], Transpose(old), Transpose(new))]
        rewritten = [self._apply(expression, names, chosen) for chosen in (pairs, pairs[:1], pairs[1:])]
        return list(dict.fromkeys([expression, *rewritten]))

    def _apply(self, expression: Expression, names: frozenset[str], pairs: list[_Pair]) -> Expression:
        def replacement(run: Expression) -> Expression | None:
            try:
                fits = [pair for pair in pairs if pair[0] == shape_of(run, self.vocabulary)]
            except Meaningless as flaw:
                # A run may start inside a number, as `u S` does in `u'u S`.
                if flaw.kind == FaultKind.SHAPES:
                    return None
                raise
            return next((to for _, side, to in fits if self.evaluator.agree(self.world, run, side)), None)

        def longest(factors: Sequence[Expression]) -> tuple[Expression, int]:
            """What stands for the first factors, and for how many."""
            for length in range(len(factors), 0, -1):
                run = product_of(factors[:length])
                if self._names(run) == names and (found := replacement(run)):
                    self.evaluator.spend(_WORK_PER_NODE * size_of(found))
                    return found, length
            return inside(factors[0]), 1

        def visit(node: Expression) -> Expression:
            if not names <= self._names(node):
                return node
            done, factors = self._split(node)
            while factors:
                found, length = longest(factors)
                done.append(found)
                del factors[:length]
            return product_of(done)

        def inside(node: Expression) -> Expression:
            match node:
                case Sum(terms):
                    return Sum(tuple(map(visit, terms)))
                case Power(Norm(operand), exponent):
                    return Power(Norm(visit(operand)), exponent)
                case Transpose(operand):
                    return Transpose(inside(operand))
                case Power() | Trace():
                    return replace(node, operand=visit(node.operand))
                case Product() | Quotient() | Negative():
                    return visit(node)
            return node

        return visit(expression)

    def _names(self, expression: Expression) -> frozenset[str]:
        """The symbols that are not numbers. Walking a tree is work too."""
        self.evaluator.spend(_WORK_PER_NODE * size_of(expression))
        symbols = self.vocabulary.symbols
        return frozenset(name for name in names_in(expression) if symbols[name].shape != SCALAR)

    def _split(self, expression: Expression) -> tuple[list[Expression], list[Expression]]:
        """The plain numbers of a product, and its other factors in order."""
        numbers: list[Expression] = []
        factors: list[Expression] = []
        for factor in self._flattened(expression):
            plain = not self._names(factor) and shape_of(factor, self.vocabulary) == SCALAR
            (numbers if plain else factors).append(factor)
        return numbers, factors

    def _flattened(self, expression: Expression) -> list[Expression]:
        match expression:
            case Product(parts):
                return [factor for part in parts for factor in self._opened(part)]
            case Quotient(numerator, divisor):
                return [*self._flattened(numerator), _inverse(divisor)]
            case Negative(operand):
                return [Constant(Fraction(-1)), *self._flattened(operand)]
            case Transpose(operand):
                return [_transposed(factor) for factor in reversed(self._flattened(operand))]
        return [expression]

    def _opened(self, part: Expression) -> list[Expression]:
        # The brackets in `X (u'u) S` cannot be dropped.
        return [part] if shape_of(part, self.vocabulary) == SCALAR else self._flattened(part)


def _factors_of(expression: Expression) -> tuple[Expression, ...]:
    return expression.factors if isinstance(expression, Product) else (expression,)


def _inverse(expression: Expression) -> Expression:
    return Power(expression, Fraction(-1))


def _transposed(expression: Expression) -> Expression:
    return expression.operand if isinstance(expression, Transpose) else Transpose(expression)
