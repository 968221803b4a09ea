"""What people decided: manual marks, and whose variant a student really used.

They are kept apart from the results, so that no regrade can touch them.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.course.prompts import without_pictures
from pcagrade.errors import InputError
from pcagrade.files import reading, write_record
from pcagrade.grading.result import ManualMark, Result
from pcagrade.release.stored import Release
from pcagrade.roster.tables import column_key, parse_number, read_table, write_csv

_SHEET_COLUMNS = (
    "id",
    "part",
    "answer",
    "points",
    "max_points",
    "comment",
    "points_now",
    "question",
    "answer_version",
)
# Keeps a spreadsheet from reading a digest such as 12e34… as a number.
_VERSION_PREFIX = "v"


@dataclass
class Decisions:
    marks: dict[str, dict[str, ManualMark]] = field(default_factory=dict)
    variants: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, course: Course, name: str) -> "Decisions":
        if not _file(course, name).exists():
            return cls()
        with reading(_file(course, name)) as stored:
            marks = {
                student: {part: ManualMark(**mark) for part, mark in parts.items()}
                for student, parts in stored["marks"].items()
            }
            return cls(marks, dict(stored["variants"]))

    def save(self, course: Course, name: str) -> None:
        marks = {
            student: {p: vars(mark) for p, mark in parts.items()} for student, parts in self.marks.items()
        }
        write_record(_file(course, name), {"marks": marks, "variants": self.variants}, durable=True)


def _file(course: Course, name: str) -> Path:
    return course.root / "marks" / f"{name}.json"


@dataclass(frozen=True)
class NewMark:
    """`answer_digest` is None when the marker saw the answer as it stands now."""

    student: str
    part: str
    points: float
    out_of: float
    comment: str = ""
    answer_digest: str | None = None


def check_part(release: Release, part: str) -> None:
    if part not in release.assignment.parts:
        raise InputError(f"There is no part {part!r}. Use one of: {', '.join(release.assignment.parts)}.")


def new_mark(
    release: Release, student: str, part: str, points: str, comment: str, answer_digest: str | None = None
) -> NewMark:
    owner = release.entry(student).student.id
    check_part(release, part)
    most, number = release.assignment.parts[part].points, parse_number(points)
    if number is None or not math.isfinite(number) or not 0 <= number <= most:
        raise InputError(f"{points!r} is not a mark for {part}. Give a number from 0 to {most:g}.")
    return NewMark(owner, part, number, most, comment, answer_digest)


def marking_sheet(release: Release, results: Iterable[Result], part_id: str) -> str:
    """One row for each student who answered the part."""
    rows = [
        (
            result.student,
            part.id,
            part.answer,
            "",
            part.max_points,
            part.manual.comment if part.manual else "",
            # Not under `points`, where a sheet that comes back late would undo a colleague's newer mark.
            part.points if part.is_final else "",
            _question(release, result, part_id),
            _VERSION_PREFIX + part.answer_digest,
        )
        for result in results
        for part in result.parts
        if part.id == part_id and part.answer
    ]
    return write_csv([_SHEET_COLUMNS, *rows])


def _question(release: Release, result: Result, part_id: str) -> str:
    """With this student's own numbers, which the marker needs."""
    paper = release.scheme.paper(release.entries[result.variant])
    variant = next(v for v in paper.variants.values() if any(part.id == part_id for part in v.exercise.parts))
    question = release.assignment.prompts.question(variant)
    return without_pictures(f"{question.introduction}\n\n{question.parts[part_id]}")


def read_marking_sheet(path: Path, release: Release) -> list[NewMark]:
    """The rows that have points. One bad row refuses the whole sheet."""
    needed = {"id", "part", "points"}
    table = read_table(
        path, lambda cells: needed <= set(map(column_key, cells)), "columns id, part and points"
    )
    columns = [table.column(name) for name in ("id", "part", "points", "comment", "answer_version")]
    marks: dict[tuple[str, str], NewMark] = {}
    for row in table.rows:
        student, part, points, comment, version = ("" if at is None else row.cells[at] for at in columns)
        if not points:
            continue
        try:
            digest = version.casefold().removeprefix(_VERSION_PREFIX) if version else None
            known = next(
                (name for name in release.assignment.parts if name.casefold() == part.casefold()), part
            )
            mark = new_mark(release, student, known, points, comment, digest)
        except InputError as error:
            raise table.error(row, str(error)) from error
        if marks.setdefault((mark.student, mark.part), mark) != mark:
            raise table.error(row, f"{student} already has another mark for {part} in this sheet. Keep one.")
    return list(marks.values())
