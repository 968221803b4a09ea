"""One student's job, as a grading process or a cluster's worker does it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from pcagrade.feedback.pages import feedback_page
from pcagrade.grading.grade import grade, unreadable_result
from pcagrade.grading.result import ManualMark, Result
from pcagrade.intake.submission import Submission
from pcagrade.release.stored import Entry, MarkScheme
from pcagrade.roster.people import Student
from pcagrade.sandbox import Worker


@dataclass(frozen=True)
class Job:
    """`work` is a submission to run, the reason why there is none, or a result that needs only a new page.

    `entry` is the variant to mark on. `stamp` holds the fields of the result that do not come from running.
    """

    student: Student
    entry: Entry
    work: Submission | str | Result
    stamp: Mapping[str, Any]
    marks: Mapping[str, ManualMark]

    def finished(self, result: Result) -> Result:
        parts = tuple(
            part if part.manual == (mark := self.marks.get(part.id)) else replace(part, manual=mark)
            for part in result.parts
        )
        return replace(result, parts=parts, **self.stamp)


@dataclass(frozen=True)
class Marked:
    result: Result
    page: str


@contextmanager
def open_marker(
    scheme: MarkScheme, confined: bool, private: tuple[Path, ...]
) -> Iterator[Callable[[Job], Marked]]:
    with ExitStack() as stack:

        @cache
        def worker() -> Worker:
            return stack.enter_context(Worker(confined=confined, private=private))

        def do(job: Job) -> Marked:
            paper = scheme.paper(job.entry, job.student.id)
            match job.work:
                case Result():
                    result = job.work
                case str():
                    result = unreadable_result(paper, job.work)
                case Submission():
                    result = grade(paper, job.work, worker(), scheme.assignment.settings.limits)
            result = job.finished(result)
            return Marked(result, feedback_page(scheme.assignment, paper, result, job.student.name))

        yield do
