"""Grades into the sheet that an LMS gave out."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.lms import blackboard, brightspace, canvas, moodle
from pcagrade.lms.columns import GradeColumn
from pcagrade.numerals import parse_number
from pcagrade.plain import listed
from pcagrade.roster.matching import match_rows
from pcagrade.roster.people import Roster, Student, gives_points_possible, is_id_column
from pcagrade.roster.tables import Row, Table, read_table, with_cells
from pcagrade.roster.times import refuse_a_translated_worksheet

GRADE_COLUMNS = {
    "canvas": canvas.grade_column,
    "moodle": moodle.grade_column,
    "blackboard": blackboard.grade_column,
    "brightspace": brightspace.grade_column,
}
_DECIMAL_COMMA = re.compile(r"[\d.]*\d,\d+")
_NAMES_SHOWN = 10
# The score, and the sentences on lateness that may follow it.
_OUR_COMMENT = re.compile(
    r"(<p>)?[\d.]+ / (?P<most>[\d.]+)\.(?!\d)( (Handed in \d{4}-.*? taken|On time, with an extension to [^.]*"
    r"|The (LMS|clocks) [^.]*|No hand-in time [^.]*|Your file could not be graded)\.)*(</p>)?"
)


@dataclass(frozen=True)
class Grade:
    """A `score` of None leaves the student's grade as it is. `remark` follows the score in the comment."""

    student: Student
    score: float | None
    max_score: float
    remark: str = ""
    excused: bool = False
    page: Path | None = None


@dataclass(frozen=True)
class Filled:
    content: bytes
    notes: tuple[str, ...]


def fill_sheet(
    lms: str,
    table: Table,
    grades: Sequence[Grade],
    roster: Roster,
    *,
    names: Sequence[str],
    column: str | None = None,
) -> Filled:
    """A sheet that changes our grades and nothing else.

    Canvas, Blackboard and Brightspace import every cell, so an old or empty one would undo a newer grade.
    They get only our column, and only the students whom we grade. Moodle passes over a row with no grade.
    """
    if table.saved is None:
        raise InputError(
            f"{table.path} is a workbook, which the LMS cannot import. Download the grades as CSV."
        )
    target = GRADE_COLUMNS[lms](table, names, column)
    maximum = _maximum(table, target)
    written = [target.maximum or "", *(row.cells[target.index] for row in table.rows)]
    decimal_mark = "," if any(map(_DECIMAL_COMMA.fullmatch, written)) else "."
    rows = rows_by_student(table, roster)
    changes: dict[int, dict[int, str]] = {}
    remarks: dict[str, list[str]] = {}
    for grade in grades:
        row = rows.get(grade.student.id)
        cells, remark = _cells(grade, maximum, decimal_mark, row, target)
        if row and cells:
            changes[row.line] = cells
        if remark:
            remarks.setdefault(remark, []).append(grade.student.id)
    about_students = (f"{remark}: {listed(ids, _NAMES_SHOWN)}." for remark, ids in remarks.items())
    notes = (*_scaling_notes(grades, target, maximum), *about_students)
    if target.beside is None:
        emptied = {row.line: {target.index: ""} for row in table.rows}
        columns, lines = range(len(table.header)), {table.header_line, *emptied}
        return Filled(with_cells(table.saved, emptied | changes, columns, lines), notes)
    points = (row.line for row in table.rows if gives_points_possible(row))
    kept = sorted({*target.beside, target.index})
    return Filled(with_cells(table.saved, changes, kept, {table.header_line, *points, *changes}), notes)


def read_sheet(path: Path) -> Table:
    refuse_a_translated_worksheet(path)
    return read_table(path, lambda cells: any(map(is_id_column, cells)), "an id or e-mail column")


def rows_by_student(table: Table, roster: Roster) -> dict[str, Row]:
    rows: dict[str, Row] = {}
    matched = match_rows(table, roster)
    for row, student in matched:
        if student and (first := rows.setdefault(student.id, row)) is not row:
            raise table.error(row, f"{student.id} is also on line {first.line}. Download the sheet again.")
    if not rows and moodle.is_blind(table):
        raise InputError(f"{table.path} {moodle.ANONYMOUS}")
    if not rows:
        raise InputError(f"{table.path} has no row for anyone on the roster. Download this course's sheet.")
    # An anonymous worksheet's rows are known only for those who have handed in.
    if 2 * len(rows) < min(len(matched), len(roster.students)) and not moodle.is_blind(table):
        raise InputError(
            f"{table.path} has only {len(rows)} of the {len(roster.students)} students on the roster, among "
            f"{len(matched)} rows, so it is another class's. Download this course's sheet."
        )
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


def _cells(
    grade: Grade, maximum: float | None, decimal_mark: str, row: Row | None, target: GradeColumn
) -> tuple[dict[int, str], str | None]:
    """The row's new cells by column, and anything about them that the instructor should hear."""
    if grade.score is None and not grade.excused:
        return {}, None
    if row is None:
        return {}, "Not in the sheet, so not graded there"
    old = row.cells[target.index]
    if row.line in target.locked_lines:
        return {}, "Locked or not assigned in the LMS, so left as they were"
    if grade.score is None or grade.excused:
        if target.excused_mark is None:
            return {}, "Excused, which this sheet cannot say; exempt them in the LMS"
        return {target.index: target.excused_mark}, None
    if old.upper() == target.excused_mark:
        return {}, "Excused in the LMS, so left as they were"
    most = maximum if maximum and grade.max_score else grade.max_score
    score = scaled(grade.score, grade.max_score, most)
    cells = {target.index: f"{score:.2f}".replace(".", decimal_mark)}
    if target.comment_index is not None:
        before = row.cells[target.comment_index]
        found = _OUR_COMMENT.match(before)
        is_ours = found and found["most"] in (f"{most:g}", f"{grade.max_score:g}")
        theirs = before[found.end() :].strip() if found and is_ours else before
        # A comment that is all a teacher's own stays byte for byte, so that the LMS keeps its formatting.
        if not theirs or theirs != before:
            ours = " ".join(f"{score:g} / {most:g}. {grade.remark}".split())
            # Both systems with a comment column show it as HTML.
            cells[target.comment_index] = f"{html.escape(ours, quote=False)} {theirs}".strip()
    is_replaced = parse_number(old) not in (None, score)
    return cells, "Had a different grade in the sheet, now replaced" if is_replaced else None


def scaled(score: float, ours: float, theirs: float) -> float:
    """From our maximum to the LMS's."""
    return round(score * theirs / ours if ours else score, 2)


def _scaling_notes(grades: Sequence[Grade], target: GradeColumn, maximum: float | None) -> Iterator[str]:
    for ours in sorted({grade.max_score for grade in grades if grade.score is not None and grade.max_score}):
        if maximum is None:
            yield f"The sheet gives no maximum for {target.title!r}, so its scores are out of {ours:g}."
        elif maximum != ours:
            yield f"Scores out of {ours:g} were scaled to the {maximum:g} points of {target.title!r}."
