"""The one path from a submission to a result."""

import math
import pickle
import re
import shutil
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, replace

from pcagrade.grading.doubts import Doubts
from pcagrade.grading.machine import machine_of
from pcagrade.grading.marking import MarkedWork, fault_verdict
from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult, Result
from pcagrade.grading.search import SETTLED, Search
from pcagrade.grading.strays import Strays
from pcagrade.intake.submission import Submission
from pcagrade.parts.verdicts import Cause, Hold, Status, Verdict
from pcagrade.plain import PUBLIC_CASES, Record
from pcagrade.sandbox import Answers, Limits, Worker
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import MEGABYTE
from pcagrade.sandbox.transcript import Recorder, Replay, Transcript

_MAX_NOTICES = 10
# Errors that no version of any library is spared.
_FAILS_ANYWHERE = re.compile(
    r"\b(Name|UnboundLocal|Syntax|Indentation|Index|ZeroDivision)Error|only (size|length)-1 arrays"
    r"|with a sequence|broadcast|not aligned|mismatch in its core"
)


def grade(
    paper: Paper, submission: Submission, worker: Worker, limits: Limits, deadline: float = math.inf
) -> Result:
    """Never raises for a fault of the submission's or of ours; ours gives `grader_error`."""
    return grade_and_record(paper, submission, worker, limits, deadline)[0]


def grade_and_record(
    paper: Paper, submission: Submission, worker: Worker, limits: Limits, deadline: float = math.inf
) -> tuple[Result, Transcript | None]:

    def given(exercise: str) -> Record:
        if exercise == PUBLIC_CASES:
            suites = paper.suites.items()
            return Record({part: [case.args for case in suite.public_half().cases] for part, suite in suites})
        return paper.variants[exercise].given

    names = list(dict.fromkeys(question.part.name for question in paper.questions.values()))
    try:
        with worker.session(submission.program, limits, given, names, deadline) as session:
            recorder = Recorder(session, worker.confinement, worker.python)
            parts = _marked(paper, submission, recorder, worker.python)
    except Exception as error:
        return replace(uniform_result(paper, fault_verdict(error)), file=submission.name), None
    if any(part.stopped for part in parts):
        parts = _unless_short_of_space(parts, limits)
    result = _result(paper, submission, parts, session, worker.confinement)
    return result, None if result.grader_failed else recorder.transcript


@dataclass(frozen=True)
class EarlierRun:
    """Of a run of the same work. `unchanged` has its marks in the exercises that are still as they were.

    `same_judge` has those of the other exercises' functions whose judges and cases are.
    """

    transcript: bytes
    unchanged: tuple[PartResult, ...]
    same_judge: tuple[PartResult, ...]


def grade_again(paper: Paper, submission: Submission, earlier: EarlierRun) -> Result | None:
    """What `grade` would give, or None if that needs the code to run."""
    transcript: Transcript = pickle.loads(earlier.transcript)
    built_on = {name for each in paper.questions.values() for name in getattr(each.private, "builds_on", ())}
    alone = (
        each
        for each in earlier.same_judge
        if paper.questions[each.id].part.name in transcript.left_out and each.id not in built_on
    )
    kept = {part.id: part for part in (*earlier.unchanged, *alone)}
    # A file that answers nothing is held as a whole, which may no longer be so.
    if all(part.status is Status.MISSING or part.holds for part in kept.values()):
        kept = {}
    replay, wanted = Replay(transcript), paper.with_related(paper.questions.keys() - kept.keys())
    try:
        anew = _marked(paper, submission, replay, transcript.python, wanted)
    except Exception:  # A real run reports it, if it was more than a gap.
        return None
    parts = tuple(map((kept | {part.id: part for part in anew}).__getitem__, paper.questions))
    return None if replay.has_gaps else _result(paper, submission, parts, replay, transcript.confinement)


def _result(
    paper: Paper, submission: Submission, parts: tuple[PartResult, ...], answers: Answers, confinement: str
) -> Result:
    if paper.solutions and all(part.status is Status.MISSING for part in parts):
        parts = tuple(replace(part, holds=(_answers_nothing(paper, submission),)) for part in parts)
    return Result(
        paper.assignment,
        paper.student,
        parts,
        file=submission.name,
        confinement=confinement,
        notices=tuple(f"{fail.place}: {fail.message}" for fail in answers.failures[:_MAX_NOTICES]),
        typed_ids=answers.typed_ids,
    )


def _marked(
    paper: Paper,
    submission: Submission,
    answers: Answers,
    python: Interpreter,
    only: Collection[str] | None = None,
) -> tuple[PartResult, ...]:
    parts = [question.part for question in paper.questions.values()]
    broken = {
        name for fail in answers.failures if fail.message.startswith("SyntaxError") for name in fail.names
    }
    marks = MarkedWork(paper, answers, [cell.source for cell in submission.program.cells], only)
    search = Search(marks, Strays(submission, parts, paper.handout, broken), is_graded=bool(paper.solutions))
    doubts = Doubts(submission, answers.failures, machine_of(python))
    for part in list(marks.attempts):
        attempt = search.look_for(part)
        if attempt.verdict and attempt.verdict.status not in SETTLED:
            doubts.blame(attempt)
            attempt.hold = attempt.hold or (doubts.hold(attempt) if paper.solutions else None)
    results = search.results()
    # Each attempt refers back to `marks`, and that cycle would keep this student's arrays alive.
    marks.attempts.clear()
    return results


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
    hint = "Open the file that you handed in, to see that it is whole. Run `pcagrade check` on it first."
    result = uniform_result(paper, Verdict(Status.UNREADABLE, reason, hint=hint), Hold(Cause.FILE, reason))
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
    if not any(cause.yields_to_retry for cause in causes) or other.verdict.credit < held.verdict.credit:
        return held
    is_better = other.verdict.credit > held.verdict.credit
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
