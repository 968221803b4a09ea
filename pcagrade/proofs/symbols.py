"""The names that a theorem's expressions may use."""

import re
import unicodedata
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from pcagrade.errors import AuthorError

ONE = "1"
SAMPLES = "n"
Shape = tuple[str, str]
SCALAR: Shape = (ONE, ONE)


class Structure(StrEnum):
    """What algebra may assume of a symbol without citing a fact."""

    GENERAL = "general"
    SYMMETRIC = "symmetric"
    POSITIVE = "diagonal, positive"


@dataclass(frozen=True)
class Symbol:
    """A matrix (`size="n x d"`), a column vector (`"d"`) or a number (`""`).

    Roots must come out rational. A positive symbol has exact fourth roots. With `floor`, it and its sum
    with `floor * I` have exact square roots. With `like`, it takes the value of that expression on an
    unrelated draw, and so has the same roots.
    """

    name: str
    size: str = ""
    structure: Structure = Structure.GENERAL
    note: str = ""
    latex: str = ""
    aliases: tuple[str, ...] = ()
    floor: int = 0
    like: str = ""

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*", self.name):
            raise AuthorError(f"Symbol {self.name!r}: a name is Latin letters, then letters or digits.")
        if not re.fullmatch(r"([a-z]( *[x×] *[a-z1])?)?", self.size):
            raise AuthorError(f"Symbol {self.name}: write its size as 'n x d', 'd' or '', not {self.size!r}.")
        if self.structure != Structure.GENERAL and self.shape[0] != self.shape[1]:
            raise AuthorError(f"Symbol {self.name}: only a square matrix can be {self.structure}.")
        if not self.latex:
            object.__setattr__(
                self, "latex", self.name if len(self.name) == 1 else rf"\mathit{{{self.name}}}"
            )

    @property
    def shape(self) -> Shape:
        return self.size[:1] or ONE, self.size[1:][-1:] or ONE

    @property
    def meaning(self) -> str:
        """Such as "n×d, centred"."""
        if self.shape == SCALAR:
            return self.note or ("a positive number" if self.structure == Structure.POSITIVE else "a number")
        structure = "" if self.structure == Structure.GENERAL else self.structure
        return ", ".join(filter(None, ["×".join(self.shape), structure, self.note]))

    @property
    def spellings(self) -> tuple[str, ...]:
        """Every way to type it: `L`, `\\Lambda`, `Lambda`, `Λ`, and the common macro `\\mL`."""
        found = [self.name, *self.aliases, rf"\m{self.name}", rf"\v{self.name}"]
        if re.fullmatch(r"\\[A-Za-z]+", self.latex):
            word = self.latex[1:]
            found += [self.latex, word, rf"\m{word}", *_greek_letter(word)]
        return tuple(found)


def _greek_letter(word: str) -> list[str]:
    case = "CAPITAL" if word[0].isupper() else "SMALL"
    try:
        return [unicodedata.lookup(f"GREEK {case} LETTER {word.upper().replace('LAMBDA', 'LAMDA')}")]
    except KeyError:
        return []


@dataclass(frozen=True)
class Vocabulary:
    """A theorem's symbols, and its sizes from smallest to largest. Each size is also a positive number."""

    variables: tuple[Symbol, ...]
    sizes: tuple[str, ...]

    @cached_property
    def symbols(self) -> dict[str, Symbol]:
        counts = [Symbol(size, structure=Structure.POSITIVE) for size in self.sizes]
        return {symbol.name: symbol for symbol in (*self.variables, *counts)}

    @cached_property
    def names(self) -> dict[str, str]:
        """The symbol's name for each spelling."""
        return {spelling: name for name, symbol in self.symbols.items() for spelling in symbol.spellings}
