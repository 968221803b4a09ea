"""Rosters, downloads and grade sheets in the shape that each LMS gives them, for simulated students."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

LMS_NAMES = ("canvas", "moodle", "blackboard", "brightspace")
ON_TIME = datetime(2026, 10, 5, 14, 30)


@dataclass(frozen=True)
class Person:
    """`number` stands for every LMS's own key."""

    login: str
    first: str
    last: str
    number: int

    @property
    def email(self) -> str:
        return f"{self.login}@example.edu"

    def id_in(self, lms: str) -> str:
        """The id that the roster reader chooses. Moodle's worksheet has no username."""
        return self.email if lms == "moodle" else self.login


@dataclass(frozen=True)
class Attempt:
    """One upload. With no files, it is a text entry. `at` is wall time."""

    person: Person
    files: Mapping[str, bytes]
    at: datetime = ON_TIME
    late: bool = False


ADA = Person("ada", "Ada", "Lovelace", 4021)
ZOE = Person("zoe_n", "Zoë", "Núñez", 4022)
SEAN = Person("sobrien", "Seán", "O'Brien", 4023)
CLASS = (ADA, ZOE, SEAN)


def people(count: int) -> list[Person]:
    return [Person(f"s{n:04}", f"First{n}", f"Last{n}", 5000 + n) for n in range(count)]


def notebook(*sources: str, **cell_fields: object) -> bytes:
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": source.splitlines(keepends=True)}
        | cell_fields
        for source in sources
    ]
    content = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps(content, indent=1, ensure_ascii=False).encode()


def zipped(files: Mapping[str, bytes]) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


def write_files(folder: Path, files: Mapping[str, bytes]) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def _csv(rows: Iterable[Sequence[object]], **dialect: object) -> str:
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(rows)
    return stream.getvalue()


def _canvas_sheet(students: Sequence[Person], title: str, points: float) -> bytes:
    header = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
    rows = [
        [*header, "Quiz 1 (77)", f"{title} (78)", "Current Score"],
        ["", "", "", "", "", "", "Manual Posting", ""],
        ["    Points Possible", "", "", "", "", "10.00", f"{points:.2f}", "(read only)"],
        *(
            [
                f"{p.last}, {p.first}",
                p.number,
                f"00{p.number + 700}",
                p.login,
                "STAT 301",
                "9.00",
                "",
                "90.00",
            ]
            for p in students
        ),
        ["Student, Test", 99999, "", "3f" * 20, "STAT 301", "", "", ""],
    ]
    return _csv(rows, lineterminator="\n").encode()


def _moodle_sheet(students: Sequence[Person], points: float, attempts: Sequence[Attempt]) -> bytes:
    times = {a.person: f"{a.at:%A}, {a.at.day} {a.at:%B %Y, %I:%M %p}" for a in sorted(attempts, key=_time)}
    header = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
    header += ["Grade can be changed", "Last modified (submission)", "Last modified (grade)"]
    rows = [[*header, "Feedback comments"]]
    for p in students:
        status = "Submitted for grading" if p in times else "No submission"
        identity = [f"Participant {p.number}", f"{p.first} {p.last}", p.email]
        rows.append([*identity, status, "", f"{points:.2f}", "Yes", times.get(p, "-"), "-", ""])
    return _csv(rows, lineterminator="\n").encode("utf-8-sig")


@dataclass(frozen=True)
class Participant:
    """One row of Moodle's worksheet, as Moodle 4 words it. `due` is an override's."""

    person: Person
    status: str = "Submitted for grading"
    at: datetime | None = ON_TIME
    due: datetime | None = None
    grade: str = ""
    comment: str = ""


def moodle_time(at: datetime | None) -> str:
    return f"{at:%A}, {at.day} {at:%B %Y}, {at.hour % 12 or 12}:{at:%M %p}" if at else "-"


def write_worksheet(path: Path, rows: Sequence[Participant], due: datetime, points: float = 100) -> Path:
    """The columns of dates exist only when somebody has an override."""
    has_dates = any(row.due for row in rows)
    header = ["Identifier", "Full name", "Email address", "Status"]
    header += ["Allow submissions from", "Due date", "Cut-off date"] * has_dates
    header += ["Grade", "Maximum Grade", "Grade can be changed", "Last modified (submission)"]
    table = [[*header, "Last modified (grade)", "Feedback comments"]]
    for row in rows:
        p = row.person
        cells = [f"Participant {p.number}", f"{p.first} {p.last}", p.email, f"{row.status} -  - "]
        cells += ["", moodle_time(row.due or due), ""] * has_dates
        table.append([*cells, row.grade, f"{points:.2f}", "Yes", moodle_time(row.at), "-", row.comment])
    path.write_bytes(_csv(table, lineterminator="\n").encode("utf-8-sig"))
    return path


