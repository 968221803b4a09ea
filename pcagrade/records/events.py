"""What can happen to an assignment after its release. Each of these is kept for good."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import Field

from pcagrade.course.stored import Fields, Stored
from pcagrade.grading.result import ManualMark
from pcagrade.lms.moodle_status import LmsStatus
from pcagrade.parts.verdicts import Cause, RubricItem


class Content(StrEnum):
    """What a hand-in looks like before it is run."""

    WORK = "work"
    BLANK = "blank"
    FOREIGN = "foreign"
    UNREADABLE = "unreadable"


class HandIn(Fields):
    """`files` names the stored copy. `code` is a digest of the code alone, or of the `problem`.

    `submitted_at` is naive where the LMS gives wall time, and `attempt` is the LMS's number for the upload.
    `typed_id` is the id that the file gives. With a `problem`, no file is graded.
    One that `is_chosen` from stored work states its own time. Any other by hand mends a download.
    Answers that were typed in have the id on the `paper` that they come from.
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
    is_chosen: bool = False
    paper: str | None = None

    @property
    def work(self) -> str:
        """Names what is graded."""
        return self.code if self.problem else self.files or self.code


class Withdrawn(Fields):
    """The answers that were typed in for this student were not theirs."""

    kind: Literal["withdrawn"] = "withdrawn"
    student: str


class TimeGiven(Fields):
    """The time of the hand-in with this code, from a table or `by_hand`."""

    kind: Literal["time"] = "time"
    student: str
    code: str
    submitted_at: datetime
    by_hand: bool = False


class StatusSeen(Fields):
    kind: Literal["status"] = "status"
    student: str
    status: LmsStatus


class Origin(Fields):
    """The LMS's `names` for the files of the hand-in with this `work`. Feedback goes back under them."""

    kind: Literal["origin"] = "origin"
    student: str
    work: str
    names: tuple[str, ...]


class Unmatched(Fields):
    """Each file of a download that belongs to no known student, with the reason.

    Those that hold work on this assignment are `kept`, as hand-ins of nobody.
    """

    kind: Literal["unmatched"] = "unmatched"
    files: tuple[tuple[str, str], ...]
    kept: dict[str, HandIn] = Field(default_factory=dict)


class Revision(Fields):
    """`replaces` names the entry that stood as its author decided, and `overrules` any rivals of it."""

    replaces: str | None = None
    overrules: tuple[str, ...] = ()


class MarkSet(Revision):
    """A `mark` of None takes one back."""

    kind: Literal["mark"] = "mark"
    student: str
    part: str
    mark: ManualMark | None
    sheet: str | None = None


class RubricEdited(Revision):
    """An `item` of None deletes one."""

    kind: Literal["rubric"] = "rubric"
    part: str
    id: str
    item: RubricItem | None


class Reassigned(Fields):
    kind: Literal["reassigned"] = "reassigned"
    student: str
    variant: str


class Settled(Fields):
    """These parts' holds, on the hand-in with this code, are let go, unless that is hereby `undone`."""

    kind: Literal["settled"] = "settled"
    student: str
    code: str
    holds: tuple[tuple[str, Cause], ...]
    undone: bool = False


class Dismissed(Fields):
    """A person has looked at a flag on a student or a file. `about` names the work that it was raised on."""

    kind: Literal["dismissed"] = "dismissed"
    flag: str
    subject: str
    about: str
    note: str = ""
    undone: bool = False


class Returned(Fields):
    """A feedback page went `to` an LMS. `files` names the stored copy. One that was posted has a `stamp`."""

    kind: Literal["returned"] = "returned"
    student: str
    files: str
    score: float
    to: str
    stamp: str = ""


OfAStudent = HandIn | Withdrawn | TimeGiven | StatusSeen | MarkSet | Reassigned | Settled | Returned
Event = OfAStudent | Origin | Unmatched | RubricEdited | Dismissed


class LogEntry(Stored):
    """What one command added."""

    by: str
    at: datetime
    events: tuple[Annotated[Event, Field(discriminator="kind")], ...]
