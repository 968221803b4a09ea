"""Bringing `results/` up to date with an assignment's records and settings."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from pcagrade.course.cache import Cache
from pcagrade.course.folder import Course
from pcagrade.course.library import grader_digest
from pcagrade.errors import InputError
from pcagrade.files import digest_of, write_whole
from pcagrade.grading.environments import Environment
from pcagrade.grading.machine import machine_of
from pcagrade.grading.parallel import available_cores, run_jobs
from pcagrade.grading.result import Result
from pcagrade.records.archive import Run
from pcagrade.records.briefs import Briefs
from pcagrade.records.events import HandIn
from pcagrade.records.register import Register
from pcagrade.records.results import Published, ResultStore
from pcagrade.records.standings import Ruling, Standing, grades_csv
from pcagrade.reports.class_report import class_report
from pcagrade.reports.review import Concern, concerns
from pcagrade.sandbox import Confined
from pcagrade.sandbox.readable import Interpreter
from pcagrade.similarity.comparing import Comparison
from pcagrade.similarity.findings import similar_csv
from pcagrade.workflow.cluster import run_on_cluster
from pcagrade.workflow.marker import Job, Marked, open_marker
from pcagrade.workflow.moves import Move, has_moved
from pcagrade.workflow.opening import open_ledger, open_release
from pcagrade.workflow.progress import Progress, unseen
from pcagrade.workflow.reusing import Reuse


@dataclass(frozen=True)
class Running:
    """How students' code is run. It may read nothing in `private`, nor in the course."""

    confined: Confined = True
    processes: int | None = None
    scheduler: str | None = None
    private: tuple[Path, ...] = ()
    progress: Progress = unseen


@dataclass
class Update:
    """`marked` holds the students whose work was marked anew."""

    standings: list[Standing] = field(default_factory=list)
    marked: set[str] = field(default_factory=set)
    moves: list[Move] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)


@dataclass(frozen=True)
class _Pending:
    handin: HandIn
    job: Job
    run: Run | None
    before: Published | None


