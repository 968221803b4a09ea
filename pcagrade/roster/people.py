"""Who is in the class, from an LMS export, an nbgrader gradebook or any table of ids."""

import re
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from pcagrade.errors import InputError
from pcagrade.ids import match_key, unusable_because
from pcagrade.roster.tables import Row, Table, column_key, read_table

# Columns that identify a student, as `column_key` spells them. Those that a student knows best come first.
_ID_COLUMNS = [
    re.compile(pattern)
    for pattern in (
        "id",
        "sisloginid|username|login|loginid|netid",
        "studentid|sid|userid",
        "e?mail(address|adresse)?|studentemail(address)?|(adressede)?courriel|(direcciónde)?correo",
        "sisuserid|orgdefinedid|idnumber|student(number|no)|matrikelnummer",
        "integrationid|lmsuserid|github(username)?",
        "identifier",
    )
]
_CANVAS_TEST_LOGIN = re.compile(r"[0-9a-f]{40}")
_PLACEHOLDER = re.compile(
    r"\W*(n\W?a|none|null|nan|unknown|tb[acd]|pending|missing|k\W*a|0+|no\W?e?mail)?(@.*)?\W*", re.IGNORECASE
)
# What a second header row holds: units, types or an example, in brackets or as a bare word.
_DESCRIPTION = re.compile(
    r"[(\[<].*[)\]>]|\W*|(?i:text|string|number|points?|pts|units?|required|optional|e\.g\..*)"
)
_SHORTEST_TELLING_NUMBER = 4
_NO_GROUP = re.compile(
    r"(?i)\W*(n\W?a|none|null|nan|tb[acd]|solo|alone|individual|"
    r"un(assigned|grouped)|not assigned|no groups?|default group)?\W*"
)
_WORKSHEET_COLUMNS = 7
_PARTICIPANT = re.compile(r"[^\W\d_a-z][^\W\d_]{5,}[/:*]?[^\W\d_]* ?|[^\0-\x7f]+ ?")
_Shared = TypeVar("_Shared")


@dataclass(frozen=True)
class Student:
    """`aliases` maps each other identifying column to this student's value in it."""

    id: str
    name: str
    aliases: dict[str, str] = field(hash=False)
    sections: tuple[str, ...] = ()
    group: str = ""
    has_dropped: bool = False

    @property
    def keys(self) -> set[str]:
        """What a setting may call them by."""
        return {match_key(value) for value in (self.id, *self.aliases.values())}

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id

    def alias(self, column: str) -> str | None:
        key = column_key(column)
        return next((value for name, value in self.aliases.items() if column_key(name) == key), None)


@dataclass(frozen=True)
class Roster:
    id_column: str
    students: tuple[Student, ...]
    # The code page that its file was taken to be in, where that had to be guessed.
    guessed_encoding: str | None = field(default=None, compare=False)

    def find(self, text: str) -> Student | None:
        """The student with this id, or else the only one with this alias."""
        return self._by_id.get(match_key(text)) or self._by_alias.get(_key(text))

    def find_again(self, student: Student) -> Student | None:
        """A student of another release's roster, who may have changed their id in either."""
        renamed = student.alias(self.id_column)
        return self.find(student.id) or (self.find(renamed) if renamed else None)

    @cached_property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """For each student who has partners, all of the group's members."""
        members: dict[str, list[str]] = {}
        for student in self.students:
            members.setdefault(match_key(student.group), []).append(student.id)
        return {each: tuple(ids) for name, ids in members.items() if name and len(ids) > 1 for each in ids}

    def find_in(self, column: str, text: str) -> Student | None:
        """The only student with this value in this column. One system's number may be another's id."""
        return self._by_column.get(column_key(column), {}).get(_key(text))

    def ids_of(self, student: Student) -> dict[str, str]:
        """Their id and their aliases, by column."""
        return {self.id_column: student.id, **student.aliases}

    def has_column(self, column: str) -> bool:
        return column_key(column) in self._by_column

    @cached_property
    def by_name(self) -> dict[tuple[str, ...], Student | None]:
        """Keyed by `name_words`. A name that two students share gives None."""
        return sole_holders((name_words(student.name), student) for student in self.students if student.name)

    @cached_property
    def _by_id(self) -> dict[str, Student]:
        return {match_key(student.id): student for student in self.students}

    @cached_property
    def _by_alias(self) -> dict[str, Student | None]:
        return sole_holders((_key(v), each) for each in self.students for v in self.ids_of(each).values())

    @cached_property
    def _by_column(self) -> dict[str, dict[str, Student | None]]:
        columns: dict[str, list[tuple[str, Student]]] = {}
        for student in self.students:
            for column, value in self.ids_of(student).items():
                columns.setdefault(column, []).append((_key(value), student))
        return {column_key(column): sole_holders(pairs) for column, pairs in columns.items()}


