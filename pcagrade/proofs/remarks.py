"""Strips a proof down to its mathematics.

Remarks and layout turn into spaces, so that every offset still points at what the student typed.
"""

import re
import unicodedata

from pcagrade.proofs.symbols import Vocabulary

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\r": "r", "\n": "n"}
_SWALLOWED = re.compile(
    r"[\a\b\f\v](?=[A-Za-z])|\t(?=op|imes|ext|frac|ag|hinspace|herefore|race|r *[({\[\\A-Z])"
    r"|\r(?=ight|[Vv]ert|m\b)|\n(?=onumber|otag|ewline|orm\{)"
)
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("’′‘´ʹʼ", "'")
    | dict.fromkeys("·⋅∙•×∗", "*")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\r\t", " ")
    | {"÷": "/", "∕": "/", "∑": "Σ", "Ʌ": "Λ", "ˆ": "^", "∥": "‖", "≡": "=", "\u2028": "\n"}
)

_LINE_END = r"(?=\n|\\\\|\Z)"
_REST_OF_LINE = re.compile(rf".*?{_LINE_END}")
_COMMENT = re.compile(r"(?:#|%|```|(?<!\S)//).*")
_DOUBLED_BACKSLASH = re.compile(
    r"(?<!\\)\\(?=\\(?:top|[dt]?frac|Lambda|lambda|Sigma|left|right|cdot|sqrt|math|text|begin|end|operatorname))"
)
_FONTS = r"math(?:bf|rm|sf|it|bb|cal|tt)|boldsymbol|bm|pmb|vec|operatorname\*?"
_WRAPPED_WORD = re.compile(
    rf"(\\(?:{_FONTS}) *\{{) *\\?[A-Za-z]+ *(\}})"
    r"|(\\text(?:rm|bf|sf|it)? *\{) *(?:[A-Z]|[Tt]r|[Tt]race|[Cc]ov|[Vv]ar|[LR]HS) *(\})"
)
_LAYOUT = re.compile(
    r"\\begin *\{(?:array|alignat\*?)\} *\{[^{}]{0,20}\}|\\(?:begin|end) *\{[A-Za-z]{1,20}\*?\}"
    r"|(?<=\\\\)\[[\d.]{1,5}(?:pt|em|ex|mm)\]|\\(?:left|right)\."
    rf"|\\(?:{_FONTS}|left|right|[bB]igg?[lr]?|q?quad|thinspace|(?:display|text)style|nonumber|notag|boxed"
    r"|bf|rm|sf|it|qed|qedhere|square|blacksquare|Box|checkmark)(?![A-Za-z])"
    r"|(?<!\\)\\[,;:!()\[\]]|[$&~`∎□■▪◻✓✔]|\b(?:Q\.E\.D\b\.?|QED\b|qed\b)"
)
_ANNOTATION = re.compile(r"\\(?:tag\*?|label|hspace\*?|[hv]?phantom|color|overset|underset|stackrel) *(?=\{)")
_BRACED_EQUALS = re.compile(r"(\{) *= *(\})")
_BRACE = re.compile(r"\\(?:under|over)brace *(?=\{)")
_BRACE_LABEL = re.compile(r" *[_^] *(?:\\[A-Za-z]+|[^{\s])?")
_TEXT = re.compile(r"\\(?:text(?:rm|bf|sf|it|normal)?|mbox|intertext) *(?=\{)")
_REMARK_COLUMN = re.compile(r"&&(?! *=)")
_REASONS = (
    "by|since|because|as|using|use|from|via|where|with|which|given|substituting|substitute|sub"
    "|definition|def|fact|algebra|transpose of|simplify|simplifying|expand|expanding|cyclic"
)
_REASON = re.compile(rf"(?<![^\s,;(\[])({_REASONS})\b", re.IGNORECASE)
_BRACKETED_REASON = re.compile(rf" *({_REASONS})\b", re.IGNORECASE)
_CONNECTIVE = re.compile(
    r"(?<![\w\\])(proof|claim|goal|step \d+|we (?:have|get|obtain|know|(?:want to |must )?show)(?: that)?"
    r"|so|thus|hence|therefore|then|now|next|first|finally|and|also|but|note(?: that)?|recall(?: that)?)\b:?"
    r"|=>|[⇒⟹∴]|\\(?:Rightarrow|implies|therefore|newline)\b",
    re.IGNORECASE,
)
_LINE_NUMBER = re.compile(r"^ {0,40}\d{1,2}[.):](?= +[^ /*@+-])", re.MULTILINE)
_EQUATION_NUMBER = re.compile(rf"(?<=[^-+*@/^=\s])(?: {{2,80}}|\s?\\q?quad *)\(\d{{1,2}}\) *{_LINE_END}")
_PROSE_WORD = re.compile(r"(?<![\w\\.])[A-Za-z][a-z]+(?![\w({^']|\.\w)")
_OPERATOR_WORDS = {"tr", "Tr", "trace", "sqrt", "inv"}


