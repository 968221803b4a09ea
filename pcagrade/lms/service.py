"""What `sync` asks of an LMS's web service, in the same terms for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol

from pcagrade.lms.moodle_status import LmsStatus
from pcagrade.lms.stamps import Stamp


@dataclass(frozen=True)
class Task:
    """The LMS's assignment. If it `shares_grades`, a grade for one member of a group goes to all."""

    lms: str
    title: str
    points: float
    is_of_groups: bool
    shares_grades: bool = False
    hides_grades: bool = False
    can_excuse: bool = False
    shows_everyone: bool = True


@dataclass(frozen=True)
class Seat:
    """An active student. `account` is the LMS's key, and `ids` are named as its own export names them."""

    account: str
    name: str
    ids: Mapping[str, str]
    sections: tuple[str, ...]
    group: str
    # False for someone who is in the course, but not in this assignment.
    is_assigned: bool = True


@dataclass(frozen=True)
class Upload:
    """`key` changes whenever the file does."""

    name: str
    size: int
    url: str
    key: str


@dataclass(frozen=True)
class Work:
    """What a student has in the LMS. `version` changes with each hand-in, and `number` is as in a download.

    The status has a due time only if the student has one of their own.
    """

    status: LmsStatus
    uploads: tuple[Upload, ...] = ()
    submitted_at: datetime | None = None
    is_late: bool | None = None
    version: str = ""
    number: int | None = None
    grade: float | None = None


@dataclass(frozen=True)
class Entry:
    """A student's grade in the LMS, before any penalty of its own, and the stamp of our latest comment.

    The grade `is_ours` unless somebody else has set or removed it. The work `is_open` if it is not yet due,
    or can be handed in again.
    """

    grade: float | None
    stamp: Stamp | None
    is_ours: bool
    version: str
    is_open: bool
    has_lms_penalty: bool = False
    is_excused: bool = False
    is_locked: bool = False


class Service(Protocol):
    """Call `seats` before `works`, and that before the rest."""

    task: Task

    def seats(self) -> Sequence[Seat]: ...

    def works(self) -> Mapping[str, Work]:
        """By account, for each seat that has the assignment."""

    def download(self, upload: Upload) -> bytes: ...

    def entry(self, account: str, *, fresh: bool) -> Entry:
        """Unless it is `fresh`, it may be as old as `works`."""

    def post(self, account: str, score: float, stamp: Stamp, page: Path) -> None:
        """Sent once only. After an error, `entry` tells whether it arrived."""

    def excuse(self, account: str) -> None: ...

    def close(self) -> None: ...
