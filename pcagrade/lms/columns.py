"""What differs from one learning management system to the next: its download names and its grade sheet."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from pcagrade.errors import InputError
from pcagrade.roster.matching import name_words, students_by_name
from pcagrade.roster.people import Roster, Student
from pcagrade.roster.tables import Table, column_key


@dataclass(frozen=True)
class Uploader:
    """A person, as far as a file's name tells. `account` is the LMS's own key, which no roster need hold."""

    id: str
    name: str
    account: str


Owners = Mapping[Uploader, Student | None]


@dataclass(frozen=True)
class DownloadFormat:
    """`names` matches a file's whole path. Its groups are `Uploader`'s fields, `file`, `time` and `late`."""

    names: re.Pattern[str]
    owners: Callable[[Sequence[Uploader], Roster], Owners]
    why_unmatched: str
    real_name: Callable[[str], str] = str


@dataclass(frozen=True)
class GradeColumn:
    """Where an assignment's grades go. `maximum` is the sheet's own, as written there, if it gives one."""

    index: int
    title: str
    maximum: str | None
    comment_index: int | None = None
    locked_lines: frozenset[int] = frozenset()
    excused_mark: str | None = None


def owners_by_id_or_name(uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    by_name = students_by_name(roster)
    return {
        each: roster.find(each.id) if each.id else by_name.get(name_words(each.name)) for each in uploaders
    }


def choose_column(
    table: Table, columns: Sequence[GradeColumn], names: Sequence[str], chosen: str | None
) -> GradeColumn:
    """The column with one of these titles. A near miss would overwrite another assignment's grades."""
    wanted = [chosen] if chosen else list(dict.fromkeys(filter(None, names)))
    keys = set(map(column_key, wanted))
    found = [column for column in columns if table.header[column.index] == chosen] or [
        column
        for column in columns
        if keys & {column_key(column.title), column_key(table.header[column.index])}
    ]
    if len(found) == 1:
        return found[0]
    if not columns:
        raise InputError(
            f"{table.path} has no assignment's column in its header. "
            "Create the assignment in the LMS, download its grades again, and check --to."
        )
    choices = ", ".join(repr(table.header[column.index]) for column in found or columns)
    raise InputError(
        f"{table.path} has {len(found) or 'no'} grade columns named {' or '.join(map(repr, wanted))}. "
        f"Give --column one of: {choices}."
    )
