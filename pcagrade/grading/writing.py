"""Marking answers that were typed in from paper. No code is run."""

import re
from collections.abc import Mapping
from dataclasses import replace

from pcagrade.files import digest_of
from pcagrade.grading.marking import MAX_SHOWN, MarkedWork
from pcagrade.grading.notation import doubt_about, value_in
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.parts.base import Part
from pcagrade.parts.verdicts import Cause, Hold, Status, Verdict, correct
from pcagrade.sandbox import LiveSession

# The file of a hand-in that was typed in from paper.
TYPED_IN = "typed-in.py"
# In place of a proof or an essay: the points that a person gave it, or that one has yet to.
GIVEN = re.compile(r"(\S+) of (\S+) points")
TO_MARK = "?"
# The numbers of the days that a spreadsheet takes a fraction for, which show if the cell is then made text.
_DAY_NUMBER = re.compile(r"4[5-9]\d{3}|5[0-4]\d{3}")


def grade_writing(paper: Paper, written: Mapping[str, str]) -> Result:
    """Marks what was typed in from a paper. What cannot be read is held, as the slip may be the typist's."""
    values = {
        each.part.name: value_in(text, each)
        for each in paper.questions.values()
        if (text := written.get(each.part.name))
        and not (_persons_verdict(each.part, text) or _doubt(each.part, text))
    }
    sources = [f"{name} = {value!r}" for name, value in values.items()]
    parts = []
    for result in MarkedWork(paper, LiveSession(values), sources).results():
        part = paper.questions[result.id].part
        parts.append(_as_on_paper(result, part, written.get(part.name)))
    return Result(paper.assignment, paper.student, tuple(parts), file=TYPED_IN)


def _doubt(part: Part, text: str) -> str | None:
    return None if part.is_written else doubt_about(text)


def _as_on_paper(result: PartResult, part: Part, text: str | None) -> PartResult:
    def held(message: str) -> PartResult:
        verdict = Verdict(
            Status.UNREADABLE, message, hint=part.instruction_without_code or "Ask your marker."
        )
        hold = Hold(Cause.NOTATION, message, "A person will look at your paper.")
        return replace(result, verdict=verdict, holds=(hold,))

    if text is None:
        return held("This part was not asked for when the answers were typed in.")
    if not text:
        hint = part.hint or "Write down how far you get."
        return replace(result, verdict=Verdict(Status.MISSING, "No answer was written.", hint=hint))
    result, verdict = replace(result, answer=text[:MAX_SHOWN], answer_digest=digest_of(text)), result.verdict
    if given := _persons_verdict(part, text):
        return replace(result, verdict=given, answer="On the paper.")
    if verdict.status is Status.WRONG and not verdict.mistake and _DAY_NUMBER.fullmatch(text):
        return held("This may be the number of a date, which a spreadsheet makes of a fraction.")
    if doubt := _doubt(part, text):
        return held(f"What was typed in is not clear. {doubt}")
    if verdict.status is Status.UNREADABLE and not result.holds:
        return held(f"What was typed in cannot be read. {verdict.message}")
    return result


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
