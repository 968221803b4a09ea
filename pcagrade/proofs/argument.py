"""The expressions of a proof, and which of them have been shown equal."""

from dataclasses import dataclass

from pcagrade.proofs.evaluation import Evaluator, World
from pcagrade.proofs.expression import Expression, names_in
from pcagrade.proofs.shapes import common_shape, shape_of
from pcagrade.proofs.symbols import Shape
from pcagrade.proofs.worlds import Worlds

ALGEBRA = "algebra"


@dataclass(frozen=True, eq=False)
class Term:
    expression: Expression
    shape: Shape
    names: frozenset[str]


class Argument:
    """A graph whose edges are justified steps. The proof is done when it joins the start to the goal.

    So a proof may run backwards, meet in the middle, or restate a line, with no special case for any.
    """

    def __init__(self, worlds: Worlds):
        self.worlds = worlds
        self.evaluator = Evaluator()
        self._groups: dict[Term, list[Term]] = {}
        self._forms: list[Term] = []
        self.start = self.add(worlds.claim.start)
        self.goal = self.add(worlds.claim.goal)

    def term(self, expression: Expression) -> Term:
        return Term(expression, shape_of(expression, self.worlds.claim.vocabulary), names_in(expression))

    def add(self, expression: Expression) -> Term:
        """Enter an expression, joined to any earlier form of it. Raises Meaningless if it has no value."""
        term = self.term(expression)
        # Without this, a weight that is 0/0 under all the facts could be 0 under one and 1 under another.
        self.evaluator.value(self.worlds.true, expression)
        self._groups[term] = [term]
        if earlier := next((form for form in self._forms if self.same(form, term)), None):
            self.join(earlier, term)
        else:
            self._forms.append(term)
        return term

    def agree(self, world: World, first: Term, second: Term) -> bool:
        fits = common_shape(first.shape, second.shape) is not None
        return fits and self.evaluator.agree(world, first.expression, second.expression)

    def same(self, first: Term, second: Term) -> bool:
        """Equal by algebra alone."""
        return first.expression == second.expression or self.agree(self.worlds.free, first, second)

    def reason(self, first: Term, second: Term) -> str | None:
        """What justifies going from one to the other in a single step, if anything does."""
        if not self.agree(self.worlds.true, first, second):
            return None
        if self.same(first, second):
            return ALGEBRA
        names = first.names | second.names
        for each in self.worlds.justifications:
            if each.changed & names and self.agree(each.world, first, second):
                return each.reason
        return None

    def join(self, first: Term, second: Term) -> None:
        if not self.joined(first, second):
            merged = self._groups[first] + self._groups[second]
            self._groups.update(dict.fromkeys(merged, merged))

    def joined(self, first: Term, second: Term) -> bool:
        return self._groups[first] is self._groups[second]

    def shown_equal_to(self, term: Term) -> list[Term]:
        """The term's whole group, in the order written."""
        return [other for other in self._groups if self.joined(term, other)]

    def results(self) -> list[list[Term]]:
        """Each set of expressions shown equal, without those that only respell another."""
        groups: dict[int, list[Term]] = {}
        for form in self._forms:
            groups.setdefault(id(self._groups[form]), []).append(form)
        return [group for group in groups.values() if len(group) > 1]
