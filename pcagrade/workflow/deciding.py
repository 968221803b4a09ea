"""What people decide: manual marks, whose variant a student used, and letting held marks stand."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.course.outputs import write_outputs
from pcagrade.errors import InputError
from pcagrade.grading.result import ManualMark
from pcagrade.numerals import parse_number
from pcagrade.parts.verdicts import Cause
from pcagrade.records.events import Event, MarkSet, Reassigned, Settled
from pcagrade.workflow.moves import Move
from pcagrade.workflow.sheets import SheetRow, filled_rows, mark_version, marking_sheet
from pcagrade.workflow.update import Updater


@dataclass(frozen=True)
class Decided:
    """`count` decisions were stored. `left` says of each row of a sheet that was passed over why."""

    count: int
    moves: list[Move]
    left: Sequence[str]


class Books(Updater):
    """One assignment's records, open for deciding."""

    def decide(self, events: Sequence[Event], left: Sequence[str] = ()) -> Decided:
        self.ledger.add(events)
        return Decided(len(events), self.update().moves, left)

    def student(self, text: str) -> str:
        return self.release.entry(text).student.id

    def part(self, text: str) -> str:
        parts = self.release.assignment.parts
        if (found := next((part for part in parts if part.casefold() == text.casefold()), None)) is None:
            raise InputError(f"There is no part {text!r}. Use one of: {', '.join(parts)}.")
        return text if text in parts else found

    def new_mark(
        self,
        student: str,
        part: str,
        points: str,
        comment: str | None,
        answer: str | None = None,
        most: float | None = None,
    ) -> ManualMark:
        """Without a `comment` the earlier one stays. `answer` and `most` are as the marker saw them."""
        most, number = most or self.release.assignment.parts[part].points, parse_number(points)
        if number is None or not 0 <= number <= most:
            raise InputError(f"{points!r} is not a mark for {part}. Give a number from 0 to {most:g}.")
        result = self.stored_result(student)
        if result is None or part not in (each.id for each in result.parts):
            raise InputError(f"{student} has no result for {part} yet. Grade their work first.")
        now = result.part(part)
        earlier = now.manual.comment if now.manual else ""
        mark = ManualMark(number, most, earlier if comment is None else comment, answer or now.answer_digest)
        if now.marked(mark).manual is None:
            raise InputError(
                f"This mark would not count: a correction for the class gives {part} "
                f"{now.verdict.credit * now.max_points:g}. Remove that correction first."
            )
        return mark

    def event(self, student: str, part: str, mark: ManualMark | None, sheet: str | None = None) -> MarkSet:
        seen = self.ledger.decisions[student][part].seen
        return MarkSet(student=student, part=part, mark=mark, sheet=sheet, **seen)

    def settlement(
        self, student: str, wanted: Callable[[str, Cause], bool] = lambda *_: True
    ) -> Settled | None:
        """Lets go of the holds whose part and cause are `wanted`, if there are any."""
        result, handin = self.stored_result(student), self.ledger.standing(student)
        held = (part for part in result.parts if part.is_held) if result else ()
        holds = tuple(
            (part.id, hold.cause) for part in held for hold in part.holds if wanted(part.id, hold.cause)
        )
        return Settled(student=student, code=handin.code, holds=holds) if handin and holds else None


def set_mark(course: Course, name: str, student: str, part: str, points: str, comment: str | None) -> Decided:
    with course.locked():
        books = Books(course, name)
        student, part = books.student(student), books.part(part)
        return books.decide([books.event(student, part, books.new_mark(student, part, points, comment))])


def take_mark_back(course: Course, name: str, student: str, part: str) -> Decided:
    with course.locked():
        books = Books(course, name)
        owner = books.student(student)
        marked = {each.casefold(): each for each in books.ledger.marks(owner)}
        if part.casefold() not in marked:
            raise InputError(f"{student} has no manual mark for {part!r} to take back.")
        return books.decide([books.event(owner, marked[part.casefold()], None)])


