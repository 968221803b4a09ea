"""`pcagrade sync`: the token, the question, and what came of it, in words."""

import getpass
import os
import re
import sys
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import typer

from pcagrade.cli.console import count, say, say_some, say_table
from pcagrade.cli.outcomes import say_graded, say_released
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.lms.addresses import TOKEN_VARIABLE, Address
from pcagrade.lms.service import Task
from pcagrade.plain import listed
from pcagrade.records.standings import State
from pcagrade.workflow.enrolling import Enrolled
from pcagrade.workflow.fetching import Fetched
from pcagrade.workflow.grading import Graded
from pcagrade.workflow.posting import Change, Left, Plan
from pcagrade.workflow.syncing import sync
from pcagrade.workflow.update import Running

_NAMES_SHOWN = 20
_MOST_ROWS = 40
_CLOSING = {"Canvas": "an Until date", "Moodle": "a cut-off date"}
_WHY = {
    Left.OPEN: "The work is not due yet, or can be handed in again, and feedback gives answers away. Wait, "
    "or set {closing} in {lms}, or set `post_while_open = true`.",
    Left.SET_BY_A_PERSON: "Somebody has set or removed the grade in {lms}.",
    Left.LOCKED: "Excused, locked or overridden in {lms}.",
    Left.TWO_PENALTIES: "{lms} takes a late penalty, and so does `[late]`. Turn one of them off.",
    Left.GROUP_DIFFERS: "{lms} gives a whole group one grade, and its members' differ. Tick 'Assign grades "
    "to each student individually' there.",
    Left.BEHIND: "The grade in {lms} rests on decisions that this copy of the course lacks. Pull them.",
    Left.LACKS_RECORDS: "The grade rests on an earlier assignment, and this copy of the course has no "
    "records of that. Grade it, or pull them.",
    Left.ANOTHER_GROUPS: "The graded work is not this group's in {lms}, as when a member has moved. "
    "Grade the right file with --student.",
    Left.HANDED_IN_AGAIN: "Handed in again just now. Run the command again.",
    Left.CANNOT_EXCUSE: "Excused by `[late]`. Exempt them in {lms}.",
    Left.NOT_ASSIGNED: "The assignment is not theirs in {lms}.",
}


def run_sync(course: Course, name: str, running: Running, dry_run: bool, yes: bool) -> bool:
    """False if something failed."""
    # Taken out first, so that no program that we start inherits it.
    token = os.environ.pop(TOKEN_VARIABLE, "")
    try:
        done = sync(course, name, running, _Terminal(course, name, dry_run, yes, token), dry_run)
    except KeyboardInterrupt:
        say("Stopped. Run the command again to carry on.")
        raise
    if posted := done.posted:
        say(f"\nPosted {count(len(posted.confirmed), 'grade')} to {done.task.lms}, and read each back.")
        if posted.confirmed and done.task.hides_grades:
            say(f"{done.task.lms} hides the grades from students until you release them there.")
        _say_left(done.task, posted.left, "Changed meanwhile, so not posted:")
        _say_failures("Failed, and will be tried again by the next run:", posted.failed)
        if posted.stopped:
            raise posted.stopped
    if dry_run:
        say("\nThis was a dry run. Nothing was stored or posted.")
    return not done.has_failures


