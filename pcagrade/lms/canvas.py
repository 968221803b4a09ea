"""Canvas: Download Submissions, and the gradebook's CSV export."""

import re
from collections.abc import Sequence
from functools import partial

from pcagrade.intake.layouts import DownloadFormat, Owners, Uploader, is_like_a_group, of_groups
from pcagrade.lms.columns import GradeColumn, choose_column, columns_named
from pcagrade.roster.matching import is_from_canvas
from pcagrade.roster.people import Roster, Student, gives_points_possible, name_words
from pcagrade.roster.tables import Table, column_key

_ASSIGNMENT_HEADER = re.compile(r"(?P<title>.*?) *\(\d+\)")
# Under anonymous grading there is no name, and a code stands for the student.
_NAMES = re.compile(
    r"(?:(?=(?:LATE_)?anon_)|(?P<name>[^/]*?)_)(?:(?P<late>LATE|late)_)?(?P<account>anon_[^\W_]+|\d+)_"
    r"(?:(?P<attempt>\d{1,18})_(?P<file>[^/]+)|(?:text|link)\.html)"
)
_RETURNED_AS = (".ipynb", ".zip", ".py", ".html")
# Its import needs these, in this order, and takes every other column for grades.
_IDENTITY = (
    "Student",
    "LastName",
    "FirstName",
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Integration ID",
    "Root Account",
    "Section",
)
_ADDED_TO_A_TAKEN_NAME = re.compile(r"-([1-9]\d?|[0-9a-f]{8}-[0-9a-f-]{27})(?=(\.\w+)?$)")


def _owners(has_groups: bool, uploaders: Sequence[Uploader], roster: Roster) -> Owners:
    """A group's file has the group's name, and the number of one of its members."""

    def owner(uploader: Uploader) -> Student | None:
        if (student := roster.find_in("ID", uploader.account)) is None:
            return None
        # On another roster, "id" may be a different number that happens to be equal.
        names = [student.name, *[student.group] * has_groups]
        is_named = column_key(uploader.name) in map(column_key, filter(None, names))
        return student if is_named or is_from_canvas(roster) else None

    return {uploader: owner(uploader) for uploader in uploaders}


def _obstacle(has_groups: bool, names: Sequence[str], roster: Roster) -> str | None:
    uploaders = {(each["name"], each["account"]) for each in map(_NAMES.fullmatch, names) if each}
    misnamed = [
        (name, student)
        for name, account in sorted(each for each in uploaders if each[0])
        if (student := roster.find_in("ID", account))
        and student.name
        and not any(word in column_key(name) for word in name_words(student.name))
    ]
    is_few = 2 <= len(uploaders) <= len(roster.students) / 2 and is_from_canvas(roster)
    is_like = any(is_like_a_group(name, roster) for name, _ in misnamed)
    if 2 * len(misnamed) <= len(uploaders) or not (is_few or is_like):
        return None
    ungrouped = [name for name, student in misnamed if not (has_groups and student.group)]
    return of_groups(ungrouped[0]) if ungrouped else None


def real_name(name: str) -> str:
    return _ADDED_TO_A_TAKEN_NAME.sub("", name)


def download(has_groups: bool = False) -> DownloadFormat:
    return DownloadFormat(
        _NAMES,
        partial(_owners, has_groups),
        "this Canvas ID is not on the roster; release again with Canvas's gradebook as the roster",
        real_name,
        partial(_obstacle, has_groups),
        nameless=lambda uploaders, roster: {each for each in uploaders if each.account.startswith("anon_")},
    )


def is_anonymous(name: str) -> bool:
    return bool((found := _NAMES.fullmatch(name)) and found["account"].startswith("anon_"))


def feedback_name(downloads: Sequence[Sequence[str]]) -> str | None:
    """Re-Upload Submissions wants the number of a file in the latest attempt, and shows that file's name."""
    attempts = ([e for e in map(_NAMES.fullmatch, names) if e and e["file"]] for names in reversed(downloads))
    latest = max(attempts, key=lambda files: max((int(e["attempt"]) for e in files), default=0), default=[])
    for ending in _RETURNED_AS:
        for found in latest:
            if found["file"].lower().endswith(ending):
                # Canvas passes over a name whose last word starts with "link", as the student's might.
                return f"{found.string[: found.start('file')]}feedback{ending}"
    return None


def grade_column(table: Table, names: Sequence[str], chosen: str | None) -> GradeColumn:
    index, header = choose_column(table, _ASSIGNMENT_HEADER, names, chosen)
    points = next((row.cells[index] for row in table.rows if gives_points_possible(row)), None)
    not_assigned = frozenset(row.line for row in table.rows if row.cells[index].upper() == "N/A")
    beside = columns_named(table, *_IDENTITY)
    return GradeColumn(index, header["title"], points, None, not_assigned, excused_mark="EX", beside=beside)
