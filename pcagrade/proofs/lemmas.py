"""Lets a step use, in place of a fact, one equality that the proof has justified."""

from collections.abc import Iterator
from itertools import permutations, product

from flint import fmpq

from pcagrade.proofs.argument import Argument, Term
from pcagrade.proofs.arithmetic import Undefined, ratio
from pcagrade.proofs.evaluation import Evaluator, TooMuchWork
from pcagrade.proofs.expression import Expression, Identity, Negative, Product, Sum, Trace, Transpose
from pcagrade.proofs.limits import MAX_LEMMA_WORK
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.shapes import ANY, ANY_SQUARE, common_shape, shape_of
from pcagrade.proofs.substitution import Substitution
from pcagrade.proofs.symbols import Shape

LEMMA = "a result shown in this proof"


class Lemmas:
    """A lemma gets no world: the facts behind it would hold there, and allow jumps that it does not.

    The step is instead derived from the lemma by algebra. The search has a budget of its own, so running
    out costs only the steps not yet derived.
    """

    def __init__(self, argument: Argument):
        self.argument = argument
        self.worlds = argument.worlds
        self.vocabulary = argument.worlds.claim.vocabulary
        self.evaluator = Evaluator(MAX_LEMMA_WORK)
        self.substitution = Substitution(self.vocabulary, self.worlds.free, self.evaluator)

    def justify(self, first: Term, second: Term) -> bool:
        for derives in (self._by_scaling, self._by_substitution):
            for old, new in self._equalities():
                try:
                    if derives(first, second, old, new):
                        return True
                except Meaningless:
                    if self.evaluator.exhausted:
                        return False
        return False

    def scale(self, target: Expression, source: Expression) -> fmpq | None:
        """The number that turns `source` into `target` in the free world, if no fact has a say in it."""
        free, twin = self.worlds.free, self.worlds.twin
        try:
            found = ratio(self.evaluator.value(free, target), self.evaluator.value(free, source))
            if found and found == ratio(
                self.evaluator.value(twin, target), self.evaluator.value(twin, source)
            ):
                return found
        except (Undefined, TooMuchWork):
            pass
        return None

    def _equalities(self) -> Iterator[tuple[Term, Term]]:
        for group in self.argument.results():
            for old, new in permutations(group, 2):
                if self.evaluator.exhausted:
                    return
                if old.shape not in (ANY, ANY_SQUARE) and common_shape(old.shape, new.shape):
                    yield old, new

    def _by_scaling(self, first: Term, second: Term, old: Term, new: Term) -> bool:
        """Whether the step's sides differ by a multiple of what the lemma's sides differ by."""
        gap = Sum((first.expression, Negative(second.expression)))
        known = Sum((old.expression, Negative(new.expression)))
        forms: list[tuple[Shape, Expression]] = [(old.shape, known), (old.shape[::-1], Transpose(known))]
        if old.shape[0] == old.shape[1]:
            forms.append((shape_of(Trace(known), self.vocabulary), Trace(known)))
        wanted = common_shape(first.shape, second.shape)
        return any(shape == wanted and self.scale(gap, form) for shape, form in forms)

    def _by_substitution(self, first: Term, second: Term, old: Term, new: Term) -> bool:
        for rule in self.substitution.rearrangements(old.expression, _shaped(new, old)):
            rewritten = (self.substitution.rewritings(side.expression, *rule) for side in (first, second))
            for left, right in product(*rewritten):
                # Rearranging may have divided by something that the facts make zero.
                if self._equal(left, right) and all(
                    self.evaluator.agree(self.worlds.true, first.expression, each) for each in (left, right)
                ):
                    return True
        return False

    def _equal(self, first: Expression, second: Expression) -> bool:
        fits = common_shape(shape_of(first, self.vocabulary), shape_of(second, self.vocabulary))
        return fits is not None and self.evaluator.agree(self.worlds.free, first, second)


def _shaped(term: Term, like: Term) -> Expression:
    """A bare 0 or I takes the shape of what it replaces."""
    if term.shape == like.shape:
        return term.expression
    return Product((term.expression, like.expression if term.shape == ANY else Identity(like.shape[0])))