def name_words(name: str) -> tuple[str, ...]:
    """The same for "Rivera, Ana" and "Ana Rivera", and for O'Brien in a file name that has lost its mark."""
    return tuple(sorted(re.findall(r"[^\W_]+", re.sub(r"['’`]", "", match_key(name)))))


def sole_holders(pairs: Iterable[tuple[_Shared, Student]]) -> dict[_Shared, Student | None]:
    """Each key's student, or None where two share it."""
    holders: dict[_Shared, Student | None] = {}
    for key, student in pairs:
        if holders.setdefault(key, student) is not student:
            holders[key] = None
    return holders


def _key(text: str) -> str:
    """Without a number's leading zeros, which spreadsheets drop."""
    key = match_key(text)
    return key.lstrip("0") or "0" if key.isdecimal() else key


def is_telling(column: str, value: str) -> bool:
    """Whether the value could belong to one person only: it is no placeholder and no row's number."""
    key = _key(value)
    is_a_count = key.isdecimal() and (len(match_key(value)) < _SHORTEST_TELLING_NUMBER or len(set(key)) == 1)
    return not (is_a_count or _PLACEHOLDER.fullmatch(key) or column_key(column) == "identifier")


def is_id_column(name: str) -> bool:
    return _rank(name) is not None


def _rank(name: str) -> int | None:
    key = column_key(name)
    return next((rank for rank, pattern in enumerate(_ID_COLUMNS) if pattern.fullmatch(key)), None)


def id_columns(table: Table) -> list[int]:
    """The columns that identify a student, the best id first."""
    ranks = {index: rank for index, name in enumerate(table.header) if (rank := _rank(name)) is not None}
    if is_canvas(table):
        # Canvas's own ID is a database key that students never see.
        ranks = {index: rank or len(_ID_COLUMNS) for index, rank in ranks.items()}
    return sorted(ranks, key=ranks.__getitem__)


def id_in(row: Row, column: int) -> str:
    """Brightspace writes # before every id, and pandas writes 4021.0 in a column with a gap."""
    return re.sub(r"^(\d+)\.0$", r"\1", row.cells[column].removeprefix("#"))


def student_rows(table: Table) -> list[Row]:
    """The rows, without those that an LMS adds for points, posting policy and its preview student."""
    # A rule or a fence has no letter or digit in it.
    rows = [row for row in table.rows if any(map(column_key, row.cells))]
    if is_canvas(table):
        return [row for row in rows if _is_canvas_student(table, row)]
    if rows and all(map(_DESCRIPTION.fullmatch, (rows[0].cells[column] for column in id_columns(table)))):
        names = [rows[0].cells[column] for column in name_columns(table)]
        rows = rows[all(map(_DESCRIPTION.fullmatch, names)) :]
    return [row for row in rows if not table.cell(row, "Username").endswith("_previewuser")]


def is_canvas(table: Table) -> bool:
    has_sis = "sisloginid" in table.keys or "sisuserid" in table.keys
    # An account with no SIS gets neither column.
    return "id" in table.keys and (has_sis or any(map(gives_points_possible, table.rows[:3])))


def gives_points_possible(row: Row) -> bool:
    return "pointspossible" in map(column_key, row.cells)


def translated_worksheet(path: Path) -> Table | None:
    """Moodle's grading worksheet in another language, known by its first column: one word and a number."""
    try:
        table = read_table(path, lambda cells: len(cells) >= _WORKSHEET_COLUMNS)
    except InputError:
        return None
    if not table.rows or {"identifier", "name", "firstname", "fullname"} & set(table.keys):
        return None
    (word, *others) = {re.sub(r"\d+$", "", row.cells[0]) for row in table.rows}
    has_a_maximum = any(re.fullmatch(r"\d+[.,]00", cell) for cell in table.rows[0].cells)
    is_numbered = all(row.cells[0][-1:].isdigit() for row in table.rows)
    return table if is_numbered and has_a_maximum and not others and _PARTICIPANT.fullmatch(word) else None


def _with_english_ids(worksheet: Table, id_column: str | None) -> Table:
    """Its first columns are the same in every language, and the address is known by its @."""
    address = next((at for at, cell in enumerate(worksheet.rows[0].cells) if at > 1 and "@" in cell), None)
    english = {0: "Identifier"} | ({1: "Full name", address: "Email address"} if address else {})
    chosen = worksheet.column(id_column) if id_column else None
    header = (name if at == chosen else english.get(at, name) for at, name in enumerate(worksheet.header))
    return replace(worksheet, header=tuple(header))


def _is_canvas_student(table: Table, row: Row) -> bool:
    if table.cell(row, "Student") == "Student, Test":
        return False
    has_id = not _DESCRIPTION.fullmatch(table.cell(row, "ID"))
    return has_id and not _CANVAS_TEST_LOGIN.fullmatch(table.cell(row, "SIS Login ID"))


