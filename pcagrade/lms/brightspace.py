"""Brightspace: the usual form of an assignment's download, and the Grades export."""

import re
from collections.abc import Sequence

from pcagrade.intake.layouts import DownloadFormat, owners_by_id_or_name
from pcagrade.lms.columns import GradeColumn, choose_column, columns_named
from pcagrade.roster.tables import Table

_GRADE_HEADER = re.compile(
    r"(?P<title>.*?) Points Grade(?: *<(?:.*?Max *Points *: *(?P<maximum>[\d.,]+))?.*>)?", re.IGNORECASE
)

DOWNLOAD = DownloadFormat(
    names=re.compile(
        r"(?P<account>\d+)-\d+ - (?P<name>[^/]+?) - "
        r"(?P<time>(?:(?! - )[^/])*\d{4},? \d(?:(?! - )[^/])*)(?:/| - )(?P<file>.+)"
    ),
    owners=owners_by_id_or_name,
    why_unmatched="this is not the name of exactly one student on the roster; grade it with --student",
)


def feedback_name(downloads: Sequence[Sequence[str]]) -> str | None:
    """Add Feedback Files knows a student by the start of the name that their own file came under."""
    matches = (DOWNLOAD.names.fullmatch(name) for names in reversed(downloads) for name in names)
    return next((f"{found.string[: found.start('file')]}feedback.html" for found in matches if found), None)


def grade_column(table: Table, names: Sequence[str], chosen: str | None) -> GradeColumn:
    index, header = choose_column(table, _GRADE_HEADER, names, chosen)
    beside = columns_named(table, "OrgDefinedId", "Username", "End-of-Line Indicator")
    return GradeColumn(index, header["title"], header["maximum"], beside=beside)
