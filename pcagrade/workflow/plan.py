"""Deciding, for each student, which work stands and whether anything has to be redone."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from importlib.util import find_spec

from pcagrade.course.lateness import assess
from pcagrade.course.library import digest_of, grader_digest
from pcagrade.grading.result import Origin, Result
from pcagrade.intake.folders import HandIn
from pcagrade.intake.submission import Submission
from pcagrade.parts.verdicts import Status
from pcagrade.records.marks import Decisions
from pcagrade.records.results import ResultStore, summary
from pcagrade.release.stored import Entry, Release
from pcagrade.reports.review import Concern
from pcagrade.student.selfcheck import typed_start
from pcagrade.workflow.marker import Job
from pcagrade.workflow.single import read_work


@dataclass(frozen=True)
class Source:
    """Where hand-ins come from: `by_hand` for one file given with --student, `times_given` with --times."""

    handins: Mapping[str, HandIn]
    by_hand: bool = False
    times_given: bool = False


class Plan:
    """Makes the jobs. On the way it gathers every stored result, and keeps the work that is being marked."""

    def __init__(self, release: Release, store: ResultStore, decisions: Decisions, source: Source) -> None:
        self.release, self.store, self.decisions, self.source = release, store, decisions, source
        self.results: dict[str, Result] = {}
        self.in_hand: dict[str, Submission | str] = {}
        self.concerns: list[Concern] = []
        assignment, settings = release.assignment, release.assignment.settings
        typed = sorted(part.id for part in assignment.parts.values() if getattr(part, "typed", False))
        self._inputs = {
            "exercise": digest_of(assignment.content_digest, typed, settings.limits),
            "points": digest_of([(part.id, part.points) for part in assignment.parts.values()]),
            "grader": grader_digest(),
        }
        self._page = digest_of(assignment.wording_digest, settings.show_solutions)

    def jobs(self, on_skip: Callable[[], object]) -> Iterator[Job]:
        for student, entry in self.release.entries.items():
            stored = self.store.read(student)
            if stored is not None:
                self.results[student] = summary(stored)
            if student in self.source.handins:
                job = self._handed_in(entry, self.source.handins[student], stored)
            elif stored is not None:
                job = self._kept(entry, stored)
            else:
                continue
            if job.work is stored and job.finished(stored) == stored and self.store.page(student).exists():
                on_skip()
            else:
                yield job

    def _wanted(self, student: str) -> dict[str, str]:
        return self._inputs | {"variant": self.decisions.variants.get(student, student)}

    def _handed_in(self, entry: Entry, handin: HandIn, stored: Result | None) -> Job:
        student, by_hand = handin.student, self.source.by_hand
        work = handin.problem or read_work(self.release, entry, handin.path, with_helpers=by_hand)
        digest = work.digest if isinstance(work, Submission) else digest_of(work)
        origin = self._origin(handin, work, digest, stored)
        if (
            stored
            and (reason := self._outranked(origin, digest, stored))
            and (kept := self.store.work(stored))
        ):
            cure = "To use this one instead, grade it with --student."
            self.concerns.append(Concern("Passed over", student, f"{reason} {cure}"))
            work, digest, origin = kept, stored.inputs["submission"], stored.origin
        inputs = self._wanted(student) | {"submission": digest}
        if stored and inputs.items() <= stored.inputs.items() and _is_settled(stored):
            return self._job(entry, stored, inputs, origin)
        self.in_hand[student] = work
        return self._job(entry, work, inputs, origin)

    def _origin(self, handin: HandIn, work: Submission | str, digest: str, stored: Result | None) -> Origin:
        time = handin.submitted_at
        origin = Origin(
            submitted_at=time.isoformat() if time else None,
            late_flag=handin.late_flag,
            time_given=self.source.times_given and time is not None,
            by_hand=self.source.by_hand,
            assignment=typed_start(work)[0] if isinstance(work, Submission) else None,
        )
        if stored is None:
            return origin
        before, same = stored.origin, stored.inputs["submission"] == digest
        origin = replace(origin, replaces=before.replaces + (() if same else (stored.inputs["submission"],)))
        # A mended file is as late as the one that it mends, and a corrected time stays corrected.
        if (same or origin.by_hand) and not origin.time_given and (time is None or before.time_given):
            flag = before.late_flag if origin.late_flag is None else origin.late_flag
            return replace(
                origin, submitted_at=before.submitted_at, late_flag=flag, time_given=before.time_given
            )
        return origin

    def _outranked(self, origin: Origin, digest: str, stored: Result) -> str | None:
        """Why the stored work stands in place of this hand-in, if it does."""
        before = stored.origin
        if origin.by_hand or digest == stored.inputs["submission"]:
            return None
        if before.by_hand and digest in before.replaces:
            return "The file that was graded by hand stands in place of the one in this download."
        if not before.by_hand and _is_before(origin.handed_in, before.handed_in):
            return "This download holds an earlier attempt than the one that is graded."
        if origin.assignment not in (None, stored.assignment) and before.assignment == stored.assignment:
            return f"This file is for {origin.assignment}, so the earlier one stands."
        return None

    def _kept(self, entry: Entry, stored: Result) -> Job:
        wanted = self._wanted(stored.student)
        if any(stored.inputs[name] != wanted[name] for name in ("exercise", "points", "variant")):
            text = "Graded under earlier settings. Grade this work again."
            self.concerns.append(Concern("Out of date", stored.student, text))
        return self._job(entry, stored, stored.inputs, stored.origin)

    def _job(
        self, entry: Entry, work: Submission | str | Result, inputs: Mapping[str, str], origin: Origin
    ) -> Job:
        student = entry.student
        late = assess(self.release.assignment.settings.late, student, origin.handed_in, origin.late_flag)
        stamp = {
            "inputs": {**inputs, "page": digest_of(self._page, student.name)},
            "origin": origin,
            "late_penalty": late.penalty,
            "late_note": late.note,
        }
        marks = self.decisions.marks.get(student.id, {})
        return Job(student, self.release.entries[inputs["variant"]], work, stamp, marks)


def _is_before(first: datetime | None, second: datetime | None) -> bool:
    """False too where the two cannot be compared, as when only one has a zone."""
    return bool(first and second and bool(first.tzinfo) == bool(second.tzinfo) and first < second)


def _is_settled(result: Result) -> bool:
    """False if running the same submission again could give other marks."""
    installed = any(name.isidentifier() and find_spec(name) for name in result.missing_modules)
    return not installed and all(part.verdict.status is not Status.GRADER_ERROR for part in result.parts)
