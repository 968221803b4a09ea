"""Strips a proof down to its mathematics.

Remarks and layout turn into spaces, so that every offset still points at what the student typed.
"""

import re
import unicodedata

from pcagrade.proofs.prose import REASON, blank, line_end, without_prose
from pcagrade.proofs.symbols import Vocabulary

_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\v": "v", "\t": "t", "\r": "r", "\n": "n"}
_SWALLOWED = re.compile(
    r"[\a\b\f\v](?=[A-Za-z])|\t(?=op|imes|ext|frac|ag|hinspace|herefore|race|r *[({\[\\A-Z])"
    r"|\r(?=ight|angle|[Vv]ert|m\b)|\n(?=onumber|otag|ewline|orm\{)"
)
_LOOKALIKES = str.maketrans(
    dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys("’′‘´ʹʼ", "'")
    | dict.fromkeys("·⋅∙•×∗", "*")
    | dict.fromkeys("\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\r\t", " ")
    | {"÷": "/", "∕": "/", "∑": "Σ", "Ʌ": "Λ", "ˆ": "^", "∥": "‖", "≡": "=", "\u2028": "\n"}
)

_COMMENT = re.compile(
    r"(?:#|%|```|(?<!\S)//|←|(?<!\S)(?:<--?|--)(?= [A-Za-z ,.]+$)(?= [A-Za-z][a-z]{2})).*", re.MULTILINE
)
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
    rf"|\\(?:{_FONTS}|left|right|[bB]igg?[lr]?|q?quad|thinspace|(?:display|text)style|nonumber|notag"
    r"|bf|rm|sf|it|qed|qedhere|square|blacksquare|Box|checkmark)(?![A-Za-z])"
    r"|(?<!\\)\\[,;:!()\[\]]|[$&~`∎□■▪◻✓✔]|\b(?i:Q\.E\.D\b\.?|QED\b)"
)
_ANNOTATION = re.compile(r"\\(?:tag\*?|label|hspace\*?|[hv]?phantom|color|overset|underset|stackrel) *(?=\{)")
_BRACED_EQUALS = re.compile(r"(\{) *= *(\})")
_BOX = re.compile(r"\\boxed *(?=\{)")
_BRACE = re.compile(r"\\(?:under|over)brace *(?=\{)")
_BRACE_LABEL = re.compile(r" *[_^] *(?:\\[A-Za-z]+|[^{\s])?")
_TEXT = re.compile(r"\\(?:text(?:rm|bf|sf|it|normal)?|mbox|intertext) *(?=\{)")
_REMARK_COLUMN = re.compile(r"&&(?! *=)")
_LINE_NUMBER = re.compile(r"^ {0,40}(?:[Ss]tep \d{1,2}[.:]?|\d{1,2}[.):](?= +[^ /*@+-]))", re.MULTILINE)
_EQUATION_NUMBER = re.compile(r"(?<=[^-+*@/^=\s])(?: {2,80}|\s?\\q?quad *)\(\d{1,2}\) *(?=\n|\\\\|\Z)")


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
    return without_prose(_LAYOUT.sub(_spaces, text), vocabulary)


def _plain_letter(character: str) -> str:
    """Bold, italic and full-width forms become plain ones. Superscripts keep their meaning."""
    if unicodedata.decomposition(character).startswith(("<font>", "<wide>", "<noBreak>")):
        return unicodedata.normalize("NFKC", character)[0]
    return character


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _unwrapped(found: re.Match[str]) -> str:
    text = found[0]
    for group, wrapper in enumerate(found.groups(), start=1):
        if wrapper:
            text = blank(text, found.start(group) - found.start(), found.end(group) - found.start())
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


def _without_annotations(text: str) -> str:
    while found := _ANNOTATION.search(text):
        text = blank(text, found.start(), _group_end(text, found.end()))
    while found := _BOX.search(text):
        if (end := _group_end(text, found.end())) > found.end():
            text = blank(blank(text, end - 1, end), found.end(), found.end() + 1)
        text = blank(text, *found.span())
    while found := _BRACE.search(text):
        if label := _BRACE_LABEL.match(text, _group_end(text, found.end())):
            text = blank(text, label.start(), _group_end(text, label.end()))
        text = blank(text, *found.span())
    return text


def _without_latex_remarks(text: str) -> str:
    while found := _REMARK_COLUMN.search(text):
        text = blank(text, found.start(), line_end(text, found.end()))
    while found := _TEXT.search(text):
        end = _group_end(text, found.end())
        stop = line_end(text, end)
        # In `\text{since } S Q = Q L` the remark runs on past its braces.
        if REASON.search(text[found.end() + 1 : end]) and _cites_equation(text[end:stop]):
            before = text[: found.start()].rstrip(" ")
            start = len(before) - 1 if before.endswith(("(", "[")) else found.start()
            text = blank(text, start, stop)
        else:
            text = blank(text, found.start(), end)
    return text


def _cites_equation(rest: str) -> bool:
    return not _LAYOUT.sub("", rest).lstrip().startswith(("=", "+", "-"))
