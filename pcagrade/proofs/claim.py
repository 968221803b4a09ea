"""Reads a theorem's declaration into expressions and recipes."""

from collections.abc import Sequence
from dataclasses import dataclass

from pcagrade.errors import AuthorError
from pcagrade.proofs.chains import split_chains
from pcagrade.proofs.declaration import Declaration, Solved
from pcagrade.proofs.expression import Expression
from pcagrade.proofs.grammar import parse
from pcagrade.proofs.latex import to_latex
from pcagrade.proofs.recipes import Recipe, recipe_for
from pcagrade.proofs.remarks import mathematics_of
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.shapes import ANY, common_shape, describe, shape_of
from pcagrade.proofs.symbols import Vocabulary
from pcagrade.proofs.tokens import tokenise


@dataclass(frozen=True, eq=False)
class Rule:
    """A fact, and how to make it true."""

    text: str
    sides: tuple[Expression, ...]
    recipe: Recipe


Rules = tuple[Rule, ...]


@dataclass(frozen=True, eq=False)
class Claim:
    name: str
    vocabulary: Vocabulary
    start: Expression
    goal: Expression
    start_text: str
    goal_text: str
    rules: Rules
    together: tuple[Rules, ...]
    routes: tuple[Rules, ...]
    witness: tuple[Recipe, ...]
    likenesses: tuple[tuple[str, Expression], ...]

    def latex(self, *sides: Expression) -> str:
        return " = ".join(to_latex(side, self.vocabulary) for side in sides)


def read_claim(theorem: Declaration) -> Claim:
    ends = _sides(theorem, f"{theorem.start} = {theorem.goal}")
    if len(ends) != 2:
        raise AuthorError(f"Theorem {theorem.name}: the start and the goal must each be one expression.")
    rules = {}
    for fact in theorem.given:
        text, assignment = (fact.text, fact.assignment) if isinstance(fact, Solved) else (fact, fact)
        rules[text] = Rule(text, _sides(theorem, text), _recipe(theorem, assignment))

    def groups(declared: Sequence[Sequence[str]]) -> tuple[Rules, ...]:
        return tuple(tuple(rules[text] for text in group) for group in declared)

    return Claim(
        name=theorem.name,
        vocabulary=theorem.vocabulary,
        start=ends[0],
        goal=ends[1],
        start_text=theorem.start,
        goal_text=theorem.goal,
        rules=tuple(rules.values()),
        together=groups(theorem.together),
        routes=groups(theorem.routes or [theorem.fact_texts]),
        witness=tuple(_recipe(theorem, text) for text in theorem.witness),
        likenesses=tuple(
            (symbol.name, _sides(theorem, f"{symbol.name} = {symbol.like}")[1])
            for symbol in theorem.variables
            if symbol.like
        ),
    )


def _sides(theorem: Declaration, equation: str) -> tuple[Expression, ...]:
    vocabulary = theorem.vocabulary
    try:
        chains = split_chains(tokenise(mathematics_of(equation, vocabulary), vocabulary), wrapped=True)
        sides = tuple(parse(tokens, equation, vocabulary, {}) for chain in chains for tokens in chain)
        if len(sides) < 2:
            raise Meaningless("It must be an equation.")
        shape = ANY
        for other in (shape_of(side, vocabulary) for side in sides):
            if (common := common_shape(shape, other)) is None:
                raise Meaningless(f"It equates {describe(shape)} with {describe(other)}.")
            shape = common
    except Meaningless as flaw:
        raise AuthorError(f"Theorem {theorem.name}, in {equation!r}: {flaw.message}") from None
    return sides


def _recipe(theorem: Declaration, equation: str) -> Recipe:
    if recipe := recipe_for(_sides(theorem, equation), theorem.vocabulary):
        return recipe
    raise AuthorError(
        f"Theorem {theorem.name}: no way is known to make {equation!r} true. "
        "Declare it as Solved(fact, 'symbol = expression')."
    )
