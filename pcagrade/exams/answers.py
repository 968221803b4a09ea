"""The table in which answers are typed in from paper, and the file that keeps one student's row."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from pcagrade.course.assignment import Assignment
from pcagrade.errors import InputError
from pcagrade.grading.writing import GIVEN, TYPED_IN
from pcagrade.numerals import has_an_ambiguous_comma, parse_number
from pcagrade.parts.base import Part
from pcagrade.roster.tables import Table, column_key, read_table, write_csv

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
# For a box that was left empty, where an empty row would mean that the student was absent.
_BLANK = ("-", "–", "—")
_MOST_CHARACTERS = 20_000


@dataclass(frozen=True)
class TypedRow:
    """`who` is the text in the id column."""

    line: int
    who: str
    cells: dict[str, str]


def numbers(assignment: Assignment) -> dict[str, str]:
    """What each part is called on paper, such as 2.1."""
    return {
        part.id: f"{first}.{second}"
        for first, exercise in enumerate(assignment.exercises.values(), start=1)
        for second, part in enumerate(exercise.parts, start=1)
    }


def blank_table(assignment: Assignment, ids: Iterable[str]) -> str:
    names = list(assignment.parts)
    rows = ([each, *[""] * len(names)] for each in ids)
    # The mark makes Excel save it as Unicode again, whatever is typed.
    return "\ufeff" + write_csv([["id", *names], *rows], long_numbers_as_text=True).removeprefix("\ufeff")


def is_a_table(path: Path, may_be_code: bool) -> bool:
    """Excel's Unicode text ends in .txt, and so does many a student's script."""
    suffix = path.suffix.casefold()
    return path.is_file() and (suffix in _SUFFIXES or (suffix == ".txt" and not may_be_code))


def typed_rows(path: Path, assignment: Assignment) -> Iterator[TypedRow]:
    """A missing column is refused, as it would cost everyone its points."""
    wanted = {column_key(part) for part in assignment.parts}
    table = read_table(
        path,
        lambda cells: "id" in (keys := set(map(column_key, cells))) and bool(wanted & keys),
        f"`id` and the parts of {assignment.name}",
    )
    if missing := [part for part in assignment.parts if table.column(part) is None]:
        raise InputError(
            f"{path} has no column for {', '.join(missing)}. Start from the table that `print` wrote."
        )
    if table.column("max_score") is not None:
        raise InputError(f"{path} holds grades, not answers. Start from the table that `print` wrote.")
    has_decimal_commas = _has_decimal_commas(table, assignment)
    for row in table.rows:
        cells = {part: table.cell(row, part) for part in assignment.parts}
        if has_decimal_commas:
            cells = {part: _among_decimal_commas(cell) for part, cell in cells.items()}
        if who := table.cell(row, "id"):
            yield TypedRow(row.line, who, cells)
        elif any(cells.values()):
            raise table.error(row, "this row has answers, but no id. Fill it in.")


def _has_decimal_commas(table: Table, assignment: Assignment) -> bool:
    """Whether the table's other numbers show what the sign means in 1,250 or 1.250."""
    cells = (table.cell(row, part) for row in table.rows for part in assignment.parts)
    clear = (cell for cell in cells if not has_an_ambiguous_comma(cell.replace(".", ",")))
    numbers = "".join(cell for cell in clear if parse_number(cell) is not None)
    return "," in numbers and "." not in numbers


def _among_decimal_commas(cell: str) -> str:
    if has_an_ambiguous_comma(cell):
        return cell.replace(",", ".")
    return f"{cell} or {cell.replace('.', '')}" if has_an_ambiguous_comma(cell.replace(".", ",")) else cell


def tidied(assignment: Assignment, cells: Mapping[str, str], earlier: Mapping[str, str]) -> dict[str, str]:
    """By the answer's name. Of the `earlier` answers, those to parts that are now omitted stay."""
    answers = dict(earlier)
    for part in assignment.parts.values():
        text = re.sub(r"\r\n?", "\n", cells[part.id]).strip()
        answers[part.name] = "" if text in _BLANK else _checked(part, text, earlier.get(part.name, ""))
    return answers


def _checked(part: Part, text: str, earlier: str) -> str:
    """A number in place of a proof or an essay is its mark, which keeps its share if the points change."""
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"the answer to {part.id} has over {_MOST_CHARACTERS} characters. Shorten it.")
    stated = (
        re.fullmatch(r"(\S+?)(?:\s*(?:/|of)\s*(\S+))?(?:\s*(?:points?|pts?))?", text)
        if part.is_written
        else None
    )
    if not stated or (points := parse_number(stated[1])) is None:
        return text
    if not stated[2] and (before := GIVEN.fullmatch(earlier)) and float(before[1]) == points:
        return earlier
    most = parse_number(stated[2]) if stated[2] else part.points
    if most is None or not 0 <= points <= most:
        raise InputError(f"{text!r} is not a mark for {part.id}. Give a number from 0 to {part.points:g}.")
    return f"{points:g} of {most:g} points"


def as_files(paper: str, answers: Mapping[str, str]) -> dict[str, bytes]:
    """A script, so that it is stored, shown and compared like any other hand-in. It is never run."""
    lines = (f"{name} = {text!r}\n" for name, text in answers.items())
    return {TYPED_IN: "".join([f"# Typed in from the paper {paper!r}.\n", *lines]).encode()}


def answers_in(files: Mapping[str, bytes]) -> dict[str, str]:
    """By the answer's name."""
    statements = ast.parse(files[TYPED_IN]).body
    return {
        ast.unparse(each.targets[0]): ast.literal_eval(each.value)
        for each in statements
        if isinstance(each, ast.Assign)
    }
