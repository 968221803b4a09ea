"""Keeping a release in step with an LMS's list of students."""

from collections import Counter
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace

from pcagrade.course.folder import SECRET_FILE, Course
from pcagrade.course.settings import AssignmentSettings
from pcagrade.errors import InputError
from pcagrade.ids import match_key, unusable_because
from pcagrade.lms.service import Seat, Task
from pcagrade.release.identities import merged
from pcagrade.release.stored import Release, StoredRelease
from pcagrade.roster.people import Roster, Student
from pcagrade.roster.tables import column_key
from pcagrade.workflow.opening import open_assignment
from pcagrade.workflow.progress import Progress
from pcagrade.workflow.releasing import Released, release_assignment


@dataclass(frozen=True)
class Enrolled:
    """`accounts` has, by id, each student who is in the release as the LMS has them.

    Nothing was `released` if nothing has changed, or else for the `obstacle`.
    """

    roster: Roster
    accounts: dict[str, str]
    added: list[str]
    dropped: list[str]
    regrouped: list[str]
    without_an_id: list[str]
    released: Released | None = None
    obstacle: str = ""


def enrol(
    course: Course,
    name: str,
    settings: AssignmentSettings,
    task: Task,
    seats: Sequence[Seat],
    dry_run: bool,
    jobs: int | None,
    progress: Progress,
) -> Enrolled:
    present = {match_key(value) for seat in seats for value in seat.ids.values()}
    if not (seats := [seat for seat in seats if seat.is_assigned]):
        raise InputError(f"{task.lms} shows this token no students in {task.title!r}.")
    own = _released_roster(course, name)
    column = _id_column(course, task, seats, own)
    seats = [seat for seat in seats if not settings.resit or own.find(seat.ids.get(column, ""))]
    usable = [seat for seat in seats if not unusable_because(seat.ids.get(column, ""))]
    listed = Roster(course.settings.id_column or column, tuple(_student(seat, column) for seat in usable))
    before = {student.id: student for student in own.students}
    # Under their released ids, and with any groups or sections that the LMS knows nothing of.
    known, _ = merged(own, listed, has_work=bool(before))
    if settings.groups and not any(each.group for each in known):
        raise InputError(
            f"{name} has `groups = true`, but {task.lms} has nobody in a group for {task.title!r}. Make it a "
            "group assignment with its groups, or release it from a roster that has them."
        )
    staying = {student.id for student in known}
    absent = (each for each in own.students if each.id not in staying and each.keys.isdisjoint(present))
    gone = list(absent) if task.shows_everyone else []
    may_write = not dry_run and (course.root / SECRET_FILE).exists()
    elsewhere = _dropped_elsewhere(course, name, present) if may_write and task.shows_everyone else []
    active = (
        replace(new, sections=e.sections, group=e.group)
        for new, e in zip(listed.students, known, strict=True)
    )
    roster = replace(listed, students=(*active, *(replace(each, has_dropped=True) for each in gone)))
    done = Enrolled(
        roster,
        {student.id: seat.account for student, seat in zip(known, usable, strict=True)},
        added=[each.id for each in known if each.id not in before or before[each.id].has_dropped],
        dropped=list(dict.fromkeys([*(each.id for each in gone if not each.has_dropped), *elsewhere])),
        regrouped=[each.id for each in known if before.get(each.id, each).group != each.group],
        without_an_id=[seat.name for seat in seats if unusable_because(seat.ids.get(column, ""))],
    )
    if all(each.has_dropped for each in gone) and all(before.get(each.id) == each for each in known):
        return done
    if dry_run or (before and not (course.root / SECRET_FILE).exists()):
        waiting = {*done.added, *done.regrouped}
        accounts = {student: account for student, account in done.accounts.items() if student not in waiting}
        obstacle = "this is a dry run" if dry_run else f"this copy of the course has no {SECRET_FILE}"
        return replace(done, accounts=accounts, obstacle=obstacle)
    return replace(done, released=release_assignment(course, name, roster, jobs, progress))


def _dropped_elsewhere(course: Course, name: str, present: Set[str]) -> list[str]:
    """Notes in the other releases who has left or come back, and returns those who have just left."""
    releases = [_as_stored(course, other) for other in course.released_names() if other != name]
    people = {each.id: each for release in releases for each in release.roster.students}
    # Otherwise they go by ids that the LMS does not know.
    if 2 * sum(each.keys.isdisjoint(present) for each in people.values()) > len(people):
        return []
    left = []
    for release in releases:
        changed = {
            student: entry.model_copy(update={"student": replace(entry.student, has_dropped=has_left)})
            for student, entry in release.entries.items()
            if (has_left := entry.student.keys.isdisjoint(present)) != entry.student.has_dropped
        }
        if changed:
            release.changed(changed).save(course)
        left += [student for student, entry in changed.items() if entry.student.has_dropped]
    return left


def _as_stored(course: Course, name: str) -> Release:
    return Release(open_assignment(course, name), StoredRelease.read(course.release_file(name)))


def _released_roster(course: Course, name: str) -> Roster:
    return _as_stored(course, name).roster if course.release_file(name).exists() else Roster("", ())


def _student(seat: Seat, column: str) -> Student:
    aliases = {name: value for name, value in seat.ids.items() if name != column}
    return Student(seat.ids[column], seat.name, aliases, seat.sections, seat.group)


def _id_column(course: Course, task: Task, seats: Sequence[Seat], own: Roster) -> str:
    """The LMS's column that holds the ids which this course uses, whatever its roster called them."""
    longest_first = sorted((seat.ids for seat in seats), key=len, reverse=True)
    values = {
        column: [match_key(seat.ids[column]) for seat in seats if column in seat.ids]
        for column in dict.fromkeys(column for ids in longest_first for column in ids)
    }
    columns = [column for column, found in values.items() if len(set(found)) == len(found)]
    rosters = [own] if own.students else (_released_roster(course, each) for each in course.released_names())
    used = {match_key(student.id) for roster in rosters for student in roster.students}
    fits = Counter({column: len(used.intersection(values[column])) for column in columns})
    if fits.total():
        return fits.most_common(1)[0][0]
    if (recorded := course.settings.id_column) is None:
        return max(columns, key=lambda column: len(values[column]))
    # Any roster may have an "id", but only Canvas's own has an "ID".
    named = (each for each in columns if column_key(each) == column_key(recorded) and recorded != "id")
    if column := next(named, None):
        return column
    raise InputError(
        f"course.toml takes ids from the column {recorded!r}, and {task.lms} shows this token no such ids. "
        f"It has: {', '.join(columns)}. Check lms_course, or set id_column to one of these."
    )
