"""Feedback in one zip, named so that an LMS hands each file to its student."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pcagrade.files import zipped
from pcagrade.lms import brightspace, canvas, moodle
from pcagrade.lms.gradebooks import rows_by_student
from pcagrade.plain import listed
from pcagrade.roster.people import Roster, Student
from pcagrade.roster.tables import Table

PAGE = "feedback.html"
_NAMES_SHOWN = 10
_STEPS = {
    "canvas": "In Canvas, give the zip to Re-Upload Submissions on the assignment's page.",
    "brightspace": "In Brightspace, give the zip to Add Feedback Files on the assignment's submissions page.",
    "moodle": moodle.UPLOAD_STEPS,
}


@dataclass(frozen=True)
class Feedback:
    """`names` are the LMS's for the student's or their group's files, by download, oldest first.

    `written_as` gives the feedback as a file with the ending .ipynb or .py.
    """

    student: Student
    page: Path
    names: Sequence[Sequence[str]]
    written_as: Callable[[str], str]


@dataclass
class Parcel:
    content: bytes = b""
    notes: list[str] = field(default_factory=list)


def feedback_zip(lms: str, class_: Sequence[Feedback], table: Table, roster: Roster) -> Parcel:
    """A page that the LMS cannot hand out is named by its student's id."""
    numbers = moodle.numbers_of(rows_by_student(table, roster), table) if lms == "moodle" else {}
    by_hand: list[str] = []

    def files() -> Iterator[tuple[str, str | bytes]]:
        taken = set()
        for each in class_:
            name = _name(lms, each, table, numbers)
            if name is None:
                by_hand.append(each.student.id)
                yield f"{each.student.id}.html", each.page.read_bytes()
            # The LMS gives one member's file to the whole group.
            elif name not in taken:
                taken.add(name)
                yield name, _content(each, Path(name).suffix)

    parcel = Parcel(zipped(files()))
    if lms in _STEPS and (len(by_hand) < len(class_) or lms == "moodle"):
        parcel.notes.append(_STEPS[lms])
    if lms in _STEPS and by_hand:
        parcel.notes.append(
            f"{lms.title()} cannot hand out the pages of {listed(by_hand, _NAMES_SHOWN)}: its name for "
            "their work is not stored, or is that of no notebook, script or zip. If they handed one in "
            "there, grade the download once more and export again. Their pages are in the zip as ID.html."
        )
    return parcel


def _name(lms: str, feedback: Feedback, table: Table, numbers: Mapping[str, str]) -> str | None:
    if lms == "canvas":
        return canvas.feedback_name(feedback.names)
    if lms == "brightspace":
        return brightspace.feedback_name(feedback.names)
    if lms == "moodle" and moodle.is_of_groups(table):
        return moodle.group_feedback_name(feedback.names)
    if number := numbers.get(feedback.student.id):
        return moodle.feedback_name(feedback.student.name, number)
    return None


def _content(feedback: Feedback, ending: str) -> str | bytes:
    if ending == ".zip":
        return zipped({PAGE: feedback.page.read_bytes()})
    return feedback.page.read_bytes() if ending == ".html" else feedback.written_as(ending)
