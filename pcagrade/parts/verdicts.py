"""What marking says about one answer."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TypeVar

from pcagrade.parts.plots import Plot

Wrong = TypeVar("Wrong", bound=Callable[..., Any])


class Status(StrEnum):
    CORRECT = "correct"
    PARTIAL = "partial"
    WRONG = "wrong"
    MISSING = "missing"
    UNREADABLE = "unreadable"
    ERROR = "error"
    TIMEOUT = "timeout"
    MANUAL = "manual"
    HELD = "held"
    GRADER_ERROR = "grader_error"
    VOID = "void"
    # Only in a self-check: the answer has the right form, and its value was not looked at.
    UNCHECKED = "unchecked"


class Cause(StrEnum):
    """Why the grader cannot know whether lost marks are the student's own doing."""

    LIBRARY = "missing library"
    VERSION = "library version"
    PYTHON = "newer Python"
    ELSEWHERE = "ran elsewhere"
    SANDBOX = "sandbox"
    MISPLACED = "misplaced answer"
    OVERWRITTEN = "overwritten answer"
    TWO_ANSWERS = "two answers"
    NOTATION = "unread notation"
    PROOF = "unsettled proof"
    FIGURE = "unread figure"
    CORRECTION = "accepted mistake"
    FILE = "file"
    DRAFT = "not submitted"
    LATENESS = "lateness"
    FIRST_SITTING = "first sitting"

    @property
    def yields_to_retry(self) -> bool:
        return self in (Cause.LIBRARY, Cause.VERSION, Cause.PYTHON, Cause.ELSEWHERE)

    @property
    def is_of_the_hand_in(self) -> bool:
        return self in (Cause.FILE, Cause.DRAFT, Cause.LATENESS, Cause.FIRST_SITTING)


@dataclass(frozen=True)
class Hold:
    """Keeps a verdict provisional until a person decides. `hint` is what the student could change."""

    cause: Cause
    message: str
    hint: str = ""


@dataclass(frozen=True)
class Misconception:
    """A known wrong idea. `hint` is for the student and gives no answer; `reteach` is for the instructor."""

    code: str
    title: str
    hint: str
    reteach: str = ""

    @property
    def named(self) -> str:
        """The title as a student reads it. Alone, it would read as a fact about their data."""
        return f"Likely mistake: {self.title}."

    def __call__(self, wrong: Wrong) -> Wrong:
        """As a decorator, marks a function as code that has this misconception, for `mistakes_in`."""
        setattr(wrong, "misconception", self)  # noqa: B010
        return wrong


@dataclass(frozen=True)
class RubricItem:
    """Something that a marker may find in an answer. It adds `share` of the part's points, which may be
    negative, and the student is shown its `comment`.
    """

    id: str
    share: float
    comment: str


@dataclass(frozen=True)
class ProofLine:
    """An expression on line `number` of the answer, and the verdict on the `relation` that leads to it.

    No relation leads to one that `opens` a chain. One that is not `ok` is wrong, unless `unsure`.
    """

    latex: str
    reason: str
    ok: bool
    opens: bool
    number: int = 0
    relation: str = "="
    unsure: bool = False


@dataclass(frozen=True)
class Verdict:
    """`message` says what was seen and `hint` what to try. `credit` is the share of the points earned.

    `rests_on` names the other parts whose faults have cost marks here. `picture` is the student's figure,
    as a PNG in base 64.
    """

    status: Status
    message: str = ""
    credit: float = 0.0
    hint: str = ""
    mistake: str | None = None
    example: str = ""
    kinds: tuple[tuple[str, bool], ...] = ()
    proof: tuple[ProofLine, ...] = ()
    plot: Plot | None = None
    other_mistakes: tuple[str, ...] = ()
    is_fully_explained: bool = False
    rests_on: tuple[str, ...] = ()
    picture: str = ""

    def __post_init__(self) -> None:
        if not 0 <= self.credit <= 1 or (self.credit == 1) != (self.status is Status.CORRECT):
            raise ValueError(f"a {self.status} answer cannot earn {self.credit} of the points")

    @property
    def mistakes(self) -> tuple[str, ...]:
        """The code of every misconception that is recognised in the answer."""
        return (self.mistake, *self.other_mistakes) if self.mistake else ()


def correct(message: str = "") -> Verdict:
    return Verdict(Status.CORRECT, message, credit=1.0)


class Flaw(Exception):
    """Raised by a judge: the property that a function's result breaks, the credit that it keeps, and a
    sentence on what `earned` that.
    """

    def __init__(self, message: str, credit: float = 0.0, earned: str = "") -> None:
        super().__init__(message)
        self.credit, self.earned = credit, earned


class WrongForm(Flaw):
    """An answer of the wrong type or shape, as opposed to a wrong value."""
