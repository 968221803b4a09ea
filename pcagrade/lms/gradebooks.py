"""Grades into the sheet that an LMS gave out, and feedback into a zip."""

import html
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.lms import blackboard, brightspace, canvas, moodle
from pcagrade.lms.columns import GradeColumn
from pcagrade.roster.matching import match_rows
from pcagrade.roster.people import Roster, Student, is_id_column
from pcagrade.roster.tables import Row, Table, as_text, parse_number, read_table, with_cells

_GRADE_COLUMNS = {
    "canvas": canvas.grade_column,
    "moodle": moodle.grade_column,
    "blackboard": blackboard.grade_column,
    "brightspace": brightspace.grade_column,
}
_DECIMAL_COMMA = re.compile(r"[\d.]*\d,\d+")
_NAMES_SHOWN = 10


@dataclass(frozen=True)
class Grade:
    """A `score` of None leaves the grade cell as it is."""

    student: Student
    score: float | None
    max_score: float
    comment: str = ""
    excused: bool = False
    page: Path | None = None


@dataclass(frozen=True)
class Filled:
    content: bytes
    notes: tuple[str, ...]


def fill_sheet(
    lms: str,
    into: Path,
    entries: Iterable[Grade],
    roster: Roster,
    *,
    names: Sequence[str],
    column: str | None = None,
) -> Filled:
    """The sheet with its grade and comment cells filled, and every other byte as it was."""
    if lms not in _GRADE_COLUMNS:
        raise InputError(f"{lms!r} has no sheet to fill. Choose one of: {', '.join(_GRADE_COLUMNS)}.")
    table = _read_sheet(into)
    if table.saved is None:
        raise InputError(f"{into} is a workbook, which the LMS cannot import. Download the grades as CSV.")
    target = _GRADE_COLUMNS[lms](table, names, column)
    entries = list(entries)
    maximum = _maximum(table, target)
    written = [target.maximum or "", *(row.cells[target.index] for row in table.rows)]
    decimal_mark = "," if any(map(_DECIMAL_COMMA.fullmatch, written)) else "."
    rows = _rows_by_student(table, roster)
    changes: dict[int, dict[int, str]] = {}
    remarks: dict[str, list[str]] = {}
    for entry in entries:
        row = rows.get(entry.student.id)
        grade = _grade(entry, maximum).replace(".", decimal_mark)
        cells, remark = _cells(entry, grade, row, target)
        if row and cells:
            changes[row.line] = cells
        if remark:
            remarks.setdefault(remark, []).append(entry.student.id)
    notes = (*_scaling_notes(entries, target, maximum), *(_note(*each) for each in remarks.items()))
    return Filled(with_cells(table.saved, changes), notes)


def _read_sheet(path: Path) -> Table:
    return read_table(path, lambda cells: any(map(is_id_column, cells)), "an id or e-mail column")


def _rows_by_student(table: Table, roster: Roster) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    for row, student in match_rows(table, roster):
        if student and (first := rows.setdefault(student.id, row)) is not row:
            raise table.error(row, f"{student.id} is also on line {first.line}. Download the sheet again.")
    if not rows:
        raise InputError(f"{table.path} has no row for anyone on the roster. Download this course's sheet.")
    return rows


def _maximum(table: Table, target: GradeColumn) -> float | None:
    if target.maximum is None:
        return None
    maximum = parse_number(target.maximum)
    if maximum is None or maximum <= 0:
        raise InputError(
            f"{table.path}: column {target.title!r} is out of {target.maximum!r} points. "
            "Give the assignment its points in the LMS and download the sheet again."
        )
    return maximum


def _grade(entry: Grade, maximum: float | None) -> str:
    if entry.score is None:
        return ""
    return f"{entry.score * maximum / entry.max_score if maximum and entry.max_score else entry.score:.2f}"


def _cells(
    entry: Grade, grade: str, row: Row | None, target: GradeColumn
) -> tuple[dict[int, str], str | None]:
    """The row's new cells by column, and anything about them that the instructor should hear."""
    if row is None:
        return {}, "Not in the sheet, so not graded there" if grade or entry.excused else None
    old = row.cells[target.index]
    if row.line in target.locked_lines:
        return {}, "Locked or not assigned in the LMS, so left as they were" if grade else None
    if entry.excused:
        if target.excused_mark is None:
            return {}, "Excused, which this sheet cannot say; exempt them in the LMS"
        grade = target.excused_mark
    elif old.upper() == target.excused_mark:
        return {}, "Excused in the LMS, so left as they were" if grade else None
    cells = {target.index: grade} if grade else {}
    if entry.comment and target.comment_index is not None:
        # Both systems with a comment column show it as HTML.
        cells[target.comment_index] = as_text(
            "<br>".join(html.escape(entry.comment, quote=False).splitlines())
        )
    is_replaced = grade and parse_number(old) not in (None, parse_number(grade))
    return cells, "Had a different grade in the sheet, now replaced" if is_replaced else None


def _scaling_notes(entries: Sequence[Grade], target: GradeColumn, maximum: float | None) -> Iterator[str]:
    for ours in sorted({entry.max_score for entry in entries if entry.score is not None and entry.max_score}):
        if maximum is None:
            yield f"The sheet gives no maximum for {target.title!r}, so its scores are out of {ours:g}."
        elif maximum != ours:
            yield f"Scores out of {ours:g} were scaled to the {maximum:g} points of {target.title!r}."


def _note(remark: str, ids: Sequence[str]) -> str:
    more = f" and {len(ids) - _NAMES_SHOWN} more" if len(ids) > _NAMES_SHOWN else ""
    return f"{remark}: {', '.join(ids[:_NAMES_SHOWN])}{more}."


def feedback_zip(lms: str, entries: Iterable[Grade], into: Path, roster: Roster) -> bytes:
    """The pages, named by student. For Moodle, named for the participants in the worksheet `into`."""
    entries = list(entries)
    students = tuple(entry.student for entry in entries)
    names = (
        _moodle_names(students, into, roster) if lms == "moodle" else {s.id: f"{s.id}.html" for s in students}
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for entry in entries:
            if entry.page and entry.student.id in names:
                member = zipfile.ZipInfo(names[entry.student.id])
                member.external_attr = 0o644 << 16
                archive.writestr(member, entry.page.read_bytes(), zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def _moodle_names(students: tuple[Student, ...], worksheet: Path, roster: Roster) -> Mapping[str, str]:
    table = _read_sheet(worksheet)
    column, rows = table.column(moodle.IDENTIFIER), _rows_by_student(table, roster)
    identifiers = {} if column is None else {student: row.cells[column] for student, row in rows.items()}
    names = {
        student.id: moodle.feedback_name(student, number)
        for student in students
        if (number := moodle.participant_number(identifiers.get(student.id)))
    }
    if students and not names:
        raise InputError(
            "Moodle's feedback zip needs participant numbers. Give the grading worksheet as --into."
        )
    return names
