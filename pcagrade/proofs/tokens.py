"""Maps the three spellings (code, plain mathematics, LaTeX) onto the grammar's terminals."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lark import Token

from pcagrade.proofs.symbols import Vocabulary

_SPELLINGS = {
    "EQUALS": r"= == :=",
    "PLUS": "+",
    "MINUS": "-",
    "TIMES": r"* @ \cdot \times \ast",
    "OVER": r"/ ⁄ \div",
    "POWER": "^ **",
    "TRANSPOSE": r"' T ᵗ ⊤ ⊺ \top \intercal \prime \T .T .t() .transpose()",
    "FRACTION": r"\frac \dfrac \tfrac \cfrac \nicefrac",
    "_LPAR": "(",
    "_RPAR": ")",
    "_LSQB": "[",
    "_RSQB": "]",
    "_LBRACE": r"{ \{",
    "_RBRACE": r"} \}",
    "BAR": r"‖ || | \| \Vert \lVert \rVert \vert \lvert \rvert",
    "_LANGLE": r"⟨ 〈 \langle",
    "_RANGLE": r"⟩ 〉 \rangle",
    "METHOD": ".dot",
    "TRACED": ".trace()",
    "IDENTITY": r"I Id \mI identity",
    "COMMA": ",",
    "BREAK": r"; . : \\",
}
_FUNCTIONS = {
    "sqrt": r"sqrt sqrtm √ \sqrt",
    "inv": "inv inverse",
    "trace": r"tr Tr trace Trace \tr \Tr \trace",
    "transpose": "transpose",
    "norm": r"norm \norm",
    "cov": r"cov Cov var Var \Cov \Var \cov",
    "diag": r"diag \diag",
    "dot": "dot matmul",
    "power": "matrix_power fractional_matrix_power power pow",
}
_FIXED = {spelling: (kind, spelling) for kind, all_ in _SPELLINGS.items() for spelling in all_.split()}
_FIXED |= {spelling: ("FUNCTION", name) for name, all_ in _FUNCTIONS.items() for spelling in all_.split()}
_FIXED |= {"\n": ("BREAK", "\n"), "½": ("NUMBER", "1/2"), "¼": ("NUMBER", "1/4")}
_FIXED |= {"LHS": ("END", "LHS"), "RHS": ("END", "RHS")}

_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED_DIGITS + "ᐟ⁄˙*ᵀ", "0123456789//..T")
_PATTERNS = {
    "skip": r"[^\S\n]+|(?:(?:np|numpy|scipy|sp|la|LA|math|linalg)\.)+|\\(?=\s|=|\Z)"
    r"""|, *(?:ord *= *)?['"]fro['"]""",
    "sized_identity": r"(?:eye|identity) *\( *(?P<call>[a-z]) *\)|(?:\\m)?I(?P<tight>[kₖₙ])"
    r"|(?:\\m)?I {0,9}_ {0,20}(?:(?P<bare>[a-z])"
    r"|[{(] *(?P<braced>[a-z]) *(?:(?:\\times|[x*,]) *(?P=braced) *)?[})])",
    "subscript": r"_ {0,20}(?:[A-Za-z0-9]|\{ *[A-Za-z0-9] *\})|[ₖ₂]",
    "short_fraction": r"\\[dt]?frac *(?P<above>[0-9]) *(?P<below>[0-9])?",
    "raised": rf"⁽?(?P<sign>⁻?)(?P<height>[{_RAISED_DIGITS}]+(?:[˙*.][{_RAISED_DIGITS}]+)?|ᵀ|(?<=⁻)½)"
    r"(?P<part>[/ᐟ⁄][²⁴]|(?<=¹)[/⁄]2)?⁾?",
    "number": r"[0-9]+\.[0-9]+|[0-9]+(?:\.(?= *[/*]))?|(?<![\w)])\.[0-9]+",
    "angle": r"(?:(?<![\w)] )<|<(?! ))(?=[^<>=,\n]{1,200},[^<>=\n]{1,200}>)",
    "indexed_root": r"\\sqrt *\[",
}
_HALVES = re.compile(r"(?:[13579]|(?<=-)T)/2(?![0-9]|\.[0-9])")
_UNKNOWN = re.compile(r"\\?[A-Za-z]+|.", re.DOTALL)
_OPENING = ("_LPAR", "_LSQB", "_LBRACE", "_LNORM", "_LANGLE")
_CLOSING = ("_RPAR", "_RSQB", "_RBRACE", "_RNORM", "_RANGLE")
OPERAND_ENDS = (*_CLOSING, "NAME", "NUMBER", "IDENTITY", "TRANSPOSE", "TRACED", "END")

_Piece = tuple[str, str]


