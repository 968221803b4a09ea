"""The one path from a submission to a result."""

import math
import re
import shutil
import tempfile
from dataclasses import replace
from itertools import islice

from pcagrade.grading.doubts import Doubts
from pcagrade.grading.machine import machine_of
from pcagrade.grading.marking import MAX_SHOWN, MarkedWork, fault_verdict, is_blank
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.grading.strays import Strays
from pcagrade.intake.programs import Note
from pcagrade.intake.submission import Submission
from pcagrade.parts.base import Attempt
from pcagrade.parts.verdicts import Cause, Hold, Status, Verdict
from pcagrade.plain import PUBLIC_CASES, Record
from pcagrade.sandbox import Limits, Session, Worker
from pcagrade.sandbox.records import MEGABYTE

_MAX_NOTICES = 10
_MOST_TRIES = 50
_NUMBER = re.compile(r"(?<![\w.])-?\d*\.?\d+(?:[eE][+-]?\d+)?")
# Errors that no version of any library is spared.
_FAILS_ANYWHERE = re.compile(
    r"\b(Name|UnboundLocal|Syntax|Indentation|Index|ZeroDivision)Error|only (size|length)-1 arrays"
    r"|with a sequence|broadcast|not aligned|mismatch in its core"
)
_NEED_NO_HOLD = (Status.CORRECT, Status.MANUAL)
_WORTH_NO_DOUBT = (Status.CORRECT, Status.MANUAL, Status.UNCHECKED, Status.GRADER_ERROR)


def grade(
    paper: Paper, submission: Submission, worker: Worker, limits: Limits, deadline: float = math.inf
) -> Result:
    """Never raises for a fault of the submission's or of ours; ours gives `grader_error`."""

    def given(exercise: str) -> Record:
        if exercise == PUBLIC_CASES:
            suites = paper.suites.items()
            return Record({part: [case.args for case in suite.public_half().cases] for part, suite in suites})
        return paper.variants[exercise].given

    names = list(dict.fromkeys(question.part.name for question in paper.questions.values()))
    try:
        with worker.session(submission.program, limits, given, names, deadline) as session:
            parts = _marked(paper, submission, session, worker)
    except Exception as error:
        return replace(uniform_result(paper, fault_verdict(error)), file=submission.name)
    if any(part.stopped for part in parts):
        parts = _unless_short_of_space(parts, limits)
    if paper.solutions and all(part.status is Status.MISSING for part in parts):
        parts = tuple(replace(part, holds=(_answers_nothing(paper, submission),)) for part in parts)
    return Result(
        paper.assignment,
        paper.student,
        parts,
        file=submission.name,
        confinement=worker.confinement,
        notices=tuple(f"{fail.place}: {fail.message}" for fail in session.failures[:_MAX_NOTICES]),
        typed_ids=session.typed_ids,
    )


def _marked(paper: Paper, submission: Submission, session: Session, worker: Worker) -> tuple[PartResult, ...]:
    parts = [question.part for question in paper.questions.values()]
    strays = Strays(submission, parts, paper.handout)
    broken = {
        name for fail in session.failures if fail.message.startswith("SyntaxError") for name in fail.names
    }
    written = {
        part.name: strays.written(part) or (strays.misquoted(part) if part.name in broken else "")
        for part in parts
        if part.is_written
    }
    marks = MarkedWork(paper, session, [cell.source for cell in submission.program.cells], written)
    doubts = Doubts(submission, session.failures, machine_of(worker.python))
    misplaced = {}
    for part_id, attempt in marks.attempts.items():
        assert attempt.verdict is not None
        if attempt.verdict.status in _WORTH_NO_DOUBT:
            continue
        part, found = attempt.question.part, attempt.found
        points_elsewhere = part.is_written and isinstance(found, str) and not part.may_be_in(found)
        is_unanswered = attempt.verdict.status is Status.MISSING or is_blank(found) or points_elsewhere
        if is_unanswered and (note := _stray_answer(attempt, strays, marks)):
            other = marks.tried(attempt, attempt.name, note.text) if part.is_written else None
            is_a_document = note.label in submission.documents
            if other and other.verdict and other.verdict.status in _NEED_NO_HOLD and not is_a_document:
                marks.attempts[part_id] = other
                continue
            message = (
                f"The answer's own cell has no answer, but {note.label} has text that may be the answer."
            )
            hint = "Put it in the answer's own cell."
            attempt.hold, misplaced[part_id] = Hold(Cause.MISPLACED, message, hint), note.text
            if not paper.solutions:
                attempt.verdict = replace(
                    attempt.verdict, status=Status.UNREADABLE, message=message, hint=hint
                )
        doubts.blame(attempt)
        attempt.hold = attempt.hold or (doubts.hold(attempt) if paper.solutions else None)
    results = (
        replace(part, answer=misplaced[part.id][:MAX_SHOWN]) if part.id in misplaced else part
        for part in marks.results()
    )
    # Each attempt refers back to `marks`, and that cycle would keep this student's arrays alive.
    marks.attempts.clear()
    # A self-check holds nothing: the student is there to mend it.
    return tuple(part if paper.solutions else replace(part, holds=()) for part in results)


