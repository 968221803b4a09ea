"""One student's job, as a grading process or a cluster's worker does it."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.exams.answers import answers_in
from pcagrade.feedback.pages import feedback_page
from pcagrade.files import unzipped
from pcagrade.grading.environments import Environment, described, interpreter_of
from pcagrade.grading.grade import (
    EarlierRun,
    grade,
    grade_again,
    grade_and_record,
    unreadable_result,
    with_second_opinion,
)
from pcagrade.grading.result import Result
from pcagrade.grading.writing import grade_writing
from pcagrade.intake.submission import Submission
from pcagrade.records.results import listing_of
from pcagrade.records.standings import Ruling
from pcagrade.release.stored import Entry, MarkScheme
from pcagrade.roster.people import Student
from pcagrade.sandbox import Confined, Worker


@dataclass(frozen=True)
class Job:
    """`entry` is the variant to mark on. `work` is the zipped files, why there are none, or None if unneeded.

    `automatic` is the result if that is known. What is held in it is tried in each of `environments`.
    With an `earlier` run, code seldom has to run again.
    """

    student: Student
    entry: Entry
    work: bytes | str | None
    automatic: Result | None
    environments: tuple[Environment, ...]
    ruling: Ruling
    is_typed_in: bool
    needs_listing: bool
    earlier: EarlierRun | None = None


@dataclass(frozen=True)
class Marked:
    """`ruled` is the whole result. `helpful` holds the environments that changed a verdict.

    `automatic` and `transcript` are given if they are new.
    """

    automatic: Result | None
    ruled: Result
    helpful: tuple[Environment, ...]
    page: str
    listing: str | None
    transcript: bytes | None


@contextmanager
def open_marker(
    scheme: MarkScheme, confined: Confined, private: tuple[Path, ...]
) -> Iterator[Callable[[Job], Marked]]:
    with ExitStack() as stack:

        @cache
        def worker(environment: Environment | None) -> Worker:
            python = interpreter_of(environment) if environment else None
            return stack.enter_context(Worker(confined=confined, private=private, python=python))

        def do(job: Job) -> Marked:
            paper, limits = scheme.paper(job.entry, job.student.id), scheme.assignment.settings.limits
            work = (
                scheme.read_work(job.entry, unzipped(job.work)) if isinstance(job.work, bytes) else job.work
            )
            result, helpful, transcript = job.automatic, [], None
            if result is None:
                assert work is not None
                if job.is_typed_in and isinstance(job.work, bytes):
                    result = grade_writing(paper, answers_in(unzipped(job.work)))
                elif isinstance(work, str):
                    result = unreadable_result(paper, work)
                else:
                    if job.earlier:
                        result = grade_again(paper, work, job.earlier)
                    if result is None:
                        result, transcript = grade_and_record(paper, work, worker(None), limits)
                result = result.on_variant_of(job.entry.student.id)
            for environment in job.environments:
                # Where the environment cannot be made any more, the work is simply held again.
                with suppress(InputError):
                    if isinstance(work, Submission) and result.may_yield_to_retry:
                        second, before = grade(paper, work, worker(environment), limits), result
                        where = described(worker(environment).python, environment.extras)
                        result = with_second_opinion(before, second, where)
                        helpful += [environment] * (result is not before)
            ruled = job.ruling.applied_to(scheme.corrected(job.entry, result))
            page = feedback_page(scheme.assignment, paper, ruled, job.student.name)
            listing = listing_of(work) if job.needs_listing and work is not None else None
            new = None if result is job.automatic else result
            return Marked(
                new, ruled, tuple(helpful), page, listing, pickle.dumps(transcript) if transcript else None
            )

        yield do