@lru_cache(maxsize=64)
def _scanner(vocabulary: Vocabulary) -> re.Pattern[str]:
    # Longest first, so that `XQ` is two symbols and `Sigma` is one. A command takes all its letters.
    spellings = sorted({*_FIXED, *vocabulary.names}, key=len, reverse=True)
    words = "|".join(re.escape(each) + ("(?![a-z])" if re.match(r"\\\w", each) else "") for each in spellings)
    return re.compile("|".join(f"(?P<{name}>{each})" for name, each in {**_PATTERNS, "word": words}.items()))


def tokenise(text: str, vocabulary: Vocabulary) -> list[Token]:
    """Terminals with their offsets. Whatever has no meaning becomes an UNKNOWN token."""
    tokens: list[Token] = []
    offset = 0
    while offset < len(text):
        pieces, end = _scan(text, offset, tokens, vocabulary)
        tokens += [Token(kind, value, start_pos=offset, end_pos=end) for kind, value in pieces]
        offset = end
    return list(_in_context(tokens))


def _scan(text: str, offset: int, before: list[Token], vocabulary: Vocabulary) -> tuple[list[_Piece], int]:
    recent = [token.type for token in before[-2:]]
    if recent[-1:] == ["POWER"] or recent in (["POWER", "MINUS"], ["POWER", "_LBRACE"]):
        if recent[-1] != "_LBRACE" and (halves := _HALVES.match(text, offset)):
            return _bracketed(halves[0]), halves.end()
        if text[offset] == "t":
            return [("TRANSPOSE", "t")], offset + 1
    if (
        offset
        and text[offset - 1].isupper()
        and recent[-1:] == ["NAME"]
        and _is_tag(text[offset], vocabulary)
    ):
        return [], offset + 1
    found = _scanner(vocabulary).match(text, offset)
    if found and (pieces := _pieces(found, recent[-1:] == ["BAR"], vocabulary)) is not None:
        return pieces, found.end()
    unknown = found or _UNKNOWN.match(text, offset)
    end = unknown.end() if unknown else len(text)
    return [("UNKNOWN", text[offset:end])], end


def _is_tag(letter: str, vocabulary: Vocabulary) -> bool:
    """The k of `Qk` and the c of `Xc`."""
    return letter in "kc" and all(symbol.name[0] != letter for symbol in vocabulary.variables)


def _bracketed(exponent: str) -> list[_Piece]:
    inside = [_FIXED.get(part, ("NUMBER", part)) for part in re.findall(r"[0-9.]+|.", exponent)]
    return [("_LPAR", "("), *inside, ("_RPAR", ")")]


def _pieces(found: re.Match[str], after_bar: bool, vocabulary: Vocabulary) -> list[_Piece] | None:
    text = found[0]
    match found.lastgroup:
        case "skip":
            return []
        case "sized_identity":
            size = found["call"] or found["bare"] or found["braced"] or ("n" if "ₙ" in text else "k")
            if size in vocabulary.sizes:
                return [("IDENTITY", size)]
            # Where all d components are kept there is no k, but the habit of writing it stays.
            return [("IDENTITY", "I")] if size == "k" else None
        case "subscript":
            allowed = ("F", "2", "₂") if after_bar else ("k", "ₖ", "c", *vocabulary.sizes)
            return [] if text.strip("_{} ") in allowed else None
        case "short_fraction":
            digits = [("NUMBER", digit) for digit in (found["above"], found["below"]) if digit]
            return [("FRACTION", text), *digits]
        case "raised":
            exponent = ("-" if found["sign"] else "") + found["height"] + (found["part"] or "")
            return [("POWER", "^"), *_bracketed(exponent.translate(_LOWERED))]
        case "angle":
            return [("_LANGLE", text)]
        case "number":
            return [("NUMBER", text)]
        case "word" if text in vocabulary.names:
            return [("NAME", vocabulary.names[text])]
        case "word" if text == "." and re.match(r"[\w(\\]", found.string[found.end() : found.end() + 1]):
            return [("TIMES", text)]
        case "word":
            return [_FIXED[text]]
    return None


def _in_context(tokens: list[Token]) -> Iterator[Token]:
    """Tell opening bars from closing ones, calls from prefixes, and breaks from wrapped lines."""
    opened: list[str] = []
    previous = "EQUALS"
    for token, following in zip(tokens, [*tokens[1:], None], strict=False):
        kind = token.type
        if kind == "BAR":
            kind = "_RNORM" if opened[-1:] == ["_LNORM"] and previous in OPERAND_ENDS else "_LNORM"
        elif kind == "FUNCTION" and not (following and following.type in _OPENING):
            kind = {"trace": "TRACE", "sqrt": "ROOT"}.get(token.value, kind)
        elif token.value == ">" and opened[-1:] == ["_LANGLE"]:
            kind = "_RANGLE"
        elif kind == "COMMA" and not opened:
            kind = "BREAK"
        if kind in _OPENING:
            opened.append(kind)
        elif kind in _CLOSING:
            del opened[-1:]
        elif kind == "EQUALS":
            opened.clear()
        elif kind == "BREAK" and opened and token.value in ("\n", "\\\\"):
            continue
        previous = kind
        yield token.update(type=kind)
