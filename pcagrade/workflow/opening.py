"""Opening a course and a release, which first brings what an earlier version stored up to date."""

import sys
from itertools import takewhile
from pathlib import Path

from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.records import migration
from pcagrade.records.archive import Archive
from pcagrade.records.ledger import Carried, Ledger
from pcagrade.records.register import Register
from pcagrade.records.standings import lateness_of
from pcagrade.release.stored import Release, stored_release, whole_release


def open_assignment(course: Course, name: str) -> Assignment:
    if not (migration.with_new_imports(course) or migration.is_due(course, name)):
        return course.assignment(name)
    _migrate(course, name)
    return Course(course.root).assignment(name)


def open_release(course: Course, name: str) -> Release:
    return whole_release(course, open_assignment(course, name))


def open_ledger(course: Course, release: Release, staged: Path | None = None) -> Ledger:
    carried = Carried(_slip_days_left(course, release), _first_shares(course, release))
    return _ledger(course, release, carried, staged)


def open_register(course: Course, name: str) -> Register:
    release = open_release(course, name)
    return Register(release, open_ledger(course, release))


def _ledger(course: Course, release: Release, carried: Carried, staged: Path | None = None) -> Ledger:
    archive = Archive(course.records(release.assignment.name), staged)
    return Ledger(archive, release.roster, release.assignment.first_rubric, release.groups, carried)


def _slip_days_left(course: Course, release: Release) -> dict[str, int]:
    """Slip days are spent by themselves, on the assignments in the order that they fall due."""

    def place(assignment: Assignment) -> tuple[float, str]:
        return assignment.settings.late.place_in_term, assignment.name

    if (
        not (course.settings.slip_days or course.settings.extra_slip_days)
        or not release.assignment.settings.late.due
    ):
        return {}
    left = {each.id: course.slip_days_of(each) for each in release.roster.students}
    others = sorted((open_assignment(course, name) for name in course.released_names()), key=place)
    for assignment in takewhile(lambda each: place(each) < place(release.assignment), others):
        earlier = stored_release(course, assignment) or release
        same = {each: s.id for s in release.roster.students if (each := earlier.roster.find_again(s))}
        ledger = _ledger(course, earlier, Carried({each.id: left[now] for each, now in same.items()}))
        for each, now in same.items():
            left[now] -= lateness_of(earlier, ledger, each, ledger.standing(each.id)).slip_days
    return left


def _first_shares(course: Course, release: Release) -> dict[str, float | None]:
    resit, seen = release.assignment.settings.resit, [release.assignment.name]
    while resit:
        if resit.of in seen:
            raise InputError(
                f"{course.assignment_file(resit.of)} is a resit of itself. Correct `of` under [resit]."
            )
        seen.append(resit.of)
        resit = course.assignment(resit.of).settings.resit
    if (resit := release.assignment.settings.resit) is None or resit.keep == "latest":
        return {}
    register, shares = open_register(course, resit.of), dict[str, float | None]()
    first = register.release
    for student in release.roster.students:
        standing = (found := first.roster.find_again(student)) and register.stored_standing(found.id)
        if standing and standing.handin and not standing.lateness.excused:
            most = first.assignment.max_points or 1
            shares[student.id] = None if standing.grade is None else standing.grade / most
    return shares


def _migrate(course: Course, name: str) -> None:
    if not course.is_writable:
        raise InputError(
            f"{course.root} was stored by an earlier pcagrade. Open a copy that you may write to."
        )
    with course.locked():
        for path, text in migration.with_new_imports(Course(course.root)).items():
            file = course.root / path
            write_whole(Path(f"{file}{migration.BEFORE_MIGRATION}"), file.read_bytes(), durable=True)
            write_whole(file, text, durable=True)
            print(f"Updated the imports in {path}; the old file is beside it.", file=sys.stderr)
        if migration.is_due(course, name):
            migration.migrate(course, Course(course.root).assignment(name))
            print(
                f"Moved the records of {name} to records/{name}. The changelog says what else to do.",
                file=sys.stderr,
            )
