"""Bringing a class's results up to date with its hand-ins, settings and manual marks."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from pcagrade.authoring.verdicts import Status
from pcagrade.batch.marker import Job, Marked, open_marker
from pcagrade.course.folder import Course
from pcagrade.course.handins import HandIn
from pcagrade.course.lateness import assess
from pcagrade.course.library import digest_of, grader_digest
from pcagrade.course.marks import Decisions
from pcagrade.course.release import Entry, Release
from pcagrade.course.single import read_work
from pcagrade.course.standings import Standing, grades_csv, standings
from pcagrade.course.store import ResultStore, summary
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.grading.parallel import OpenTool, available_cores, run_jobs
from pcagrade.grading.result import Result
from pcagrade.grading.submission import Submission
from pcagrade.reports.class_report import class_report
from pcagrade.reports.review import Concern, concerns

Runner = Callable[[OpenTool[Job, Marked], Iterable[Job]], Iterator[Marked]]

# What the marks depend on, each with the reason that is printed when it has changed.
_CAUSES = {
    "submission": "the submission changed",
    "variant": "the variant was reassigned",
    "exercise": "an exercise or its settings changed",
    "points": "the points changed",
    "grader": "the grader changed",
}


@dataclass(frozen=True)
class Options:
    run: Runner = field(default=partial(run_jobs, processes=available_cores()))
    confined: bool = True
    private: tuple[Path, ...] = ()
    with_helpers: bool = False
    dry_run: bool = False
    unmatched: Sequence[tuple[str, str]] = ()
    advance: Callable[[], object] = lambda: None


@dataclass(frozen=True)
class Move:
    """A student whose marks are not what they were."""

    before: Result
    after: Result

    @property
    def why(self) -> str:
        before, after = self.before, self.after
        reasons = [
            reason for name, reason in _CAUSES.items() if before.inputs.get(name) != after.inputs.get(name)
        ]
        if _manual_marks(before) != _manual_marks(after):
            reasons.append("a manual mark changed")
        if before.late_penalty != after.late_penalty:
            reasons.append("the late penalty changed")
        return ", ".join(reasons) or "it was tried again"


@dataclass(frozen=True)
class Update:
    """`graded` counts the submissions that were marked anew."""

    standings: list[Standing]
    graded: int
    moves: list[Move]
    concerns: list[Concern]


def update(course: Course, release: Release, handins: Iterable[HandIn], options: Options) -> Update:
    """With no hand-ins this runs no code, and only applies manual marks, lateness and wording."""
    assignment = release.assignment
    if unknown := assignment.settings.late.unknown_students(release.roster):
        raise InputError(
            f"{course.assignment_file(assignment.name)}: late: {unknown[0]!r} is not on the roster. "
            "Check the id."
        )
    with course.locked():
        store = ResultStore(course.results(assignment.name))
        plan = _Plan(release, store, Decisions.read(course, assignment.name), options)
        open_tool = partial(
            open_marker, release.rubric, options.confined, (course.root.resolve(), *options.private)
        )
        graded, moves = 0, []
        for marked in options.run(open_tool, plan.jobs({handin.student: handin for handin in handins})):
            before, after = plan.results.get(marked.result.student), summary(marked.result)
            moved = before is not None and _marks(before) != _marks(after)
            if not options.dry_run:
                keep_earlier = before is not None and (moved or marked.work is not None)
                store.write(marked.result, marked.page, marked.work, keep_earlier)
            if before is not None and moved:
                moves.append(Move(before, after))
            plan.results[after.student] = after
            graded += marked.work is not None
            options.advance()
        class_ = standings(release, plan.results)
        needs = concerns(release, class_, options.unmatched, plan.outdated)
        if not options.dry_run:
            write_whole(store.folder / "grades.csv", grades_csv(release, class_))
            write_whole(store.folder / "report.html", class_report(release, class_, needs))
    return Update(class_, graded, sorted(moves, key=lambda move: move.after.student), needs)


class _Plan:
    """Decides what each student needs, and gathers every stored result on the way."""

    def __init__(self, release: Release, store: ResultStore, decisions: Decisions, options: Options) -> None:
        self.release, self.store, self.decisions, self.options = release, store, decisions, options
        self.results: dict[str, Result] = {}
        self.outdated: list[str] = []
        assignment, settings = release.assignment, release.assignment.settings
        typed = sorted(part.id for part in assignment.parts.values() if getattr(part, "typed", False))
        self.inputs = {
            "exercise": digest_of(assignment.content_digest, typed, settings.limits),
            "points": digest_of([(part.id, part.points) for part in assignment.parts.values()]),
            "grader": grader_digest(),
        }
        self.page = digest_of(assignment.wording_digest, settings.show_solutions)

    def jobs(self, handins: Mapping[str, HandIn]) -> Iterator[Job]:
        for student, entry in self.release.entries.items():
            stored = self.store.read(student)
            if stored is not None:
                self.results[student] = summary(stored)
            if student in handins:
                job = self._handed_in(entry, handins[student], stored)
            elif stored is not None:
                job = self._kept(entry, stored)
            else:
                continue
            if job.work is stored and job.finished(stored) == stored and self.store.page(student).exists():
                self.options.advance()
            else:
                yield job

    def _handed_in(self, entry: Entry, handin: HandIn, stored: Result | None) -> Job:
        work: Submission | str | Result
        work = handin.problem or read_work(self.release, entry, handin.path, self.options.with_helpers)
        inputs = self.inputs | {
            "submission": work.digest if isinstance(work, Submission) else digest_of(work),
            "variant": self.decisions.variants.get(handin.student, handin.student),
        }
        time, flag = handin.submitted_at, handin.late_flag
        if stored is not None:
            # A source that knows no times, such as one file given by hand, does not make late work punctual.
            if time is None and stored.inputs["submission"] == inputs["submission"]:
                time, flag = stored.handed_in, stored.late_flag if flag is None else flag
            if inputs.items() <= stored.inputs.items() and _is_settled(stored):
                work = stored
        return self._job(entry, work, inputs, time, flag)

    def _kept(self, entry: Entry, stored: Result) -> Job:
        wanted = self.inputs | {"variant": self.decisions.variants.get(stored.student, stored.student)}
        if any(stored.inputs[name] != wanted[name] for name in ("exercise", "points", "variant")):
            self.outdated.append(stored.student)
        return self._job(entry, stored, stored.inputs, stored.handed_in, stored.late_flag)

    def _job(
        self,
        entry: Entry,
        work: Submission | str | Result,
        inputs: Mapping[str, str],
        time: datetime | None,
        flag: bool | None,
    ) -> Job:
        student = entry.student
        late = assess(self.release.assignment.settings.late, student, time, flag)
        stamp = {
            "inputs": {**inputs, "page": digest_of(self.page, student.name)},
            "submitted_at": time and time.isoformat(),
            "late_flag": flag,
            "late_penalty": late.penalty,
            "late_note": late.note,
        }
        return Job(
            student,
            self.release.entries[inputs["variant"]],
            work,
            stamp,
            self.decisions.marks.get(student.id, {}),
        )


def _is_settled(result: Result) -> bool:
    """False if running the same submission again could give other marks."""
    installed = any(name.isidentifier() and find_spec(name) for name in result.missing_modules)
    return not installed and all(part.verdict.status is not Status.GRADER_ERROR for part in result.parts)


def _marks(result: Result) -> tuple[object, ...]:
    return result.score, [(part.id, part.points, part.is_final) for part in result.parts]


def _manual_marks(result: Result) -> list[tuple[str, float]]:
    return [(part.id, part.manual.points) for part in result.parts if part.manual]