class Updater(Register):
    """One assignment's records, open. Unless it is a `dry_run`, use it while the course is locked.

    With `running`, whatever is new or changed is marked. Without it, no student's code runs.
    """

    def __init__(
        self,
        course: Course,
        name: str,
        running: Running | None = None,
        *,
        dry_run: bool = False,
        staged: Path | None = None,
    ) -> None:
        course = replace(course, adds_to_its_cache=False) if dry_run else course
        release = open_release(course, name)
        super().__init__(release, open_ledger(course, release, staged))
        assignment = release.assignment
        if problem := assignment.settings.late.problem_with(release.roster):
            raise InputError(f"{course.assignment_file(name)}: late: {problem}.")
        course.refuse_unknown_ids()
        self.enrolled = [each.id for each in release.roster.students if not course.has_lost(each)]
        self._course, self._running, self._dry_run = course, running, dry_run or not course.is_writable
        self.store = ResultStore(course.results(name))
        self._cache = Cache(course.cache, name, not self._dry_run)
        self.comparison = Comparison(release, self.ledger.archive, self._cache)
        machine = machine_of(Interpreter())
        self._libraries = digest_of(machine.versions, sorted(machine.modules))
        self._points = digest_of([(part.id, part.points) for part in assignment.parts.values()])
        self._corrections = digest_of(assignment.corrections) if assignment.corrections else None
        self._page = digest_of(assignment.wording_digest, assignment.settings.show_solutions, grader_digest())
        self._reuse = Reuse(release, self._cache, self._libraries)

    def update(
        self,
        only: Collection[str] | None = None,
        retry_in: Environment | None = None,
        passed_over: Mapping[str, str] | None = None,
        on_result: Callable[[Result], object] | None = None,
    ) -> Update:
        """Code runs `only` for these students, if given. `on_result` gets each result with its feedback."""
        release, running, done = self.release, self._running or Running(), Update()
        key = release.digest, release.assignment.settings.model_dump_json(), self._page, self._libraries
        briefs = Briefs(self._cache, key, self.ledger, self.store)
        standings: dict[str, Standing] = {}
        pending: dict[str, _Pending] = {}
        only = only and {member for student in only for member in self.ledger.members(student)}
        students = [
            each for each in dict.fromkeys((*self.enrolled, *(only or ()))) if each in self.ledger.chosen
        ]
        # A group's work runs for its first member, and the others then find that run.
        firsts = {*self.ledger.one_of_each_group(students)}
        if self._dry_run and only is not None:
            students = [student for student in students if student in only]
        if not self._dry_run:
            self.store.make()

        with running.progress("Grading", len(students)) as advance:

            def finish(handin: HandIn, run: Run, result: Result) -> None:
                if on_result:
                    on_result(result)
                standing = self.standing(handin.student, handin, briefs.shortened(result))
                standings[handin.student] = standing
                if self._is_settled(run) and not result.out_of_date:
                    briefs.keep(standing)
                advance()

            def jobs(students: Iterable[str], may_run: bool) -> Iterator[Job]:
                for student in students:
                    if not (on_result or retry_in) and (known := briefs.find(student)):
                        standings[student] = known
                        advance()
                    elif handin := self.ledger.standing(student):
                        todo = self._plan(handin, may_run and (only is None or student in only), retry_in)
                        if isinstance(todo, _Pending):
                            pending[student] = todo
                            yield todo.job
                        elif todo:
                            finish(handin, *todo)

            for first in (True, False):
                # A dry run stores nothing for the others to find.
                may_run = self._running is not None and (first or self._dry_run)
                if turn := [student for student in students if (student in firsts) is first]:
                    for marked in self._run(running, jobs(turn, may_run)):
                        todo = pending.pop(marked.ruled.student)
                        finish(todo.handin, self._store_one(todo, marked, done), marked.ruled)
        listed = {*students}
        done.standings = [
            standings.get(each)
            or self.standing(each, self.ledger.standing(each) if each in listed else None, None)
            for each in self.enrolled
        ]
        for student in (each for each in self.enrolled if each not in self.ledger.chosen):
            self._unpublish(student, done)
        done.moves.sort(key=lambda move: move.after.student)
        similar = self.comparison.findings(done.standings, running.processes or available_cores())
        done.concerns = concerns(release, self.ledger, done.standings, passed_over or {}, similar)
        if not self._dry_run:
            write_whole(self.store.folder / "grades.csv", grades_csv(release, done.standings))
            write_whole(self.store.folder / "similar.csv", similar_csv(similar))
            write_whole(
                self.store.folder / "report.html",
                class_report(release, done.standings, done.concerns, similar),
            )
        # Last, so that each score and state that the pages needed is kept too.
        briefs.save()
        return done

    def _unpublish(self, student: str, done: Update) -> None:
        """For someone whose answers were taken back, or who has left the group whose work it was."""
        if before := self.store.read(student):
            nothing = {"score": None, "parts": ()}
            done.moves.append(Move(before, before.model_copy(update=nothing)))
            if not self._dry_run:
                self.store.remove(student)

    def _run(self, running: Running, jobs: Iterator[Job]) -> Iterator[Marked]:
        private = (self._course.root.resolve(), *running.private)
        open_tool = partial(open_marker, self.release.scheme, running.confined, private)
        if running.scheduler:
            return run_on_cluster(running.scheduler, open_tool, jobs)
        return run_jobs(open_tool, jobs, running.processes or available_cores())

    def _plan(
        self, handin: HandIn, may_run: bool, retry_in: Environment | None
    ) -> _Pending | tuple[Run, Result] | None:
        """A job, or the result if `results/` has it already, or None if there is none and no code may run."""
        student = self.release.entries[handin.student].student
        run, is_current = self.latest_run(handin)
        ruling, before = Ruling.of(self.release, self.ledger, handin), self.store.read(student.id)
        automatic = replace(run.result, out_of_date=not is_current) if run else None
        environments: tuple[Environment, ...] = ()
        is_due = run is None or not is_current or (may_run and not self._is_settled(run))
        work = self._work(handin) if (may_run or handin.problem or handin.paper) and is_due else None
        if work is not None:
            runs = (each for each in self.ledger.runs(student.id) if each.code == handin.code)
            environments = tuple(dict.fromkeys(e for each in runs for e in each.environments))
            automatic = None
        if automatic is None and work is None:
            return None
        result = ruling.applied_to(self.release.corrected(automatic)) if automatic else None
        has_page = self.store.page(student.id).exists()
        if retry_in and may_run and (result is None or result.may_yield_to_retry):
            environments = (*environments, retry_in)
        elif run and result and has_page and before == Published.of(result, self._inputs(handin, run)):
            return run, result
        needs_listing = not (before and has_page) or before.inputs.get("files") != handin.work
        if work is None and (environments or needs_listing):
            work = self._work(handin)
        entry = self.release.papers[self.ledger.variant(student.id)]
        job = Job(student, entry, work, automatic, environments, ruling, bool(handin.paper), needs_listing)
        if run and not (is_current or automatic):
            job = replace(job, earlier=self._reuse.earlier(run, entry.student.id, self._is_settled(run)))
        return _Pending(handin, job, run, before)

    def _is_settled(self, run: Run) -> bool:
        """False if running the same work again could give other marks."""
        may_be_mended = run.result.may_yield_to_retry and run.libraries != self._libraries
        return run.grader == grader_digest() and not (run.result.grader_failed or may_be_mended)

    def _work(self, handin: HandIn) -> bytes | str | None:
        return handin.problem or self.ledger.archive.files(handin.work)

    def _inputs(self, handin: HandIn, run: Run) -> dict[str, str]:
        asked = self.release.papers[run.result.variant].digests
        return {
            "submission": handin.code,
            "files": handin.work,
            "variant": run.result.variant,
            "exercise": run.exercises,
            "points": self._points,
            **({"corrections": self._corrections} if self._corrections else {}),
            "grader": run.grader,
            "page": digest_of(self._page, self.release.entries[handin.student].student.name, asked),
        }

    def _store_one(self, pending: _Pending, marked: Marked, done: Update) -> Run:
        handin, job, run, before = pending.handin, pending.job, pending.run, pending.before
        archive, student = self.ledger.archive, job.student.id
        if marked.transcript:
            self._reuse.keep(student, handin.work, job.entry.student.id, marked.transcript)
        if marked.automatic:
            earlier = run.environments if run and job.automatic else ()
            run = Run(
                by=archive.user,
                at=archive.next_run_time(student),
                work=handin.work,
                code=handin.code,
                exercises=self.release.assignment.marking_digest,
                digests=self._reuse.digests,
                grader=grader_digest(),
                libraries=self._libraries,
                environments=(*earlier, *marked.helpful),
                result=marked.automatic,
            )
            done.marked.update(self.ledger.members(student))
            # A failure that repeats itself, as on every run of a schedule, is kept once.
            is_a_repeat = pending.run and pending.run == run.model_copy(
                update={"by": pending.run.by, "at": pending.run.at}
            )
            if not (self._dry_run or is_a_repeat):
                archive.keep_run(run)
        assert run is not None
        after = Published.of(marked.ruled, self._inputs(handin, run))
        if moved := before and has_moved(before, after) and Move(before, after):
            done.moves.append(moved)
        if not self._dry_run:
            if marked.listing is not None:
                self.store.write_work(student, marked.listing, job.work)
            is_other_work = before is not None and before.inputs["submission"] != handin.code
            self.store.write(after, marked.page, keep_earlier=bool(moved) or is_other_work)
        return run


def publish(course: Course, name: str) -> None:
    """Writes `results/` from the records, and runs no student's code."""
    with course.locked():
        if (updater := Updater(course, name)).ledger.handins:
            updater.update()