def _blackboard_sheet(students: Sequence[Person], title: str, points: float) -> bytes:
    header = ["Last Name", "First Name", "Username", "Student ID", "Last Access", "Availability"]
    header += [
        "Total [Total Pts: up to 110 Score] |1344200",
        f"{title} [Total Pts: {points:g} Score] |1344236",
    ]
    rows = [
        [
            p.last,
            p.first,
            p.login,
            f"00{p.number + 700}",
            "2026-10-05 09:12:44",
            "Yes",
            "9.00",
            "Needs Grading",
        ]
        for p in students
    ]
    return _csv([header, *rows], delimiter="\t", quoting=csv.QUOTE_ALL).encode("utf-16")


def _brightspace_sheet(students: Sequence[Person], title: str, points: float) -> bytes:
    grade = f"{title} Points Grade <Numeric MaxPoints:{points:g} Weight:10 Category:Labs CategoryWeight:30>"
    header = ["OrgDefinedId", "Username", "Last Name", "First Name", "Email", grade, "End-of-Line Indicator"]
    rows = [[f"#00{p.number + 700}", f"#{p.login}", p.last, p.first, p.email, "", "#"] for p in students]
    return _csv([header, *rows]).encode("utf-8-sig")


def write_sheet(
    lms: str,
    path: Path,
    students: Sequence[Person] = CLASS,
    *,
    title: str = "PCA",
    points: float = 100,
    attempts: Sequence[Attempt] = (),
) -> Path:
    """The LMS's export, which is both the roster and the sheet to fill. Moodle's has the attempts' times."""
    if lms == "moodle":
        path.write_bytes(_moodle_sheet(students, points, attempts))
    else:
        sheet = {"canvas": _canvas_sheet, "blackboard": _blackboard_sheet, "brightspace": _brightspace_sheet}
        path.write_bytes(sheet[lms](students, title, points))
    return path


def _time(attempt: Attempt) -> datetime:
    return attempt.at


def _canvas_files(attempt: Attempt) -> dict[str, bytes]:
    p = attempt.person
    name = "".join(filter(str.isalnum, p.last + p.first)).lower()
    prefix = f"{name}{'_LATE' * attempt.late}_{p.number}"
    files = {f"{prefix}_{99310 + n}_{file}": data for n, (file, data) in enumerate(attempt.files.items())}
    return files or {f"{prefix}_text.html": b"<p>See my repository.</p>"}


def _moodle_files(attempt: Attempt) -> dict[str, bytes]:
    prefix = f"{attempt.person.first} {attempt.person.last}_{attempt.person.number}_assignsubmission"
    files = {f"{prefix}_file/{file}": data for file, data in attempt.files.items()}
    return files or {f"{prefix}_onlinetext/onlinetext.html": b"<p>See my repository.</p>"}


def _blackboard_files(attempt: Attempt) -> dict[str, bytes]:
    p = attempt.person
    prefix = f"Lab_3 PCA_{p.login}_attempt_{attempt.at:%Y-%m-%d-%H-%M-%S}"
    receipt = f"Name: {p.first} {p.last} ({p.login})\nAssignment: Lab_3 PCA\n".encode()
    return {f"{prefix}.txt": receipt} | {f"{prefix}_{file}": data for file, data in attempt.files.items()}


def _brightspace_files(attempt: Attempt) -> dict[str, bytes]:
    p, at = attempt.person, attempt.at
    folder = (
        f"{p.number}-88123 - {p.first} {p.last} - {at:%b} {at.day}, {at.year} {at.hour % 12 or 12}{at:%M %p}"
    )
    return {"index.html": b"<html></html>"} | {
        f"{folder}/{file}": data for file, data in attempt.files.items()
    }


def download_files(lms: str, attempts: Iterable[Attempt]) -> dict[str, bytes]:
    """Canvas and Moodle give only each student's last attempt."""
    if lms in ("canvas", "moodle"):
        attempts = {attempt.person: attempt for attempt in sorted(attempts, key=_time)}.values()
    files_of = dict(
        zip(LMS_NAMES, (_canvas_files, _moodle_files, _blackboard_files, _brightspace_files), strict=True)
    )
    return {name: data for attempt in attempts for name, data in files_of[lms](attempt).items()}


def write_download(lms: str, path: Path, attempts: Iterable[Attempt]) -> Path:
    path.write_bytes(zipped(download_files(lms, attempts)))
    return path


def cells_in(lms: str, sheet: bytes) -> list[list[str]]:
    """A sheet from `write_sheet`, filled or not, read without the code under test."""
    encoding, delimiter = ("utf-16", "\t") if lms == "blackboard" else ("utf-8-sig", ",")
    return list(csv.reader(io.StringIO(sheet.decode(encoding), newline=""), delimiter=delimiter))


def grades_in(lms: str, sheet: bytes, students: Sequence[Person] = CLASS) -> dict[str, str]:
    """The assignment's cell by login. It is empty for a student who has no row."""
    header, *rows = cells_in(lms, sheet)
    id_name, mark = {
        "canvas": ("SIS Login ID", "(78)"),
        "moodle": ("Email address", "Grade"),
        "blackboard": ("Username", "|1344236"),
        "brightspace": ("Username", ">"),
    }[lms]
    column = next(index for index, name in enumerate(header) if name.endswith(mark))
    cells = {row[header.index(id_name)].lstrip("#"): row[column] for row in rows}
    return {person.login: cells.get(person.id_in(lms), "") for person in students}
