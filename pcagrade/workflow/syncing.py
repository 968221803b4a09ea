"""A week in one call: the roster and the work from an LMS's web service, and the grades back to it."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Protocol

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.lms.addresses import Address, address_of
from pcagrade.lms.canvas_service import CanvasService
from pcagrade.lms.moodle_service import MoodleService
from pcagrade.lms.service import Service, Task
from pcagrade.workflow.enrolling import Enrolled, enrol
from pcagrade.workflow.fetching import Fetched, fetch
from pcagrade.workflow.grading import Graded
from pcagrade.workflow.opening import open_assignment
from pcagrade.workflow.posting import Left, Plan, Posted, Poster
from pcagrade.workflow.update import Running, Updater

_SERVICES: dict[str, Callable[[Address, str], Service]] = {"Canvas": CanvasService, "Moodle": MoodleService}


class Instructor(Protocol):
    """Is told of each stage as it ends, and asked before anything is posted."""

    def token_for(self, address: Address) -> str: ...

    def enrolled(self, task: Task, done: Enrolled) -> None: ...

    def graded(self, fetched: Fetched, graded: Graded | None) -> None: ...

    def agrees_to(self, task: Task, plan: Plan, graded: Graded) -> bool: ...


@dataclass(frozen=True)
class Synced:
    """`has_failures` if anything failed that a later run should try again."""

    task: Task
    posted: Posted | None = None
    has_failures: bool = False


def sync(
    course: Course, name: str, running: Running, instructor: Instructor, dry_run: bool = False
) -> Synced:
    """The course stays locked throughout, so that what is posted is what was agreed to."""
    course = replace(course, adds_to_its_cache=not dry_run)
    settings = open_assignment(course, name).settings
    address = address_of(course.settings.lms_course, settings.lms_assignment, f"assignments/{name}.toml")
    if not (dry_run or course.is_writable):
        raise InputError(f"{course.root} cannot be written to. Use a copy that can, or give --dry-run.")
    token = instructor.token_for(address)
    with (
        course.locked(),
        closing(_SERVICES[address.lms](address, token)) as service,
        tempfile.TemporaryDirectory(prefix="pcagrade-") as scratch,
    ):
        task = service.task
        if task.is_of_groups and not settings.groups:
            raise InputError(
                f"{task.title!r} is a group assignment in {task.lms}. Put `groups = true` at the top of "
                f"assignments/{name}.toml."
            )
        seats, listed = service.seats(), service.works()
        enrolled = enrol(course, name, settings, task, seats, dry_run, running.processes, running.progress)
        instructor.enrolled(task, enrolled)
        if not course.release_file(name).exists():
            return Synced(task)
        running = replace(running, private=(Path(scratch),))
        updater = Updater(course, name, running, dry_run=dry_run, staged=Path(scratch) / "staged")
        works = {
            student: listed[account] for student, account in enrolled.accounts.items() if account in listed
        }
        fetched = fetch(updater.release, updater.ledger, service, works, running.progress)
        if not dry_run:
            fetched.receipt.keep()
        if not any(updater.ledger.handins.values()):
            instructor.graded(fetched, None)
            return Synced(task, has_failures=bool(fetched.failed))
        done = updater.update(passed_over=fetched.receipt.passed_over)
        graded = Graded(updater.release, fetched.receipt.students, done)
        instructor.graded(fetched, graded)
        accounts = {
            student: each for student, each in enrolled.accounts.items() if student not in fetched.failed
        }
        poster, posted = (
            Poster(service, updater, accounts, works, _lacks_records(course, name), running.progress),
            None,
        )
        plan = poster.plan(done.standings)
        if not dry_run:
            poster.record([change for change, reason in plan.left if reason is Left.THERE_ALREADY])
        if instructor.agrees_to(task, plan, graded) and not dry_run:
            posted = poster.post(plan.changes)
        has_failed = fetched.failed or plan.failed or graded.has_grader_errors or (posted and posted.failed)
        return Synced(task, posted, bool(has_failed))


def _lacks_records(course: Course, name: str) -> bool:
    """A clone on CI has only what was pushed, and would grant slip days twice or forget a first sitting."""

    def due(other: str) -> float:
        return open_assignment(course, other).settings.late.place_in_term

    unseen = [other for other in course.released_names() if not course.records(other).exists()]
    if resit := open_assignment(course, name).settings.resit:
        return resit.keep == "better" and resit.of in unseen
    return any(due(other) < due(name) for other in unseen)
