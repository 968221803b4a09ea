"""Marking every part of a paper from a running submission."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pcagrade.grading.paper import Paper
from pcagrade.grading.result import PartResult
from pcagrade.grading.typed import typed_values
from pcagrade.parts.base import Attempt
from pcagrade.parts.forms import shown
from pcagrade.parts.verdicts import Status, Verdict
from pcagrade.sandbox import Answers, CellFailure, Ending

_MAX_SHOWN = 20_000


def mark(paper: Paper, answers: Answers, sources: Sequence[str]) -> tuple[PartResult, ...]:
    """`sources` is the code of the cells that `answers` ran."""
    return _Marking(paper, answers, sources).results()


def fault_verdict(error: BaseException) -> Verdict:
    message = f"The grader failed here, through no fault of yours ({type(error).__name__}: {error})."
    return Verdict(Status.GRADER_ERROR, message, hint="This will be marked again.")


class _Marking:
    def __init__(self, paper: Paper, answers: Answers, sources: Sequence[str]) -> None:
        self.answers, self.sources = answers, sources
        names = {part: question.part.name for part, question in paper.questions.items()}
        found = answers.read(list(dict.fromkeys(names.values())))
        self.attempts = {
            part: Attempt(paper.questions[part], self, name, found.get(name)) for part, name in names.items()
        }

    @cached_property
    def typed(self) -> dict[str, Any]:
        return typed_values(self.sources)

    def results(self) -> tuple[PartResult, ...]:
        for attempt in self.attempts.values():
            attempt.verdict = self._unanswered(attempt) or attempt.question.part.take(attempt)
        pending = [attempt for attempt in self.attempts.values() if attempt.verdict is None]
        # Every call whose outcome is shown comes before the first hidden one, which code could remember.
        for public in (True, False):
            for attempt in pending:
                attempt.question.part.try_out(attempt, public)
        for attempt in pending:
            try:
                attempt.verdict = attempt.question.part.mark(attempt)
            except Exception as error:  # A fault in one judge must not cost the other parts.
                attempt.verdict = fault_verdict(error)
        for attempt in pending:
            assert attempt.verdict is not None
            attempt.verdict = attempt.question.part.reconsider(attempt, attempt.verdict)
        return tuple(map(_result, self.attempts.values()))

    def _unanswered(self, attempt: Attempt) -> Verdict | None:
        answer = attempt.found
        if not (answer is None or answer is ... or (isinstance(answer, str) and not answer.strip())):
            return None
        for failure in reversed(self.answers.failures):
            if attempt.name in failure.names:
                failure = _root_cause(failure, self.answers.failures)
                status = Status.TIMEOUT if failure.kind is Ending.timeout else Status.ERROR
                place = f"{failure.label}, line {failure.line}"
                message = f"The code that it depends on stopped at {place}: {failure.message}"
                return Verdict(status, message, hint="Restart the kernel and run everything from the top.")
        return Verdict(Status.MISSING, f"No answer called {attempt.name} was found.")


def _result(attempt: Attempt) -> PartResult:
    part, verdict, value = attempt.question.part, attempt.verdict, attempt.value
    assert verdict is not None
    is_blank = verdict.status is Status.MISSING or attempt.found is None or attempt.found is ...
    text = "" if is_blank else part.shown(attempt)
    # A function's behaviour may change through its helpers while its own text stays the same.
    behaviour = [call.ending or shown(call.value) for call in attempt.calls[:1]]
    return PartResult(
        part.id,
        part.points,
        verdict,
        text[:_MAX_SHOWN],
        value.tolist() if hasattr(value, "tolist") else value,
        hashlib.sha256(ascii((text, behaviour)).encode()).hexdigest()[:16],
    )


def _root_cause(failure: CellFailure, failures: Sequence[CellFailure]) -> CellFailure:
    """The earlier failure that left a name undefined, if that is all that went wrong here."""
    for earlier in reversed(failures[: failures.index(failure)]):
        if any(f"NameError: name {name!r}" in failure.message for name in earlier.names):
            failure = earlier
    return failure
