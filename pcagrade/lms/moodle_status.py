"""What Moodle's grading worksheet says of each hand-in: drafts, reopenings, extensions and lateness."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from pcagrade.course.lateness import LatePolicy
from pcagrade.errors import InputError
from pcagrade.roster.matching import match_rows
from pcagrade.roster.people import Roster
from pcagrade.roster.tables import Row, Table
from pcagrade.roster.times import parse_time

_EXTENSION = re.compile(r"Extension granted until:? *(.+?)(?: - |$)")
_LATE = re.compile(r"((?:\d+ (?:year|day|hour|min|sec)s? )+)late\b")
_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "min": 60, "sec": 1}
_MINUTE, _ZONE_STEP = timedelta(minutes=1), timedelta(minutes=15)
_WIDEST_ZONE_GAP = timedelta(hours=23)


class Stage(StrEnum):
    SUBMITTED = "submitted"
    DRAFT = "draft"
    REOPENED = "reopened"
    NOTHING = "nothing"


@dataclass(frozen=True)
class LmsStatus:
    """Times are wall times. `due` is this student's own, and `is_late` None where Moodle does not say."""

    stage: Stage
    modified: datetime | None = None
    due: datetime | None = None
    is_late: bool | None = None


def statuses(worksheet: Table, roster: Roster) -> dict[str, LmsStatus]:
    """By student. Empty for a table that is not a worksheet."""
    column = worksheet.column("Status")
    if column is None or worksheet.column("Identifier") is None:
        return {}
    # With no due date in Moodle, nobody is late there, and that says nothing.
    tells_lateness = any(
        _LATE.search(row.cells[column]) or "overdue" in row.cells[column] or _time(worksheet, row, "Due date")
        for row in worksheet.rows
    )
    found = {}
    for row, student in match_rows(worksheet, roster):
        status, modified = row.cells[column], _time(worksheet, row, "Last modified (submission)")
        extension = _EXTENSION.search(status)
        due = _certain(worksheet, row, extension[1]) if extension else _time(worksheet, row, "Due date")
        if student:
            is_late = bool(_LATE.search(status)) if tells_lateness else None
            found[student.id] = LmsStatus(_stage(status.casefold()), modified, due, is_late)
    return found


def _stage(status: str) -> Stage:
    starts = {
        "draft": Stage.DRAFT,
        "reopened": Stage.REOPENED,
        "no submission": Stage.NOTHING,
        "no attempt": Stage.NOTHING,
    }
    return next((stage for start, stage in starts.items() if status.startswith(start)), Stage.SUBMITTED)


def _time(worksheet: Table, row: Row, name: str) -> datetime | None:
    column = worksheet.column(name)
    return (
        None
        if column is None or row.cells[column] in ("", "-")
        else _certain(worksheet, row, row.cells[column])
    )


def _certain(worksheet: Table, row: Row, text: str) -> datetime:
    if (time := parse_time(text)) is None:
        raise worksheet.error(row, f"{text!r} is not a certain date and time. Write it as 2026-10-05 14:30.")
    return time


def refuse_another_zone(worksheet: Table, policy: LatePolicy) -> None:
    """A worksheet is in its downloader's time zone, and does not say which. Its due date gives that away."""
    if policy.due is None or policy.timezone is None or not policy.penalty_per_day:
        return
    ours = policy.due.astimezone(ZoneInfo(policy.timezone)) if policy.due.tzinfo else policy.due
    ours = ours.replace(tzinfo=None, second=0, microsecond=0)
    spans = [(earliest - ours, latest - ours) for earliest, latest in _due_times(worksheet)]
    if any(earliest <= timedelta(0) <= latest for earliest, latest in spans):
        return
    for earliest, latest in spans:
        gap = latest - latest % _ZONE_STEP
        if gap >= earliest and abs(gap) <= _WIDEST_ZONE_GAP:
            raise InputError(
                f"By {worksheet.path}, the work was due at about {ours + gap:%Y-%m-%d %H:%M}, but by "
                "[late] at "
                f"{ours:%Y-%m-%d %H:%M} in {policy.timezone}. Download the worksheet from an account in "
                "that time "
                "zone, or set `due` to Moodle's and give any further time as `grace_minutes`."
            )


def _due_times(worksheet: Table) -> Iterator[tuple[datetime, datetime]]:
    """The earliest and the latest due time that each row allows."""
    column = worksheet.column("Status")
    for row in worksheet.rows if column is not None else ():
        status = row.cells[column or 0]
        late, modified = _LATE.search(status), _time(worksheet, row, "Last modified (submission)")
        if due := _time(worksheet, row, "Due date"):
            yield due, due
        elif late and modified and not _EXTENSION.search(status):
            units = [
                (int(count), _SECONDS[unit]) for count, unit in re.findall(r"(\d+) ([a-z]+?)s? ", late[1])
            ]
            latest = modified - timedelta(seconds=sum(count * size for count, size in units))
            # Moodle gives the two largest units, and leaves out the second if it is zero.
            doubt = timedelta(hours=1) if units[0][1] >= _SECONDS["day"] else _MINUTE
            yield latest - doubt - _MINUTE, latest + _MINUTE
