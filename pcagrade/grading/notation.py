"""A value as people write it outside a notebook: on paper, or at a prompt. No code is run."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from pcagrade.grading.typed import typed_values
from pcagrade.numerals import has_an_ambiguous_comma
from pcagrade.parts.base import Question
from pcagrade.parts.verdicts import Flaw

_MOST_CHARACTERS = 2000
_BRACKETED = r"[(\[]([^()\[\]]*)[)\]]"
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi", "°": "", "⟨": "(", "⟩": ")"}
)
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
# Each of these would give a value, which may not be the one that is meant.
_DOUBTS = {
    r"^(\d{1,4}([-/.])\d{1,2}\2\d{1,4}( [\d:]+)?|\d+[-.] ?[^\W\d]{3,4}\.?|[^\W\d]{3,4}-\d\d)$": (
        "It looks like a date, which a spreadsheet makes of a fraction."
    ),
    r"^\([\d.,]+\)$": "A spreadsheet may show a negative number in brackets.",
    r"\d·(?!\s*10(\^|\*\*|[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]))\d": "The raised dot could be a decimal point or a product.",
    r"/\s*[\d.]+\s*(√|sqrt|pi|π)": "It is not clear how much stands under the fraction bar.",
    r"^-?\d+-\d+/\d+$": "It could be a mixed number or a subtraction.",
    r"(?i)\b[a-z]\s?[-–]\s?[a-z]\b": "It could name two letters, or all between them.",
    r"[<>≤≥]": "It is a bound, and not a value.",
}
# The most that rounding to one figure fewer than is asked for can move a number.
_ROUNDING = 0.06


def doubt_about(text: str) -> str | None:
    return next((why for pattern, why in _DOUBTS.items() if re.search(pattern, text)), None)


def value_in(text: str, question: Question) -> Any:
    """What the text stands for, in the form of an answer; or else the text itself.

    Of "x = 7/3 ≈ 2.3" it takes the first value, which is the exact one, provided that the others agree.
    """
    if question.part.is_written or _first_reading(question, [text]) or len(text) > _MOST_CHARACTERS:
        return text
    sides = (side.strip() for side in re.split("[=≈~]", re.sub(r"^\s*[^\W\d]\w*\s*[=≈~]", "", text)))
    found = [each for side in sides if (each := _first_reading(question, _readings(side)))]
    return found[0][0] if found and all(_agree(found[0][1], other) for _, other in found[1:]) else text


def _first_reading(question: Question, readings: Iterable[Any]) -> tuple[Any, Any] | None:
    """With the value that the part makes of it."""
    for reading in readings:
        with suppress(Flaw):
            return reading, question.part.read_again(reading, question)
    return None


def _agree(value: Any, other: Any) -> bool:
    if isinstance(value, str) or np.shape(value) != np.shape(other):
        return repr(value) == repr(other)
    return bool(np.allclose(other, value, rtol=_ROUNDING, atol=0))


def _readings(text: str) -> Iterator[Any]:
    yield text
    if has_an_ambiguous_comma(text):
        return
    text = re.sub(r"[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: f"^{power[0].translate(_RAISED)}", text.translate(_SIGNS))
    text = re.sub(r"\s*(\^?T|ᵀ|')$", "", re.sub(r"(?<=\d),(?=\d+\s*[*x]\s*10)", ".", text))
    for spelling in _spellings(text):
        spelling = re.sub(r"√\s*([\d.]+)", r"sqrt(\1)", spelling).replace("√", "sqrt").replace("^", "**")
        spelling = re.sub(r"(?<=[\d)])\s*(?:x\s*(?=10\*\*)|(?=sqrt|pi))", "*", spelling)
        if "answer" in (found := typed_values([f"answer = {spelling}"])):
            yield found["answer"]


def _spellings(text: str) -> Iterator[str]:
    """As Python. Where something else parts the numbers, a comma between digits marks decimals."""
    if re.search(r";|\d,?\s+[-+]?\d", text) and not re.search(r"\.|,[-+]?\d+,\S|,[-+]", text):
        text = re.sub(r"(?<=\d),(?=\d)", ".", text)
    rows = re.findall(_BRACKETED, text)
    if len(rows) < 2 or re.sub(rf"{_BRACKETED}|and|[\s,;{{}}\[\]]", "", text):
        rows = re.split(r"[;\n]", (rows[0] if re.fullmatch(_BRACKETED, text) else text).strip())
    if len(rows) > 1:
        yield ", ".join(f"[{_entries(row)}]" for row in rows)
    elif _entries(rows[0]) != rows[0]:
        yield _entries(rows[0])
    # As in "(1, 2)/√5", or with the factor in front.
    scaled = re.sub(r"[(\[]([^()\[\]]*[,;][^()\[\]]*)[)\]]", lambda row: f"[{_entries(row[1])}]", text)
    yield re.sub(r"(?<=[\d)])\s*(?=\[)", "*", scaled)
    yield text


def _entries(row: str) -> str:
    """With commas between them. A sign that touches its number starts a new one."""
    return re.sub(r"(?<=[\d)])\s+(?=[-+]?[\d.√])|;", ", ", row.strip())