def _stray_answer(attempt: Attempt, strays: Strays, marks: MarkedWork) -> Note | None:
    """Text anywhere that holds the right answer, or else text beside the answer's cell that may hold one."""
    part, key = attempt.question.part, attempt.question.key
    # Only a right number can be told from chat, and a wrong one would earn nothing.
    if key and part.telltale and isinstance(key.value, float):
        scales = (1, 100) if part.telltale.share else (1,)
        for note in strays.anywhere(part):
            values = (float(text) / scale for text in _NUMBER.findall(note.text) for scale in scales)
            if any(part.telltale.matches(value, key.value) for value in values):
                return note
        return None
    if part.is_written and not part.by_hand:
        chains = (note for note in strays.anywhere(part) if "=" in note.text)
        for note in islice(chains, _MOST_TRIES):
            verdict = marks.tried(attempt, attempt.name, note.text).verdict
            if verdict and verdict.status is Status.CORRECT:
                return note
    return strays.beside(part)


def _answers_nothing(paper: Paper, submission: Submission) -> Hold:
    other = submission.typed_start[0]
    what = "answers nothing" if other in (None, paper.assignment) else f"is the handout of {other}"
    return Hold(
        Cause.FILE, f"{submission.name} {what}, so it may be the wrong file.", "Hand in the right one."
    )


def _unless_short_of_space(parts: tuple[PartResult, ...], limits: Limits) -> tuple[PartResult, ...]:
    if shutil.disk_usage(tempfile.gettempdir()).free >= limits.scratch_mb * MEGABYTE:
        return parts
    message = "This could not be marked, because the grader's temporary folder is short of space."
    ours = Verdict(Status.GRADER_ERROR, message, hint="This will be marked again.")
    return tuple(replace(part, verdict=ours, holds=()) if part.stopped else part for part in parts)


def uniform_result(paper: Paper, verdict: Verdict, *holds: Hold) -> Result:
    questions = paper.questions.items()
    parts = tuple(
        PartResult(part, question.part.points, verdict, holds=holds) for part, question in questions
    )
    return Result(paper.assignment, paper.student, parts)


def unreadable_result(paper: Paper, reason: str) -> Result:
    result = uniform_result(paper, Verdict(Status.UNREADABLE, reason), Hold(Cause.FILE, reason))
    return replace(result, unreadable=reason)


def with_second_opinion(first: Result, second: Result, where: str) -> Result:
    """`first`, with each part that another environment could settle taken from that one's result."""
    parts = tuple(_reconciled(*pair, where) for pair in zip(first.parts, second.parts, strict=True))
    if parts == first.parts:
        return first
    tried = (*first.retried_with, where)
    return replace(
        first, parts=parts, notices=second.notices, confinement=second.confinement, retried_with=tried
    )


def _reconciled(held: PartResult, other: PartResult, where: str) -> PartResult:
    causes = {hold.cause for hold in held.holds}
    if not any(cause.yields_to_retry for cause in causes) or other.provisional < held.provisional:
        return held
    is_better = other.provisional > held.provisional
    # Other errors there may be that environment's doing, as the first was this one's.
    has_stopped = other.stopped and not _FAILS_ANYWHERE.search(other.verdict.message)
    if has_stopped or other.status is Status.GRADER_ERROR or other.may_yield_to_retry:
        unseen = tuple(hold for hold in other.holds if hold.cause not in causes)
        return replace(other if is_better else held, holds=(*held.holds, *unseen))
    # Code that answers True here and False there would otherwise get two guesses.
    if is_better and isinstance(held.value, bool | int | str) and repr(held.value) != "0":
        message = (
            f"The code answers {held.value!r} on the grader's machine, and {other.value!r} with {where}."
        )
        return replace(held, holds=(Hold(Cause.TWO_ANSWERS, message, "Type the answer that you mean."),))
    return other
