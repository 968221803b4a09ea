"""Finding the roster's students in other tables, and by name."""

import re

from pcagrade.ids import match_key
from pcagrade.roster.people import Roster, Student, id_columns, id_in, is_canvas, sole_holders, student_rows
from pcagrade.roster.tables import Row, Table, column_key


def name_words(name: str) -> tuple[str, ...]:
    """The same for "Rivera, Ana" and "Ana Rivera", and for O'Brien in a file name that has lost its mark."""
    return tuple(sorted(re.findall(r"[^\W_]+", re.sub(r"['’`]", "", match_key(name)))))


def students_by_name(roster: Roster) -> dict[tuple[str, ...], Student | None]:
    """Keyed by `name_words`. A name that two students share gives None."""
    return sole_holders((name_words(student.name), student) for student in roster.students if student.name)


def is_from_canvas(roster: Roster) -> bool:
    return roster.has_column("SIS Login ID") or roster.has_column("SIS User ID")


def match_rows(table: Table, roster: Roster) -> list[tuple[Row, Student | None]]:
    """Each student's row in the table, with the student if they are on the roster."""
    columns = id_columns(table)
    own = table.column(roster.id_column) if roster.id_column else None
    if is_canvas(table) and not is_from_canvas(roster):
        # Canvas's ID is its database key, whatever an "id" is on this roster.
        canvas_id = table.column("ID")
        columns = [column for column in columns if column != canvas_id]
        own = None if own == canvas_id else own
    # A bare "id" in a table made by hand may be any of a student's ids.
    exact = {c for c in columns if roster.has_column(table.header[c])}
    if not is_canvas(table):
        exact = {column for column in exact if column_key(table.header[column]) != "id"}

    def student_in(row: Row) -> Student | None:
        filled = [own] if own is not None and id_in(row, own) else [c for c in columns if id_in(row, c)]
        found = {
            roster.find_in(table.header[c], id_in(row, c)) if c in exact else roster.find(id_in(row, c))
            for c in filled
        }
        ids = sorted(student.id for student in found if student)
        if len(ids) > 1:
            raise table.error(
                row, f"its ids belong to both {ids[0]} and {ids[1]}. Correct the row or the roster."
            )
        return next(filter(None, found), None)

    used = columns if own is None else [own, *columns]
    return [(row, student_in(row)) for row in student_rows(table) if any(row.cells[c] for c in used)]