@dataclass(frozen=True, repr=False)
class _Terminal:
    course: Course
    name: str
    dry_run: bool
    yes: bool
    token: str

    def token_for(self, address: Address) -> str:
        token = self.token.strip()
        if not token and sys.stdin.isatty():
            token = getpass.getpass(f"Your token for {address.site} (not shown): ").strip()
        if not token:
            raise InputError(f"Give your {address.lms} token in {TOKEN_VARIABLE}, or run this in a terminal.")
        if not re.fullmatch(r"[\w~.-]{16,}", token, re.ASCII):
            raise InputError(f"That is not a {address.lms} token. Copy it again, whole and without quotes.")
        return token

    def enrolled(self, task: Task, done: Enrolled) -> None:
        active = sum(not student.has_dropped for student in done.roster.students)
        say(f"{task.lms}: {task.title}, out of {task.points:g}, with {count(active, 'student')}.")
        is_first = len(done.added) == len(done.roster.students)
        lines = {
            "New": [] if is_first else done.added,
            "Dropped": done.dropped,
            "In another group": done.regrouped,
            f"Left out, with no usable {done.roster.id_column}": done.without_an_id,
        }
        for heading, students in lines.items():
            if students:
                say(f"{heading}: {listed(students, _NAMES_SHOWN)}.")
        if done.obstacle and (done.added or done.dropped or done.regrouped):
            carry_on = "" if is_first else " Those who are new or in another group are passed over."
            say(f"Nothing was released, as {done.obstacle}.{carry_on}")
        if not done.released:
            return
        name, is_new = self.name, done.added or done.released.renamings
        if is_new or done.released.kept:
            say_released(done.released, name, done.roster, Path(), self.course.handouts(name))
        if is_new and not done.released.release.assignment.settings.supervised:
            files = f"{name}.ipynb, {name}.kit and the wheel" if is_first else f"the new {name}.kit"
            say(f"Post in {task.lms}: {files}.")

    def graded(self, fetched: Fetched, graded: Graded | None) -> None:
        if graded:
            say(f"Fetched {count(fetched.new, 'new hand-in')}.\n")
            say_graded(graded, True, self.dry_run)
        elif not fetched.failed:
            say("Nothing has been handed in yet.")
        _say_failures("Could not be fetched, so not posted:", fetched.failed)
        if graded and not self.dry_run:
            say(f"\nReport: {self.course.results(self.name) / 'report.html'}")

    def agrees_to(self, task: Task, plan: Plan, graded: Graded) -> bool:
        quiet = (State.NOTHING_HANDED_IN, State.EXCUSED)
        waiting = (s for s in graded.update.standings if s.grade is None and s.state not in quiet)
        say_some(
            "Not finished, so not posted:", [f"{s.student.id}: {s.state}" for s in waiting], "in the report"
        )
        _say_left(task, plan.left, f"Left as {task.lms} has them:")
        _say_failures(f"Could not be read in {task.lms}, so not posted:", plan.failed)
        there = sum(reason is Left.THERE_ALREADY for _, reason in plan.left)
        say(f"\n{task.lms} has {count(there, 'grade')} already. To post: {len(plan.changes) or 'nothing'}.")
        if not plan.changes:
            return False
        # A grade that moves is always shown, and a first one where there is room.
        rows = sorted(map(_row, plan.changes), key=lambda row: not row[1])
        shown = rows[: max(_MOST_ROWS, sum(bool(row[1]) for row in rows))]
        say_table(("Student", "Now", "New", ""), shown, right=[1, 2])
        if len(shown) < len(rows):
            say(f"… and {len(rows) - len(shown)} more who have no grade there yet.")
        if (ours := graded.release.assignment.max_points) != task.points:
            say(f"Scores out of {ours:g} are scaled to {task.points:g}.")
        if self.dry_run or self.yes:
            return not self.dry_run
        try:
            agrees = typer.confirm(f"\nPost these to {task.lms}, with their feedback?")
        except typer.Abort:
            agrees = False
        if not agrees:
            say("Nothing was posted. The marks are stored, and --yes posts without asking.")
        return agrees


def _row(change: Change) -> tuple[str, str, str, str]:
    assert change.entry is not None
    entry, new = change.entry, "excused" if change.score is None else f"{change.score:g}"
    note = "less the LMS's late penalty" if entry.has_lms_penalty and change.standing.lateness.days else ""
    note = "feedback only" if entry.grade == change.score and change.score is not None else note
    return change.student, "" if entry.grade is None else f"{entry.grade:g}", new, note


def _say_left(task: Task, left: Sequence[tuple[Change, Left]], heading: str) -> None:
    students = defaultdict(list)
    for change, reason in left:
        theirs, name = change.entry and change.entry.grade, change.student
        if reason is Left.SET_BY_A_PERSON and theirs is not None and change.score is not None:
            name = f"{name} ({theirs:g} there, {change.score:g} here)"
        if reason is not Left.THERE_ALREADY:
            students[_WHY[reason].format(lms=task.lms, closing=_CLOSING[task.lms])].append(name)
    say_some(heading, [f"{listed(names, _NAMES_SHOWN)}: {why}" for why, names in students.items()])


def _say_failures(heading: str, failed: Mapping[str, str]) -> None:
    students = defaultdict(list)
    for student, why in failed.items():
        students[why].append(student)
    say_some(heading, [f"{listed(names, _NAMES_SHOWN)}: {why}" for why, names in students.items()])