def read_roster(path: Path, id_column: str | None = None) -> Roster:
    """Without `id_column`, the id is the best-known one that every student has."""
    table = _gradebook_table(path) if path.suffix.lower() == ".db" else _roster_table(path, id_column)
    columns = id_columns(table)
    chosen = table.column(id_column) if id_column else None
    if id_column and chosen is None:
        raise InputError(f"{path} has no column {id_column!r}. Choose one of: {', '.join(table.header)}.")
    identifying = columns if chosen is None else [chosen, *columns]
    names = name_columns(table)
    rows = [row for row in student_rows(table) if any(row.cells[column] for column in identifying + names)]
    while rows and _is_a_footer(rows[-1], rows[:-1]):
        rows.pop()
    if not rows:
        raise InputError(f"{path} lists no students. Add a row for each under the header.")
    if chosen is None:
        complete = (c for c in columns if not any(unusable_because(id_in(row, c)) for row in rows))
        chosen = next(complete, columns[0])
    guessed = table.saved.encoding if table.saved and not table.saved.encoding.startswith("utf") else None
    return Roster(table.header[chosen], _students(table, rows, chosen, columns, names), guessed)


def _is_a_footer(row: Row, above: list[Row]) -> bool:
    """A row of totals, or a sentence that stands alone under a column of single words."""
    first, *others = row.cells
    if column_key(first) in ("total", "totals", "grandtotal", "average"):
        return True
    is_a_sentence = " " in first and bool(others) and not any(others)
    full = [each.cells[0] for each in above if any(each.cells[1:])]
    return is_a_sentence and bool(full) and not any(" " in cell for cell in full)


def _roster_table(path: Path, id_column: str | None) -> Table:
    if worksheet := translated_worksheet(path):
        return _with_english_ids(worksheet, id_column)

    def is_header(cells: list[str]) -> bool:
        return any(
            is_id_column(cell) or (id_column and column_key(cell) == column_key(id_column)) for cell in cells
        )

    any_id = "an id or e-mail column (or name it with --id-column)"
    return read_table(path, is_header, f"a column {id_column!r}" if id_column else any_id)


def _gradebook_table(path: Path) -> Table:
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            cursor = database.execute("SELECT * FROM student ORDER BY id")
            header = tuple(column[0] for column in cursor.description)
            records = [tuple(str(value or "").strip() for value in record) for record in cursor]
    except sqlite3.Error as error:
        raise InputError(f"{path} is not an nbgrader gradebook ({error}). Check the path.") from error
    return Table(path, header, tuple(Row(line, cells) for line, cells in enumerate(records, start=1)), None)


def name_columns(table: Table) -> list[int]:
    whole = table.column("Full name", "Student name", "Student")
    first = table.column("First name", "Given name", "Forename")
    last = table.column("Last name", "Surname", "Family name", "Name")
    return [column for column in ([first, last] if whole is None else [whole]) if column is not None]


def _sections_in(table: Table, row: Row) -> tuple[str, ...]:
    """Canvas lists several as a sentence does, and a section's own name may read like that too."""
    cell = " ".join(table.cell(row, "Section", "Sections", "Section name").split())
    return tuple(filter(None, dict.fromkeys([cell, *re.split(r",? and |[,;] ", cell)])))


def _group_in(table: Table, row: Row) -> str:
    cell = " ".join(table.cell(row, "Group", "Group name", "Groups", "Team", "Pair").split())
    # Moodle puts everyone who has no group into its default one.
    return "" if _NO_GROUP.fullmatch(cell) else re.sub(r"^(\d+)\.0$", r"\1", cell)


def _students(
    table: Table, rows: list[Row], chosen: int, columns: list[int], names: list[int]
) -> tuple[Student, ...]:
    seen: dict[str, tuple[Row, Student]] = {}
    for row in rows:
        student_id = id_in(row, chosen)
        reason = unusable_because(student_id)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", student_id):
            reason = "a spreadsheet has rounded it"
        if reason:
            raise table.error(
                row,
                f"{student_id!r} in column {table.header[chosen]!r} cannot be an id: {reason}. "
                "Correct it, or choose another column with --id-column.",
            )
        aliases = {
            table.header[c]: id_in(row, c)
            for c in columns
            if c != chosen and not _PLACEHOLDER.fullmatch(id_in(row, c))
        }
        name = " ".join(" ".join(row.cells[c] for c in names).split())
        student = Student(student_id, name, aliases, _sections_in(table, row), _group_in(table, row))
        # nbgrader's export repeats each student, once for each assignment.
        earlier_row, earlier = seen.setdefault(match_key(student_id), (row, student))
        if earlier != student:
            clash = (
                "is also" if earlier.id == student_id else f"differs only in case or form from {earlier.id!r}"
            )
            raise table.error(
                row, f"the id {student_id!r} {clash} on line {earlier_row.line}. Give each student their own."
            )
    return tuple(student for _, student in seen.values())
