"""Walks through a proof's chains and judges each step."""

from dataclasses import dataclass

from lark import Token

from pcagrade.proofs.abbreviations import Notation
from pcagrade.proofs.argument import Argument, Term
from pcagrade.proofs.chains import Chain
from pcagrade.proofs.evaluation import TooMuchWork
from pcagrade.proofs.expression import Expression, Norm, Trace, walk
from pcagrade.proofs.report import FaultKind, Meaningless
from pcagrade.proofs.shapes import ANY, common_shape, describe, shape_of, with_sized_traces


@dataclass(frozen=True)
class ProofStep:
    """An expression at `offset` in the text, and how it follows from the `previous` one.

    With neither a reason nor a flaw, it opens a chain or follows something that could not be read.
    """

    offset: int
    expression: Expression | None
    term: Term | None = None
    previous: Term | None = None
    reason: str = ""
    flaw: Meaningless | None = None
    opens: bool = False


class Walk:
    """Judges every step, also after a bad one, since later steps may still reach back from the goal."""

    def __init__(self, argument: Argument, text: str, notation: Notation):
        self.argument = argument
        self.claim = argument.worlds.claim
        self.text = text
        self.notation = notation
        self.steps: list[ProofStep] = []
        self._shape = ANY

    def follow(self, chain: Chain) -> None:
        for index, tokens in enumerate(chain):
            # An expression alone on its line can only mean "which equals".
            opens = index == 0 and (len(chain) > 1 or not self.steps)
            self.steps.append(self._step(tokens, opens=opens, restarts=index == 1))

    def _step(self, tokens: list[Token], *, opens: bool, restarts: bool) -> ProofStep:
        offset = tokens[0].start_pos or 0
        previous = self.steps[-1].term if self.steps else None
        expression = None
        if opens:
            self._shape = ANY
        try:
            expression = self.notation.parse(tokens, self.text)
            term = self.argument.add(self._sized(expression, None if opens else previous))
        except TooMuchWork:
            raise
        except Meaningless as flaw:
            return ProofStep(offset, expression, flaw=flaw, opens=opens)
        shape_before, common = self._shape, common_shape(self._shape, term.shape)
        self._shape = common or term.shape
        if common is None:
            message = (
                f"It equates {describe(shape_before)} with {describe(term.shape)}. Check each factor's size."
            )
            return ProofStep(offset, expression, term, flaw=Meaningless(message, kind=FaultKind.SHAPES))
        if previous is None or (opens and self._recalls(previous, term)):
            return ProofStep(offset, expression, term, opens=opens)
        if reason := self._reason(previous, term, restarts):
            self.argument.join(previous, term)
            return ProofStep(offset, expression, term, previous, reason)
        if opens:
            return ProofStep(offset, expression, term, opens=True)
        true = self.argument.agree(self.argument.worlds.true, previous, term)
        kind = FaultKind.TOO_BIG if true else FaultKind.FALSE
        return ProofStep(offset, expression, term, previous, flaw=Meaningless("", kind=kind))

    def _recalls(self, previous: Term, term: Term) -> bool:
        """Whether a line begins by going back to an expression before the last."""
        return self.argument.joined(previous, term) and not self.argument.same(previous, term)

    def _reason(self, previous: Term, term: Term, restarts: bool) -> str | None:
        """In `A = B` then `A = C`, the second line carries on from B."""
        reason = self.argument.reason(previous, term)
        if reason or not restarts:
            return reason
        earlier = [each for each in self.argument.shown_equal_to(previous) if each not in (previous, term)]
        return self.argument.reason(earlier[-1], term) if earlier else None

    def _sized(self, expression: Expression, previous: Term | None) -> Expression:
        """Read `tr(I)` at the size that makes the step true, if one does."""
        if not any(isinstance(node, Trace | Norm) for node in walk(expression)):
            return expression
        argument, vocabulary = self.argument, self.claim.vocabulary
        shape_of(expression, vocabulary)
        readings = [with_sized_traces(expression, size, vocabulary) for size in vocabulary.sizes]
        target = previous or argument.start
        true = (
            each for each in readings if argument.agree(argument.worlds.true, target, argument.term(each))
        )
        return next(true, readings[0])