def write_sheet(course: Course, name: str, part: str, out: Path) -> None:
    with course.locked():
        books = Books(course, name)
        # A group has one row, as its members share their marks.
        students = books.ledger.one_of_each_group(books.enrolled)
        results = filter(None, map(books.stored_result, students))
        write_outputs(course, {out: marking_sheet(books.release, books.ledger, results, books.part(part))})


def import_sheet(course: Course, name: str, path: Path) -> Decided:
    """One bad row refuses the whole sheet."""
    with course.locked():
        books = Books(course, name)
        events: dict[tuple[tuple[str, ...], str], MarkSet] = {}
        left = []
        for row in filled_rows(path):
            try:
                found = _decision_in(books, row, os.path.relpath(path, course.root))
                if isinstance(found, str):
                    left.append(f"{row.place}: {found}")
                elif found:
                    first = events.setdefault((books.ledger.members(found.student), found.part), found)
                    if first.mark != found.mark:
                        who = (
                            row.student
                            if first.student == found.student
                            else f"Their partner {first.student}"
                        )
                        raise InputError(
                            f"{who} already has another mark for {row.part} in this sheet. Keep one."
                        )
            except InputError as error:
                raise InputError(f"{row.place}: {error}") from error
        return books.decide(list(events.values()), left)


def _decision_in(books: Books, row: SheetRow, sheet: str) -> MarkSet | str | None:
    """The row's mark, or why it is passed over, or None if it says nothing new."""
    if row.assignment.casefold() not in ("", books.release.assignment.name.casefold()):
        raise InputError(f"this sheet is for the assignment {row.assignment}.")
    student, part = books.student(row.student), books.part(row.part)
    decisions = books.ledger.decisions[student][part].all
    marks = [each.value for each in decisions if each.value]
    now = books.ledger.marks(student).get(part)
    is_fresh = row.mark_version == mark_version(books.ledger, student, part)
    if not row.points:
        # The sheet came with the comment that the mark had then.
        if row.comment in (mark.comment.strip() for mark in ([now] if is_fresh and now else marks)):
            return None
        if now is None:
            raise InputError(
                "this row has a comment but no points, and a comment goes with a mark. Add the points."
            )
        new = replace(now, comment=row.comment)
    else:
        most = parse_number(row.max_points)
        new = books.new_mark(student, part, row.points, row.comment or None, row.answer_version, most)

    def says_the_same(mark: ManualMark) -> bool:
        return mark.points == new.points and row.comment in ("", mark.comment.strip())

    if now and says_the_same(now) and (now == new or not is_fresh):
        return None
    if decisions and not is_fresh:
        newer = (
            f"{student}'s mark for {part} has since been {f'set to {now.points:g}' if now else 'taken back'}"
        )
        if any(map(says_the_same, marks)):
            return f"{newer}, which stands."
        # A sheet made by hand has no versions, and means to set its marks.
        is_from_here = isinstance(last := decisions[-1].event, MarkSet) and last.sheet == sheet
        if (row.mark_version or row.answer_version) and not is_from_here:
            raise InputError(
                f"{newer} by {decisions[-1].by}. Empty this row, or set the mark with `pcagrade mark`."
            )
    return books.event(student, part, new, sheet)


def reassign(course: Course, name: str, student: str, variant: str) -> tuple[str, str]:
    """Returns the two students' ids."""
    with course.locked():
        books = Books(course, name)
        event = Reassigned(student=books.student(student), variant=books.student(variant))
        books.ledger.add([event])
        if books.ledger.handins:
            books.update()
    return event.student, event.variant


def settle(course: Course, name: str, students: Sequence[str]) -> Decided:
    """Lets the provisional marks of these students stand, or with none given, everyone's."""
    with course.locked():
        books, events = Books(course, name), []
        for student in dict.fromkeys(map(books.student, students)) or books.enrolled:
            if event := books.settlement(student):
                events.append(event)
            elif students:
                raise InputError(f"Nothing of {student}'s is held.")
        return books.decide(events)
