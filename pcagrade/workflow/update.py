"""Bringing a class's results up to date with its hand-ins, settings and manual marks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.grading.parallel import OpenTool, available_cores, run_jobs
from pcagrade.grading.result import Result
from pcagrade.intake.folders import Collection
from pcagrade.records.marks import Decisions
from pcagrade.records.results import Download, ResultStore, summary
from pcagrade.records.standings import Standing, grades_csv, standings
from pcagrade.release.stored import Release
from pcagrade.reports.class_report import class_report
from pcagrade.reports.review import Concern, concerns
from pcagrade.workflow.marker import Job, Marked, open_marker
from pcagrade.workflow.plan import Plan, Source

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
    by_hand: bool = False
    times_given: bool = False
    dry_run: bool = False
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


def update(course: Course, release: Release, found: Collection | None, options: Options) -> Update:
    """With nothing found this runs no code, and only applies manual marks, lateness and wording."""
    assignment = release.assignment
    if unknown := assignment.settings.late.unknown_students(release.roster):
        file = course.assignment_file(assignment.name)
        raise InputError(f"{file}: late: {unknown[0]!r} is not on the roster. Check the id.")
    with course.locked():
        store = ResultStore(course.results(assignment.name))
        if found is None or options.by_hand:
            download = store.last_download()
        else:
            download = Download(tuple(handin.student for handin in found.handins), found.unmatched)
            if not options.dry_run:
                store.write_download(download)
        handins = {handin.student: handin for handin in found.handins} if found else {}
        source = Source(handins, options.by_hand, options.times_given)
        plan = Plan(release, store, Decisions.read(course, assignment.name), source)
        graded, moves = _run(course, plan, options)
        class_ = standings(release, plan.results, download.students)
        needs = concerns(release, class_, download.unmatched, plan.concerns)
        if not options.dry_run:
            write_whole(store.folder / "grades.csv", grades_csv(release, class_))
            write_whole(store.folder / "report.html", class_report(release, class_, needs))
    return Update(class_, graded, sorted(moves, key=lambda move: move.after.student), needs)


def _run(course: Course, plan: Plan, options: Options) -> tuple[int, list[Move]]:
    """Does the plan's jobs and stores each result. Returns how many were marked anew, and who moved."""
    private = (course.root.resolve(), *options.private)
    open_tool = partial(open_marker, plan.release.scheme, options.confined, private)
    graded, moves = 0, []
    for marked in options.run(open_tool, plan.jobs(options.advance)):
        after = summary(marked.result)
        before, work = plan.results.get(after.student), plan.in_hand.pop(after.student, None)
        moved = before is not None and _marks(before) != _marks(after)
        if not options.dry_run:
            keep_earlier = before is not None and (moved or work is not None)
            plan.store.write(marked.result, marked.page, work, keep_earlier)
        if before is not None and moved:
            moves.append(Move(before, after))
        plan.results[after.student] = after
        graded += work is not None
        options.advance()
    return graded, moves


def _marks(result: Result) -> tuple[object, ...]:
    return result.score, [(part.id, part.points, part.is_final) for part in result.parts]


def _manual_marks(result: Result) -> list[tuple[str, float]]:
    return [(part.id, part.points) for part in result.parts if part.manual]
