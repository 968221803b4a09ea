"""Answers as people write them outside a notebook: on paper, or at a prompt. No code is run."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from pcagrade.files import digest_of
from pcagrade.grading.marking import MAX_SHOWN, MarkedWork
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.grading.typed import typed_values
from pcagrade.numerals import has_an_ambiguous_comma
from pcagrade.parts.base import Part, Question
from pcagrade.parts.verdicts import Cause, Flaw, Hold, Status, Verdict, correct
from pcagrade.sandbox import LiveSession

# The file of a hand-in that was typed in from paper.
TYPED_IN = "typed-in.py"
# In place of a proof or an essay: the points that a person gave it, or that one has yet to.
GIVEN = re.compile(r"(\S+) of (\S+) points")
TO_MARK = "?"
_MOST_CHARACTERS = 2000
_BRACKETED = r"[(\[]([^()\[\]]*)[)\]]"
_SIGNS = str.maketrans(
    {"−": "-", "–": "-", "×": "*", "·": "*", "÷": "/", "π": "pi", "°": "", "⟨": "(", "⟩": ")"}
)
_RAISED = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")
# What a spreadsheet makes of 1/2. As arithmetic it would give a number.
_DATE = re.compile(r"\d{1,4}([-/.])\d{1,2}\1\d{1,4}( [\d:]+)?|\d+[-.] ?[^\W\d]{3,4}\.?|[^\W\d]{3,4}-\d\d")


def value_in(text: str, question: Question) -> Any:
    """The first reading of the text that has the form of an answer, or else the text itself."""
    for reading in () if question.part.is_written else _readings(text):
        with suppress(Flaw):
            question.part.read_again(reading, question)
            return reading
    return text


def _readings(text: str) -> Iterator[Any]:
    yield text
    if len(text) > _MOST_CHARACTERS or _DATE.fullmatch(text) or has_an_ambiguous_comma(text):
        return
    # This is how a spreadsheet may show a negative number.
    if re.fullmatch(r"\([\d.]+\)", text):
        return
    # As in "k = 3" and "7/8 ≈ 0.875".
    text = re.sub(r"[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda power: f"^{power[0].translate(_RAISED)}", text.translate(_SIGNS))
    yield (text := re.sub(r"\s*(\^?T|ᵀ|')$", "", re.split("[=≈~]", text)[-1].strip()))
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


def grade_writing(paper: Paper, written: Mapping[str, str]) -> Result:
    """Marks what was typed in from a paper. What cannot be read is held, as the slip may be the typist's."""
    values = {
        question.part.name: value_in(text, question)
        for question in paper.questions.values()
        if (text := written.get(question.part.name)) and not _persons_verdict(question.part, text)
    }
    sources = [f"{name} = {value!r}" for name, value in values.items()]
    parts = []
    for result in MarkedWork(paper, LiveSession(values), sources).results():
        part = paper.questions[result.id].part
        parts.append(_as_on_paper(result, part, written.get(part.name, "")))
    return Result(paper.assignment, paper.student, tuple(parts), file=TYPED_IN)


def _as_on_paper(result: PartResult, part: Part, text: str) -> PartResult:
    if not text:
        hint = part.hint or "Write down how far you get."
        return replace(result, verdict=Verdict(Status.MISSING, "No answer was written.", hint=hint))
    if verdict := _persons_verdict(part, text):
        return replace(result, verdict=verdict, answer="On the paper.", answer_digest=digest_of(text))
    result = replace(result, answer=text[:MAX_SHOWN])
    if result.verdict.status is not Status.UNREADABLE or result.holds:
        return result
    cause = "It looks like a date, which a spreadsheet makes of a fraction." if _DATE.fullmatch(text) else ""
    message = f"What was typed in cannot be read. {cause or result.verdict.message}"
    verdict = replace(result.verdict, hint=part.instruction_without_code or "Ask your marker.")
    return replace(
        result, verdict=verdict, holds=(Hold(Cause.NOTATION, message, "A person will look at your paper."),)
    )


def _persons_verdict(part: Part, text: str) -> Verdict | None:
    if part.is_written and text == TO_MARK:
        return Verdict(Status.MANUAL, "A person will mark this on the paper.")
    if not (part.is_written and (given := GIVEN.fullmatch(text))):
        return None
    points, most, message = float(given[1]), float(given[2]), "A person marked this on the paper."
    if points == most:
        return correct(message)
    status = Status.PARTIAL if points else Status.WRONG
    return Verdict(status, message, points / most, "See the marker's notes on your paper.")
