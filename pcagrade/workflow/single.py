"""Grading one student, with nothing stored."""

import math
from dataclasses import replace
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.grading.grade import grade as grade_submission
from pcagrade.grading.grade import unreadable_result
from pcagrade.grading.result import Result
from pcagrade.intake.archives import UnreadableSubmission
from pcagrade.intake.submission import Submission, gather
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Entry, Release
from pcagrade.sandbox import Limits, Worker
from pcagrade.workflow.opening import open_ledger, open_release
from pcagrade.workflow.update import Running, Updater


def read_work(release: Release, entry: Entry, path: Path) -> Submission | str:
    """The submission at `path`, or why it cannot be read."""
    try:
        return release.scheme.read_work(
            entry, gather(path, release.assignment.settings.files, with_helpers=True)
        )
    except UnreadableSubmission as reason:
        return str(reason)


def grade_with(
    worker: Worker,
    release: Release,
    ledger: Ledger,
    student: str,
    path: Path,
    limits: Limits | None = None,
    deadline: float = math.inf,
) -> Result:
    owner = release.entry(student).student.id
    work = read_work(release, release.entries[owner], path)
    variant = (
        ledger.variant(owner)
        if isinstance(work, str)
        else ledger.variant_for(owner, work.digest, work.typed_start[1])
    )
    paper = release.scheme.paper(release.entries[variant], owner)
    if isinstance(work, str):
        return unreadable_result(paper, work)
    result = grade_submission(paper, work, worker, limits or release.assignment.settings.limits, deadline)
    return replace(result, reassigned_to=None if variant == owner else variant)


def grade(
    submission: str | Path | None = None,
    *,
    course: str | Path,
    assignment: str,
    student: str,
    confined: bool = True,
) -> Result:
    """The automatic marks of one notebook, script, zip or folder, on that student's variant.

    With no submission, the whole result of their stored hand-in, manual marks and lateness included.
    """
    if submission is not None and not Path(submission).exists():
        raise InputError(f"There is no {submission}. Check the path.")
    opened = Course(Path(course))
    release = open_release(opened, assignment)
    ledger, owner = open_ledger(opened, release), release.entry(student).student.id
    if submission is not None:
        with Worker(confined=confined, private=[Path(course), Path(submission).parent]) as worker:
            return grade_with(worker, release, ledger, owner, Path(submission))
    results: list[Result] = []
    Updater(opened, release, ledger, Running(confined), dry_run=True).update(
        [owner], on_result=results.append
    )
    if not results:
        raise InputError(f"{owner} has no stored hand-in. Run `pcagrade grade {assignment} PATH` first.")
    return results[0]
