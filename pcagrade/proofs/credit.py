"""Partial credit: how many facts the gap that remains can do without."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import chain

from pcagrade.proofs.argument import Argument, Term
from pcagrade.proofs.expression import Constant, Product
from pcagrade.proofs.lemmas import Lemmas
from pcagrade.proofs.shapes import common_shape

CAP = 0.5


def partial_credit(argument: Argument) -> float:
    """The share of a route's facts that the proof has discharged, working from either end.

    A fact is discharged when something shown equal to the start matches something shown equal to the goal
    in a world that lacks it. Merely using a fact, as in multiplying by `Q^T Q`, closes none of the gap.
    """
    if argument.joined(argument.start, argument.goal):
        return CAP
    fronts, backs = _reached(argument, argument.start), _reached(argument, argument.goal)
    if len(fronts) == len(backs) == 1:
        return 0.0
    best = max(
        sum(argument.agree(world, front, back) for world in lacking if world) / len(lacking)
        for lacking in argument.worlds.lacking
        for front in fronts
        for back in backs
    )
    return min(CAP, best)


def _reached(argument: Argument, end: Term) -> list[Term]:
    """The end and the distinct forms joined to it, less those that copying out a fact would give."""
    facts = [[argument.term(side) for side in rule.sides] for rule in argument.worlds.claim.rules]
    copied = [side for sides in facts if any(argument.same(end, each) for each in sides) for side in sides]
    reached = [end]
    for term in (*argument.shown_equal_to(end), *_rescaled(argument, end, [*chain(*facts)])):
        if not any(argument.same(term, other) for other in (*reached, *copied)):
            reached.append(term)
    return reached


def _rescaled(argument: Argument, end: Term, copied: list[Term]) -> Iterator[Term]:
    """What a chain from a multiple of the end, such as `Z^T Z` for `Z^T Z / n`, shows the end to equal."""
    lemmas = Lemmas(argument)
    for group in argument.results():
        if argument.joined(end, group[0]):
            continue
        alike = (term for term in group if common_shape(term.shape, end.shape))
        if scale := next(
            filter(None, (lemmas.scale(end.expression, each.expression) for each in alike)), None
        ):
            factor = Constant(Fraction(int(scale.p), int(scale.q)))
            for term in group:
                if not any(argument.same(term, side) for side in copied):
                    yield argument.term(Product((factor, term.expression)))
