"""`grade`."""

import statistics
import tempfile
from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pcagrade.adapters import ci
from pcagrade.cli.console import count, progress, say, say_some, say_table
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.files import append_text, write_whole
from pcagrade.grading.parallel import available_cores, run_jobs
from pcagrade.grading.result import PartResult
from pcagrade.intake.downloads import collect
from pcagrade.intake.folders import Collection, HandIn
from pcagrade.records.results import ResultStore
from pcagrade.release.stored import Release, open_release
from pcagrade.roster.times import read_times
from pcagrade.student.selfcheck import typed_start
from pcagrade.workflow.cluster import run_on_cluster
from pcagrade.workflow.single import read_work
from pcagrade.workflow.update import Move, Options, Runner, Update, update

_MOST_STUDENTS_LISTED = 40


@dataclass(frozen=True)
class GradeCall:
    path: Path
    student: str | None = None
    times: Path | None = None
    dry_run: bool = False
    jobs: int | None = None
    scheduler: str | None = None
    confined: bool = True
    junit: Path | None = None
    summary: Path | None = None


def grade(root: Path, name: str, call: GradeCall) -> int:
    course = Course(root)
    release = open_release(course, name)
    run: Runner = partial(run_jobs, processes=call.jobs or available_cores())
    if call.scheduler:
        run = partial(run_on_cluster, call.scheduler)
    with tempfile.TemporaryDirectory(prefix="pcagrade-") as scratch:
        found = _collect(course, release, call, Path(scratch))
        with progress("Grading", len(found.handins)) as advance:
            options = Options(
                run=run,
                confined=call.confined,
                private=(call.path.resolve(), Path(scratch)),
                by_hand=call.student is not None,
                times_given=call.times is not None,
                dry_run=call.dry_run,
                advance=advance,
            )
            try:
                done = update(course, release, found, options)
            except KeyboardInterrupt:
                say("Stopped. Run the command again to carry on.")
                raise
    _report(course, name, call, found, done)
    if call.junit and not call.dry_run:
        write_whole(call.junit, ci.junit(ResultStore(course.results(name)).each(release.entries)))
    if call.summary and not call.dry_run:
        append_text(
            call.summary, ci.class_markdown(release.assignment.settings.title, done.standings, done.concerns)
        )
    handed_in = {handin.student for handin in found.handins}
    return int(any(s.result and s.result.grader_failed for s in done.standings if s.student.id in handed_in))


def _collect(course: Course, release: Release, call: GradeCall, scratch: Path) -> Collection:
    if not call.path.exists():
        raise InputError(f"There is no {call.path}. Check the path.")
    if call.student is not None:
        student = release.entry(call.student).student.id
        time = read_times(call.times, release.roster).by_student.get(student) if call.times else None
        return Collection((HandIn(student, call.path, time),), (), ())
    assignment, pattern = release.assignment, course.settings.download_pattern
    found = collect(
        call.path,
        release.roster,
        assignment.name,
        scratch,
        pattern,
        call.times,
        limits=assignment.settings.files,
    )
    if not found.handins:
        example = f", such as {found.unmatched[0][0]!r}" if found.unmatched else ""
        raise InputError(
            f"No file in {call.path} belongs to a student on the roster{example}. Name each by its "
            "student's id."
        )
    _refuse_another_assignment(release, call.path, found)
    return found


def _refuse_another_assignment(release: Release, path: Path, found: Collection) -> None:
    sample = [
        read_work(release, release.entries[each.student], each.path)
        for each in found.handins[:5]
        if not each.problem
    ]
    named = {typed_start(work)[0] for work in sample if not isinstance(work, str)}
    if len(sample) > 1 and len(named) == 1 and (other := named.pop()) not in (None, release.assignment.name):
        raise InputError(
            f"The work in {path} is for {other}, not {release.assignment.name}. Check which download it is."
        )


def _report(course: Course, name: str, call: GradeCall, found: Collection, done: Update) -> None:
    handed_in = {handin.student for handin in found.handins}
    results = [(s, s.result) for s in done.standings if s.result and s.student.id in handed_in]
    if len(results) <= _MOST_STUDENTS_LISTED:
        rows = [
            (
                result.student,
                "" if result.grader_failed else f"{result.score:g} / {result.max_score:g}",
                standing.state + ", late" * bool(standing.lateness.days),
                ", ".join(result.mistakes[:3]),
            )
            for standing, result in results
        ]
        say_table(("Student", "Score", "State", "Mistakes"), rows, right=[1])
    else:
        states = Counter(standing.state for standing in done.standings).most_common()
        say_table(("State", "Students"), [(state, str(number)) for state, number in states], right=[1])
    scores = [result.score for _, result in results if not result.grader_failed]
    median = f" The median is {statistics.median(scores):g}." if len(scores) > 1 else ""
    say(f"\nMarked {count(done.graded, 'submission')}; {len(results) - done.graded} had not changed.{median}")
    say_moves(done.moves, call.dry_run)
    absent = [s.student.id for s in done.standings if s.state == "nothing handed in" and call.student is None]
    say_some("Nothing handed in:", absent, "in the report")
    mine = [c for c in done.concerns if call.student is None or c.subject in handed_in]
    say_some("Needs a human:", [f"{c.kind}: {c.subject}: {c.text}" for c in mine], "in the report")
    if call.dry_run:
        say("\nThis was a dry run. Nothing was stored.")
    else:
        say(
            f"\nReport: {course.results(name) / 'report.html'}\nGrades: {course.results(name) / 'grades.csv'}"
        )


def say_moves(moves: list[Move], dry_run: bool = False) -> None:
    heading = "Marks that would move:" if dry_run else "Marks that moved:"
    say_some(heading, [_move_line(move) for move in moves], "", most=len(moves))


def _move_line(move: Move) -> str:
    before = {part.id: part for part in move.before.parts}
    parts = [
        f"{part.id} {_points(before.get(part.id))} → {_points(part)}"
        for part in move.after.parts
        if _points(before.get(part.id)) != _points(part)
    ]
    scores = " → ".join("no score" if r.grader_failed else f"{r.score:g}" for r in (move.before, move.after))
    return f"{move.after.student}: {scores}, as {move.why}" + (f" ({', '.join(parts)})" if parts else "")


def _points(part: PartResult | None) -> str:
    return f"{part.points:g}" if part and part.is_final else "unmarked"
