"""Returning grades: as a table of our own, or in an LMS's sheet."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.course.outputs import refuse_unless_free, write_outputs
from pcagrade.errors import InputError
from pcagrade.feedback.returns import feedback_notebook, feedback_script
from pcagrade.lms import canvas
from pcagrade.lms.gradebooks import Grade, fill_sheet, read_sheet
from pcagrade.lms.moodle_status import LmsStatus, statuses
from pcagrade.lms.returning import Feedback, feedback_zip
from pcagrade.records.events import Returned
from pcagrade.records.ledger import Ledger
from pcagrade.records.results import ResultStore
from pcagrade.records.standings import Standing, State, grades_csv
from pcagrade.roster.people import Student
from pcagrade.workflow.update import Update, Updater
from pcagrade.workflow.worksheets import as_in, is_ahead, is_of_another_assignment, status_events

RETURNED_PAGE = "feedback.html"


@dataclass(frozen=True)
class Exported:
    files: list[Path]
    notes: list[str]
    update: Update

    @property
    def needs_a_run(self) -> bool:
        waiting = (State.GRADER_ERROR, State.NOT_GRADED_YET, State.OUT_OF_DATE)
        return any(standing.state in waiting for standing in self.update.standings)


def export_table(course: Course, name: str, out: Path) -> Exported:
    with course.locked():
        updater = _with_work(course, name)
        done = updater.update()
    write_outputs(course, {out: grades_csv(updater.release, done.standings)})
    return Exported([out], [], done)


def export_sheet(course: Course, name: str, lms: str, into: Path, out: Path, column: str | None) -> Exported:
    """Fills the sheet `into`, and writes the feedback pages in a zip beside it."""
    table = read_sheet(into)
    if out.resolve() == into.resolve():
        raise InputError(f"--out would replace {into}. Choose another name.")
    refuse_unless_free(course, out.parent)
    with course.locked():
        updater = _with_work(course, name)
        ledger, settings = updater.ledger, updater.release.assignment.settings
        roster, names = as_in(table, updater.release.roster, ledger), (name, settings.title)
        # A sheet that cannot be filled is refused before anything in it is believed.
        fill_sheet(lms, table, [], roster, names=names, column=column)
        seen = statuses(table, roster, settings.late)
        is_another = is_of_another_assignment(ledger, seen)
        newer = [] if is_another else _heed_worksheet(course, ledger, seen)
        done = updater.update()
        grades = [
            _grade(standing, updater.store)
            for standing in done.standings
            if standing.state is not State.NOTHING_HANDED_IN and standing.student.id not in newer
        ]
        filled = fill_sheet(lms, table, grades, roster, names=names, column=column)
        pages = out.with_name(f"{out.stem}-feedback.zip")
        feedback = list(_feedback(updater, grades))
        parcel = feedback_zip(lms, feedback, table, roster)
        write_outputs(course, {out: filled.content, pages: parcel.content})
        if course.is_writable:
            ledger.add(list(_returned(ledger, grades, lms)))
    notes = list(filled.notes)
    if is_another:
        notes.append(f"Check before you upload: {into} is from another Moodle assignment than the work.")
    if newer:
        notes.append(
            f"Moodle has work that has not been graded here, so left without a grade: {', '.join(newer)}. "
            "Download it, and grade it with this worksheet as --times."
        )
    if lms == "canvas" and any(canvas.is_anonymous(each.names[-1][0]) for each in feedback if each.names):
        notes.append(
            "Canvas imports no grades while an assignment is anonymous. Upload the zip, post the "
            "assignment's grades there, and then export into a fresh sheet."
        )
    return Exported([out, pages], notes + parcel.notes, done)


def _feedback(updater: Updater, grades: Iterable[Grade]) -> Iterator[Feedback]:
    ledger = updater.ledger
    for grade in grades:
        if grade.page:
            of_the_group = [
                e for member in ledger.members(grade.student.id) for e in ledger.origins.get(member, ())
            ]
            origins = ledger.origins.get(grade.student.id) or of_the_group
            names = [each.names for each in origins]
            yield Feedback(grade.student, grade.page, names, partial(_written_as, updater, grade.student))


def _written_as(updater: Updater, student: Student, ending: str) -> str:
    release, result = updater.release, updater.stored_result(student.id)
    assert result is not None
    paper = release.scheme.paper(release.papers[result.variant], student.id)
    write = feedback_notebook if ending == ".ipynb" else feedback_script
    return write(release.assignment, paper, result, student.name)


def _returned(ledger: Ledger, grades: Iterable[Grade], lms: str) -> Iterator[Returned]:
    for grade in grades:
        if grade.page and grade.score is not None:
            event = returned(ledger, grade.student.id, grade.score, grade.page, lms)
            if event != last_returned(ledger, event.student):
                yield event


def returned(ledger: Ledger, student: str, score: float, page: Path, lms: str, stamp: str = "") -> Returned:
    """Keeps the page, so that a regrade request can be read beside the page that it is about."""
    files = ledger.archive.keep_files({RETURNED_PAGE: page.read_bytes()}, compressed=True)
    return Returned(student=student, files=files, score=score, to=lms, stamp=stamp)


def last_returned(ledger: Ledger, student: str) -> Returned | None:
    events = (each.event for each in reversed(ledger.history.get(student, [])))
    return next((each for each in events if isinstance(each, Returned)), None)


def _with_work(course: Course, name: str) -> Updater:
    if not (updater := Updater(course, name)).ledger.handins:
        raise InputError(f"{name} has no results. Run `pcagrade grade {name} PATH` first.")
    return updater


def _heed_worksheet(course: Course, ledger: Ledger, seen: Mapping[str, LmsStatus]) -> list[str]:
    """Takes drafts, extensions and times from Moodle. Returns who has newer work there than we have."""
    newer = [student for student, status in seen.items() if is_ahead(ledger, student, status)]
    events = [
        event
        for student, status in seen.items()
        if student not in newer
        for event in status_events(ledger, student, status)
    ]
    (ledger.add if course.is_writable else ledger.suppose)(events)
    return newer


def _grade(standing: Standing, store: ResultStore) -> Grade:
    result = standing.result
    if result is None or standing.grade is None:
        return Grade(standing.student, None, 0.0, excused=standing.lateness.excused)
    remark = f"{'Your file could not be graded.' if result.unreadable else ''} {result.late_note}"
    return Grade(standing.student, standing.grade, result.max_score, remark, page=store.page(result.student))
