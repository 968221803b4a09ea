"""What the checker says about a proof."""

from dataclasses import dataclass
from enum import StrEnum


class FaultKind(StrEnum):
    FALSE = "false"
    TOO_BIG = "too-big"
    SHAPES = "shapes"
    UNREADABLE = "unreadable"
    WRONG_ENDS = "wrong-ends"


@dataclass(frozen=True)
class Fault:
    """The first thing wrong with a proof, in plain text for its writer."""

    kind: FaultKind
    message: str


@dataclass(frozen=True)
class Line:
    """One expression, with the verdict on the step that leads to it.

    A line that `opens` a chain follows no equals sign, and its reason is empty.
    """

    latex: str
    reason: str
    ok: bool
    opens: bool = False


@dataclass(frozen=True)
class ProofReport:
    """`credit` is 1 for a complete proof, which has no fault, and at most a half for any other."""

    complete: bool
    credit: float
    lines: tuple[Line, ...]
    fault: Fault | None


class Meaningless(Exception):
    """Raised inside the checker by text that has no meaning. `offset` points into that text."""

    def __init__(self, message: str, offset: int | None = None, kind: FaultKind = FaultKind.UNREADABLE):
        super().__init__(message)
        self.message = message
        self.offset = offset
        self.kind = kind
