"""Short runs of words or symbols, which stay the same however a text is laid out."""

import re
from collections.abc import Iterable, Sequence
from keyword import iskeyword

from pcagrade.similarity.structure import hash_of

# A hash, with the start and the end of the characters that it stands for.
Run = tuple[int, int, int]
Span = tuple[int, int]

WORDS_IN_A_RUN, _SYMBOLS_IN_A_RUN = 3, 7
# A formula's letters are no words. Chinese and Japanese have no spaces, so each character counts as one.
_WORD = r"[\u3040-\u9fff]|(?<![\\\w{])[^\W\d_][^\W\d_A-Z\u3040-\u9fff]+(?![\w(])"
_WORDS = re.compile(_WORD)
_WORDS_AND_SYMBOLS = re.compile(
    rf"(?P<word>{_WORD})|\\(?:begin|end)\{{\w+\*?\}}|\\[a-zA-Z]+|\*\*|[-+=/<>'≤≥ᵀ]|[^\W\d_]"
)
_SPELLINGS = {
    **dict.fromkeys((r"\top", r"\intercal", "'", "ᵀ"), "T"),
    **dict.fromkeys((r"\Lambda", "Λ"), "L"),
    **dict.fromkeys((r"\Sigma", "Σ"), "D"),
    **dict.fromkeys((r"\le", r"\leq"), "≤"),
    **dict.fromkeys((r"\ge", r"\geq"), "≥"),
}
_LAYOUT = re.compile(r"\*\*|/|\\(begin|end|left|right|[bB]ig|q?quad|cdot|[td]?frac|math|text|operatorname)")
_CODE_TOKEN = re.compile(r"#.*|(\.?)(\w+)|\S")


def _runs(tokens: Sequence[Run], length: int) -> list[Run]:
    if len(tokens) < length:
        return []
    hashes, starts, ends = zip(*tokens, strict=True)
    windows = zip(*(hashes[at:] for at in range(length)), strict=False)
    return list(zip(map(hash, windows), starts, ends[length - 1 :], strict=False))


def word_runs(text: str, spans: Iterable[Span]) -> list[Run]:
    """Of these pieces of the text, read as one. Numbers are left out, since each student has their own."""
    words = (word for start, end in spans for word in _WORDS.finditer(text, start, end))
    return _runs([(hash_of(word[0].lower()), *word.span()) for word in words], WORDS_IN_A_RUN)


def written_runs(text: str) -> tuple[list[Run], list[Run]]:
    """Those of a written answer's mathematics, and those of its words."""
    symbols, words = [], []
    for token in _WORDS_AND_SYMBOLS.finditer(text):
        if token.lastgroup:
            words.append((hash_of(token[0].lower()), *token.span()))
        elif not _LAYOUT.match(token[0]):
            symbols.append((hash_of(_SPELLINGS.get(token[0], token[0])), *token.span()))
    return _runs(symbols, _SYMBOLS_IN_A_RUN), _runs(words, WORDS_IN_A_RUN)


def token_runs(code: str) -> list[Run]:
    """For code that does not parse. All variables and numbers count as one."""
    tokens = [
        (hash_of("name" if each[2] and not (each[1] or iskeyword(each[2])) else each[0]), *each.span())
        for each in _CODE_TOKEN.finditer(code)
        if not each[0].startswith("#")
    ]
    return _runs(tokens, _SYMBOLS_IN_A_RUN)
