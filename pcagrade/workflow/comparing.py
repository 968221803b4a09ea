"""Setting a course's take-home marks against its supervised ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pcagrade.course.folder import Course, keep_out_of_git
from pcagrade.errors import InputError
from pcagrade.exams import comparison
from pcagrade.exams.comparison import Comparison, Earned, compare
from pcagrade.exams.talks import Answered, talk
from pcagrade.feedback.markup import template
from pcagrade.files import write_whole
from pcagrade.ids import match_key
from pcagrade.records.register import Register
from pcagrade.roster.people import Student
from pcagrade.workflow.opening import open_register


@dataclass(frozen=True)
class Compared:
    """`home` and `room` name the assignments on each side. `people` goes by the comparison's ids."""

    comparison: Comparison
    people: dict[str, Student]
    home: list[str]
    room: list[str]
    page: Path


def compare_course(course: Course) -> Compared:
    with course.locked():
        books = [open_register(course, name) for name in course.released_names()]
        people = {match_key(each.id): each for book in books for each in book.release.roster.students}
        marks = [
            _earned(answered, is_supervised)
            for book in books
            for student, entry in book.release.entries.items()
            if not course.has_lost(entry.student)
            for answered, is_supervised in _finished(book, student)
        ]
        home, room = (
            sorted({m.assignment for m in marks if m.is_supervised is side}) for side in (False, True)
        )
        if not room:
            raise InputError(
                "No marks are supervised. Grade answers from paper, or set `supervised = true` for a test."
            )
        if not (found := compare(marks)).topics:
            raise InputError(
                f"No student has take-home marks on a topic of {', '.join(room)}. Grade the homework first."
            )
        done = Compared(found, people, home, room, keep_out_of_git(course.root / "results") / "compare.html")
        write_whole(done.page, _page(books, done))
    return done


def _finished(book: Register, student: str) -> Iterator[tuple[Answered, bool]]:
    """A mark that is held, or of work that could not be read, says nothing of what the student knows."""
    standing = book.stored_standing(student)
    handin, result = standing.handin, standing.result
    if handin and result and not (result.out_of_date or result.unreadable or standing.lateness.excused):
        is_supervised = book.release.assignment.settings.supervised or handin.paper is not None
        for mark in result.parts:
            if mark.is_final and mark.max_points:
                yield Answered(book.release, result, mark), is_supervised


def _earned(answered: Answered, is_supervised: bool) -> Earned:
    assignment, mark = answered.release.assignment, answered.mark
    topics, credit = assignment.exercises[answered.exercise].topics, mark.provisional / mark.max_points
    student = match_key(answered.result.student)
    return Earned(student, assignment.name, mark.id, topics, is_supervised, mark.max_points, credit)


def _page(books: list[Register], done: Compared) -> str:
    def homework(student: str) -> list[Answered]:
        found = ((book, book.release.roster.find(student)) for book in books)
        marks = (each for book, person in found if person for each in _finished(book, person.id))
        return [answered for answered, is_supervised in marks if not is_supervised]

    work = {student: homework(student) for student in done.comparison.listed}
    return template("compare.html", Path(comparison.__file__).with_name("templates")).render(
        **vars(done),
        talk=lambda listing: talk(work[listing.student], listing.topic),
        in_odds=comparison.in_odds,
        false_listings=comparison.FALSE_LISTINGS,
    )