def restore_backslashes(text: str) -> str:
    """Undo what a Python string without the `r` prefix does to `\\top`, `\\frac`, `\\right` and `\\begin`."""
    return _SWALLOWED.sub(lambda found: "\\" + _ESCAPES[found[0]], text)


def mathematics_of(text: str, vocabulary: Vocabulary) -> str:
    """A text of the same length, without remarks, fonts or layout."""
    text = "".join(map(_plain_letter, text)).translate(_LOOKALIKES)
    for pattern in (_COMMENT, _DOUBLED_BACKSLASH, _LINE_NUMBER, _EQUATION_NUMBER):
        text = pattern.sub(_spaces, text)
    text = _WRAPPED_WORD.sub(_unwrapped, text)
    text = _BRACED_EQUALS.sub(_unwrapped, _without_annotations(text))
    text = _without_latex_remarks(text)
    text = _without_bracketed_remarks(_LAYOUT.sub(_spaces, text), vocabulary)
    return "\n".join(_without_prose(line, vocabulary) for line in text.split("\n"))


def _plain_letter(character: str) -> str:
    """Bold, italic and full-width forms become plain ones. Superscripts keep their meaning."""
    if unicodedata.decomposition(character).startswith(("<font>", "<wide>", "<noBreak>")):
        return unicodedata.normalize("NFKC", character)[0]
    return character


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _blank(text: str, start: int, end: int) -> str:
    return text[:start] + " " * (end - start) + text[end:]


def _unwrapped(found: re.Match[str]) -> str:
    text = found[0]
    for group, wrapper in enumerate(found.groups(), start=1):
        if wrapper:
            text = _blank(text, found.start(group) - found.start(), found.end(group) - found.start())
    return text


def _group_end(text: str, start: int) -> int:
    """Just past the braces that open at `start`, or `start` itself if no closed group is there."""
    depth = 0
    if text.startswith("{", start):
        for index, character in enumerate(text[start : start + 400], start=start + 1):
            depth += (character == "{") - (character == "}")
            if depth == 0:
                return index
    return start


def _line_end(text: str, start: int) -> int:
    found = _REST_OF_LINE.match(text, start)
    return found.end() if found else len(text)


def _without_annotations(text: str) -> str:
    while found := _ANNOTATION.search(text):
        text = _blank(text, found.start(), _group_end(text, found.end()))
    while found := _BRACE.search(text):
        if label := _BRACE_LABEL.match(text, _group_end(text, found.end())):
            text = _blank(text, label.start(), _group_end(text, label.end()))
        text = _blank(text, *found.span())
    return text


def _without_latex_remarks(text: str) -> str:
    while found := _REMARK_COLUMN.search(text):
        text = _blank(text, found.start(), _line_end(text, found.end()))
    while found := _TEXT.search(text):
        end = _group_end(text, found.end())
        line_end = _line_end(text, end)
        # In `\text{since } S Q = Q L` the remark runs on past its braces.
        if _REASON.search(text[found.end() + 1 : end]) and _cites_equation(text[end:line_end]):
            before = text[: found.start()].rstrip(" ")
            start = len(before) - 1 if before.endswith(("(", "[")) else found.start()
            text = _blank(text, start, line_end)
        else:
            text = _blank(text, found.start(), end)
    return text


def _cites_equation(rest: str) -> bool:
    return not _LAYOUT.sub("", rest).lstrip().startswith(("=", "+", "-"))


def _is_word(word: str, vocabulary: Vocabulary) -> bool:
    """Whether it is English. Where b and y are symbols, `by` is their product."""
    return word not in vocabulary.names and not set(word) <= {"I", *vocabulary.symbols}


def _without_bracketed_remarks(text: str, vocabulary: Vocabulary) -> str:
    """Drop `(by symmetry)` and `[S Q = Q L]`."""
    opened: list[int] = []
    for bracket in re.finditer(r"[(\[)\]\n]", text):
        if bracket[0] == "\n":
            opened.clear()
        elif bracket[0] in "([":
            opened.append(bracket.start())
        elif opened:
            start = opened.pop()
            inside = text[start + 1 : bracket.start()]
            reason = _BRACKETED_REASON.match(inside)
            if "=" in inside.replace("ord=", "") or (reason and _is_word(reason[1], vocabulary)):
                text = _blank(text, start, bracket.end())
    return text


def _without_prose(line: str, vocabulary: Vocabulary) -> str:
    words = [word for word in _PROSE_WORD.findall(line) if word not in _OPERATOR_WORDS]
    if "=" not in line and sum(_is_word(word, vocabulary) for word in words) >= 2:
        opening = _PROSE_WORD.match(line.lstrip())
        if opening and opening[0] in words and _is_word(opening[0], vocabulary):
            return " " * len(line)
    for reason in _REASON.finditer(line):
        if _is_word(reason[1], vocabulary):
            line = _blank(line, reason.start(), _line_end(line, reason.start()))
    # A connective such as "hence" ends one statement and begins the next, as a semicolon does.
    return _CONNECTIVE.sub(
        lambda found: ";".ljust(len(found[0])) if _is_word(found[1] or found[0], vocabulary) else found[0],
        line,
    )
