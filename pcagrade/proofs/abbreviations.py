"""Reads the letters that a proof defines for itself, as in `Let P = W W^T`."""

import re
from dataclasses import dataclass, replace

from lark import Token

from pcagrade.proofs.chains import split_chains
from pcagrade.proofs.claim import Claim
from pcagrade.proofs.expression import Expression, size_of
from pcagrade.proofs.grammar import parse
from pcagrade.proofs.limits import MAX_ABBREVIATION_SIZE, MAX_ABBREVIATIONS
from pcagrade.proofs.remarks import mathematics_of
from pcagrade.proofs.report import Meaningless
from pcagrade.proofs.symbols import Symbol, Vocabulary
from pcagrade.proofs.tokens import tokenise

_DEFINITION = re.compile(
    r"(?:^|[,;:.#]|\b(?i:let|define|write|writing|set|put|denote|where|with|and)\b[ }]{1,3})[ \t$]{0,40}"
    r"(?P<letter>(?![IT])[A-Za-z])[ &]{0,9}:?=",
    re.MULTILINE,
)


@dataclass(frozen=True)
class Notation:
    """The theorem's symbols with the proof's own, and what stands for what. None is a failed definition."""

    vocabulary: Vocabulary
    meanings: dict[str, Expression | None]

    def parse(self, tokens: list[Token], text: str) -> Expression:
        return parse(tokens, text, self.vocabulary, self.meanings)

    def length(self, tokens: list[Token]) -> int:
        """How long the tokens are, once written out."""
        sizes = {name: size_of(meaning) for name, meaning in self.meanings.items() if meaning}
        return sum(sizes.get(token.value, 1) for token in tokens)


def notation_of(text: str, claim: Claim) -> Notation:
    """A letter's first equation defines it, for the whole proof. Any later one is a claim to be checked."""
    notation = Notation(claim.vocabulary, {"LHS": claim.start, "RHS": claim.goal})
    for found in _DEFINITION.finditer(text):
        letter, vocabulary = found["letter"], notation.vocabulary
        room = len(vocabulary.variables) < len(claim.vocabulary.variables) + MAX_ABBREVIATIONS
        if room and letter not in vocabulary.names:
            meaning = _meaning(text[found.end() - 1 :].partition("\n")[0], notation)
            variables = (*vocabulary.variables, Symbol(letter))
            notation = Notation(
                replace(vocabulary, variables=variables), notation.meanings | {letter: meaning}
            )
    return notation


def _meaning(line: str, notation: Notation) -> Expression | None:
    tokens = tokenise(mathematics_of(line, notation.vocabulary), notation.vocabulary)
    chains = split_chains(tokens, wrapped=False)
    if not chains or notation.length(chains[0][0]) > MAX_ABBREVIATION_SIZE:
        return None
    try:
        return notation.parse(chains[0][0], line)
    except Meaningless:
        return None
