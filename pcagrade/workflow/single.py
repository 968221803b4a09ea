"""Grading one student, with nothing stored."""

import math
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.grading.grade import grade as grade_submission
from pcagrade.grading.grade import unreadable_result
from pcagrade.grading.result import Result
from pcagrade.intake.submission import Submission
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release
from pcagrade.sandbox import Confined, Limits, Worker
from pcagrade.workflow.opening import open_ledger, open_release
from pcagrade.workflow.update import Running, Updater


def grade_with(
    worker: Worker,
    release: Release,
    ledger: Ledger,
    student: str,
    work: Path | Submission | str,
    limits: Limits | None = None,
    deadline: float = math.inf,
) -> Result:
    """`work` is where the work lies, or what `read_work` has made of that already."""
    entry = release.entry(student)
    owner = entry.student.id
    work = release.scheme.read_work(entry, work) if isinstance(work, Path) else work
    if isinstance(work, str):
        entry = release.papers[ledger.variant(owner)]
        return release.scheme.corrected(entry, unreadable_result(release.scheme.paper(entry, owner), work))
    variant = ledger.variant_for(owner, work.digest, work.typed_start[1])
    paper = release.scheme.paper(release.papers[variant], owner)
    result = grade_submission(paper, work, worker, limits or release.assignment.settings.limits, deadline)
    result = release.scheme.corrected(release.papers[variant], result)
    return result.on_variant_of(variant)


def grade(
    submission: str | Path | None = None,
    *,
    course: str | Path,
    assignment: str,
    student: str,
    confined: Confined = True,
) -> Result:
    """The automatic marks of one notebook, script, zip or folder, on that student's variant.

    With no submission, the whole result of their stored hand-in, manual marks and lateness included.
    """
    opened = Course(Path(course))
    if submission is not None:
        if not Path(submission).exists():
            raise InputError(f"There is no {submission}. Check the path.")
        release = open_release(opened, assignment)
        with Worker(confined=confined, private=[Path(course), Path(submission).parent]) as worker:
            return grade_with(worker, release, open_ledger(opened, release), student, Path(submission))
    updater = Updater(opened, assignment, Running(confined), dry_run=True)
    owner, results = updater.release.entry(student).student.id, list[Result]()
    updater.update([owner], on_result=results.append)
    if not results:
        raise InputError(f"{owner} has no stored hand-in. Run `pcagrade grade {assignment} PATH` first.")
    return results[0]
