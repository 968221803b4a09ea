"""Marking sheets: one part of the whole class, to be marked in a spreadsheet."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pcagrade.course.prompts import without_pictures
from pcagrade.grading.result import Result
from pcagrade.numerals import parse_number
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release
from pcagrade.roster.tables import column_key, read_table, write_csv

_COLUMNS = (
    *("id", "part", "answer", "points", "max_points", "comment"),
    *("points_now", "question", "assignment", "answer_version", "mark_version"),
)
# Keeps a spreadsheet from reading a digest such as 12e34… as a number.
_VERSION_PREFIX = "v"


@dataclass(frozen=True)
class SheetRow:
    """Each version is None in a sheet that lacks it. `mark_version` names the mark that its marker saw."""

    place: str
    student: str
    part: str
    points: str
    comment: str
    max_points: str
    assignment: str
    answer_version: str | None
    mark_version: str | None


def marking_sheet(release: Release, ledger: Ledger, results: Iterable[Result], part_id: str) -> str:
    """One row for each result that answers the part, or in which it is held."""
    rows = [
        (
            result.student,
            part.id,
            part.answer or part.message,
            "",
            part.max_points,
            part.manual.comment if part.manual else "",
            # Not under `points`, where a sheet that comes back late would undo a colleague's newer mark.
            part.points if part.is_final else "",
            _question(release, result, part_id),
            release.assignment.name,
            _VERSION_PREFIX + part.answer_digest,
            _VERSION_PREFIX + mark_version(ledger, result.student, part_id),
        )
        for result in results
        for part in result.parts
        if part.id == part_id and (part.answer or part.is_held)
    ]
    text = write_csv([_COLUMNS, *rows], long_numbers_as_text=True)
    # So that Excel saves it as Unicode again, whatever the markers type.
    return "\ufeff" + text.removeprefix("\ufeff")


def mark_version(ledger: Ledger, student: str, part: str) -> str:
    decisions = ledger.decisions[student][part].all
    return decisions[-1].entry.rpartition("-")[2] if decisions else "none"


def _question(release: Release, result: Result, part_id: str) -> str:
    """With this student's own numbers, which the marker needs."""
    variant = release.scheme.variant(release.papers[result.variant], release.assignment.exercise_of(part_id))
    question = release.assignment.prompts.question(variant)
    return without_pictures(f"{question.introduction}\n\n{question.parts[part_id]}")


def filled_rows(path: Path) -> Iterator[SheetRow]:
    needed = {"id", "part", "points"}
    table = read_table(
        path, lambda cells: needed <= set(map(column_key, cells)), "columns id, part and points"
    )
    names = ("id", "part", "points", "comment", "max_points", "assignment", "answer_version", "mark_version")
    for row in table.rows:
        student, part, points, comment, most, assignment, *versions = (table.cell(row, n) for n in names)
        answer, mark = (version.casefold().removeprefix(_VERSION_PREFIX) or None for version in versions)
        if (points or comment) and (student or part):
            place = f"{path}, line {row.line} ({student})"
            yield SheetRow(place, student, part, points, comment, most, assignment, answer, mark)
        elif points and parse_number(points) is not None:
            raise table.error(row, "this row has points, but no id. Fill it in, or remove the row.")
