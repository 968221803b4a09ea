"""Grading one file, with nothing stored."""

from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.grading.grade import grade as grade_submission
from pcagrade.grading.grade import unreadable_result
from pcagrade.grading.result import Result
from pcagrade.intake.submission import Submission, UnreadableSubmission, read_submission
from pcagrade.release.stored import Entry, Release, open_release
from pcagrade.sandbox import Limits, Worker


def read_work(release: Release, entry: Entry, path: Path, with_helpers: bool = False) -> Submission | str:
    """The submission at `path`, or why it cannot be read."""
    assignment = release.assignment
    try:
        return read_submission(
            path,
            assignment.settings.files,
            expected_stem=assignment.name,
            untouched=entry.handouts,
            with_helpers=with_helpers,
        )
    except UnreadableSubmission as reason:
        return str(reason)


def grade_with(
    worker: Worker, release: Release, student: str, path: Path, limits: Limits | None = None
) -> Result:
    entry = release.entry(student)
    paper, work = release.scheme.paper(entry), read_work(release, entry, path, with_helpers=True)
    if isinstance(work, str):
        return unreadable_result(paper, work)
    return grade_submission(paper, work, worker, limits or release.assignment.settings.limits)


def grade(
    submission: str | Path, *, course: str | Path, assignment: str, student: str, confined: bool = True
) -> Result:
    """The automatic marks of one notebook, script, zip or folder, on that student's variant."""
    if not Path(submission).exists():
        raise InputError(f"There is no {submission}. Check the path.")
    release = open_release(Course(Path(course)), assignment)
    with Worker(confined=confined, private=[Path(course), Path(submission).parent]) as worker:
        return grade_with(worker, release, student, Path(submission))
