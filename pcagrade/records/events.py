"""What can happen to an assignment after its release. Each of these is kept for good."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from pcagrade.course.stored import Fields, Stored
from pcagrade.grading.result import ManualMark
from pcagrade.lms.moodle_status import LmsStatus
from pcagrade.parts.verdicts import Cause


class Content(StrEnum):
    """What a hand-in looks like before it is run."""

    WORK = "work"
    BLANK = "blank"
    FOREIGN = "foreign"
    UNREADABLE = "unreadable"


class HandIn(Fields):
    """`files` names the stored copy. `code` is a digest of the code alone, or of the `problem`.

    `submitted_at` is naive where the LMS gives wall time, and `attempt` is the LMS's number for the upload.
    `typed_id` is the id that the file gives.
    """

    kind: Literal["hand-in"] = "hand-in"
    student: str
    files: str | None
    code: str
    content: Content
    problem: str | None = None
    submitted_at: datetime | None = None
    late_flag: bool | None = None
    attempt: int | None = None
    by_hand: bool = False
    typed_id: str | None = None

    @property
    def work(self) -> str:
        """Names what is graded."""
        return self.files or self.code


class TimeGiven(Fields):
    """The time of the hand-in with this code, from a table."""

    kind: Literal["time"] = "time"
    student: str
    code: str
    submitted_at: datetime


class StatusSeen(Fields):
    kind: Literal["status"] = "status"
    student: str
    status: LmsStatus


class Unmatched(Fields):
    """Each file of a download that belongs to no known student, with the reason."""

    kind: Literal["unmatched"] = "unmatched"
    files: tuple[tuple[str, str], ...]


class MarkSet(Fields):
    """A `mark` of None takes one back. `replaces` names the entry of the mark that its author saw."""

    kind: Literal["mark"] = "mark"
    student: str
    part: str
    mark: ManualMark | None
    replaces: str | None = None
    sheet: str | None = None


class Reassigned(Fields):
    kind: Literal["reassigned"] = "reassigned"
    student: str
    variant: str


class Settled(Fields):
    """These parts' holds, on the hand-in with this code, are let go."""

    kind: Literal["settled"] = "settled"
    student: str
    code: str
    holds: tuple[tuple[str, Cause], ...]


Event = HandIn | TimeGiven | StatusSeen | Unmatched | MarkSet | Reassigned | Settled


class LogEntry(Stored):
    """What one command added."""

    by: str
    at: datetime
    events: tuple[Annotated[Event, Field(discriminator="kind")], ...]
