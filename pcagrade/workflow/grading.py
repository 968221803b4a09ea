"""Grading a class, and trying held work again in another environment."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.grading.environments import candidates, described, interpreter_of
from pcagrade.grading.result import Result
from pcagrade.parts.verdicts import Cause
from pcagrade.records.events import HandIn
from pcagrade.records.standings import State
from pcagrade.release.stored import Release
from pcagrade.sandbox import Worker
from pcagrade.workflow.moves import Move
from pcagrade.workflow.receiving import given_by_hand, receive
from pcagrade.workflow.update import Running, Update, Updater


@dataclass(frozen=True)
class Graded:
    """`students` are those whom the call was about."""

    release: Release
    students: set[str]
    update: Update

    @property
    def has_grader_errors(self) -> bool:
        ours = (each for each in self.update.standings if each.student.id in self.students)
        return any(standing.state is State.GRADER_ERROR for standing in ours)


def grade_class(
    course: Course,
    name: str,
    running: Running,
    path: Path | None = None,
    student: str | None = None,
    times: Path | None = None,
    dry_run: bool = False,
    on_result: Callable[[Result], object] | None = None,
) -> Graded:
    """Stores what is new at `path`, if that is given, and marks whatever is new or changed."""
    with course.locked(), tempfile.TemporaryDirectory(prefix="pcagrade-") as scratch:
        running = replace(running, private=(Path(scratch), *([path.resolve()] if path else [])))
        updater = Updater(course, name, running, dry_run=dry_run, staged=Path(scratch) / "staged")
        release, ledger = updater.release, updater.ledger
        if path is None and not ledger.handins:
            raise InputError(f"{name} has no stored hand-ins yet. Give the path of a download.")
        receipt = receive(course, release, ledger, path, student, times)
        if not dry_run:
            receipt.keep()
        only = receipt.students if student else None
        return Graded(release, receipt.students, updater.update(only, None, receipt.passed_over, on_result))


def grade_files(
    course: Course,
    name: str,
    running: Running,
    student: str,
    files: Mapping[str, bytes],
    like: HandIn | None,
    by: str,
) -> Update:
    """Makes these files the student's work, as `grade --student` does, and marks it."""
    with course.locked():
        updater = Updater(course, name, running)
        given_by_hand(updater.release, updater.ledger, student, files, like).keep(by)
        return updater.update(only={student})


@dataclass(frozen=True)
class Retried:
    """`tried` describes each environment that was used, and `failures` says why others could not be made."""

    tried: list[str]
    failures: list[str]
    moves: list[Move]
    update: Update


def retry(course: Course, name: str, running: Running, python: str | None, extras: Sequence[str]) -> Retried:
    """Runs held work in one second environment after another, until none is left that could help."""
    with course.locked():
        updater = Updater(course, name, running)
        done = updater.update()
        tried, failures, moves = [], [], list(done.moves)
        untried = candidates(python, tuple(extras))
        # One environment may bring another cause to light.
        while environment := next((each for each in untried if untried[each] & _causes(done)), None):
            del untried[environment]
            try:
                interpreter = interpreter_of(environment)
                # Shows that it can be confined, while the reason why not can still be told.
                with Worker(confined=running.confined, python=interpreter):
                    tried.append(described(interpreter, environment.extras))
            except InputError as error:
                failures.append(
                    f"Python {environment.python} with its {environment.libraries} libraries: {error}"
                )
                continue
            done = updater.update(retry_in=environment)
            moves += done.moves
    if failures and not tried:
        raise InputError(f"Nothing could be tried. {failures[-1]}")
    return Retried(list(dict.fromkeys(tried)), failures, moves, done)


def _causes(done: Update) -> set[Cause]:
    results = (standing.result for standing in done.standings if standing.result)
    return {hold.cause for result in results for part in result.parts if part.is_held for hold in part.holds}
