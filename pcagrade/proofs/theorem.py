"""A claim to prove, and the facts that a proof may use."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pcagrade.errors import AuthorError
from pcagrade.proofs.expression import names_in
from pcagrade.proofs.symbols import ONE, SAMPLES, Symbol, Vocabulary

if TYPE_CHECKING:
    from pcagrade.proofs.claim import Claim

_RESERVED = ("I", "T")
_MAX_SIZES = 4


@dataclass(frozen=True)
class Fact:
    text: str
    latex: str


@dataclass(frozen=True)
class Solved:
    """A fact with an assignment that makes it true, such as `Solved("X Q = U D", "U = X Q D^-1")`."""

    text: str
    assignment: str


@dataclass(frozen=True, eq=False)
class Theorem:
    """The claim `start = goal`.

    `sizes` orders the dimensions, as in "k < d < n". A step may use one fact of `given`, or one group of
    `together`. Each of `routes` is a set of facts that proves the claim with none to spare (by default,
    all of them). `witness` builds matrices that satisfy every fact, where the facts alone do not say how.

    Names and sizes are checked here. Expressions are read on first use, and `validate` checks the rest.
    """

    name: str
    _: KW_ONLY
    start: str
    goal: str
    sizes: str
    variables: Sequence[Symbol]
    given: Sequence[str | Solved]
    together: Sequence[Sequence[str]] = ()
    routes: Sequence[Sequence[str]] = ()
    witness: Sequence[str] = ()

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise AuthorError(f"Theorem {self.name}: {problem}.")

    def _problem(self) -> str | None:
        sizes = self.vocabulary.sizes
        if not all(re.fullmatch("[a-z]", size) for size in sizes) or len(sizes) > _MAX_SIZES:
            return f"write sizes as up to {_MAX_SIZES} letters in order, such as 'k < d < n'"
        if SAMPLES in sizes[:-1]:
            return f"{SAMPLES} counts the samples and must be the largest size"
        names = [*_RESERVED, *sizes, *(symbol.name for symbol in self.variables)]
        if taken := [name for name in names if names.count(name) > 1]:
            return f"the name {taken[0]} is reserved or used twice"
        for symbol in self.variables:
            if not set(symbol.shape) <= {ONE, *sizes}:
                return f"the size of {symbol.name} uses a letter that is not in {self.sizes!r}"
        if isinstance(self.given, str) or len(set(self.fact_texts)) < max(2, len(self.given)):
            return "list at least two facts, each once, since one step proves what follows from one fact"
        for group in (*self.together, *self.routes):
            if not group or not set(group) <= set(self.fact_texts):
                return f"{group!r} must be a list of facts, spelt exactly as in `given`"
        return None

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(tuple(self.variables), tuple(size.strip() for size in self.sizes.split("<")))

    @property
    def fact_texts(self) -> tuple[str, ...]:
        return tuple(fact.text if isinstance(fact, Solved) else fact for fact in self.given)

    @cached_property
    def claim(self) -> "Claim":
        """The theorem with its expressions read."""
        from pcagrade.proofs.claim import read_claim

        return read_claim(self)

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        """What a prompt lists: the variables, the identity, and the sizes that serve as numbers."""
        identity = Symbol("I", note="the identity, of the size that fits")
        count = [Symbol(SAMPLES, note="the number of samples")] if SAMPLES in self.vocabulary.sizes else []
        claim = self.claim
        used = names_in(claim.start, claim.goal, *(side for rule in claim.rules for side in rule.sides))
        sizes = [size for size in self.vocabulary.sizes if size in used and size != SAMPLES]
        numbers = [Symbol(size, note="the size in the shapes above, as a number") for size in sizes]
        return (*self.variables, identity, *numbers, *count)

    @property
    def start_latex(self) -> str:
        return self.claim.latex(self.claim.start)

    @property
    def goal_latex(self) -> str:
        return self.claim.latex(self.claim.goal)

    @property
    def facts(self) -> tuple[Fact, ...]:
        return tuple(Fact(rule.text, self.claim.latex(*rule.sides)) for rule in self.claim.rules)

    @property
    def pairs(self) -> tuple[tuple[Fact, ...], ...]:
        """The groups of facts that one step may use together."""
        by_text = {fact.text: fact for fact in self.facts}
        return tuple(tuple(by_text[text] for text in group) for group in self.together)

    def validate(self, seed: int) -> None:
        """Raise AuthorError unless the claim is true, takes more than one step, and can be marked fairly."""
        from pcagrade.proofs.validation import validate

        validate(self.claim, seed)
