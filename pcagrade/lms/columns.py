"""Where an assignment's grades go in an LMS's sheet."""

from collections.abc import Sequence
from dataclasses import dataclass

from pcagrade.errors import InputError
from pcagrade.roster.tables import Table, column_key


@dataclass(frozen=True)
class GradeColumn:
    """Where an assignment's grades go. `maximum` is the sheet's own, as written there, if it gives one."""

    index: int
    title: str
    maximum: str | None
    comment_index: int | None = None
    locked_lines: frozenset[int] = frozenset()
    excused_mark: str | None = None
    # The columns that go back beside it, where the LMS would import every other one too.
    beside: tuple[int, ...] | None = None


def columns_named(table: Table, *names: str) -> tuple[int, ...]:
    keys = set(map(column_key, names))
    return tuple(index for index, name in enumerate(table.header) if column_key(name) in keys)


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
