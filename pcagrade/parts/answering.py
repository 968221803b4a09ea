"""Where an answer goes when there is no notebook: a space on paper, or the gaps of an LMS's quiz."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from pcagrade.parts.verdicts import Verdict

# The verdict that an answer would get, with no other part answered.
Marked = Callable[[Any], Verdict]


@dataclass(frozen=True)
class Space:
    """So many `lines` to write on, or else a box to tick for each of `ticks`."""

    lines: int = 1
    ticks: tuple[str, ...] = ()


class Filled(Enum):
    NUMBER = auto()
    ONE_OPTION = auto()
    SOME_OPTIONS = auto()
    ESSAY = auto()


@dataclass(frozen=True)
class Reply:
    """An option, or any number within `margin` of `value`. It adds `credit`, which may be negative."""

    value: Any
    credit: float
    feedback: str = ""
    margin: float = 0.0

    @classmethod
    def of(cls, value: Any, verdict: Verdict, margin: float = 0.0) -> "Reply":
        return cls(value, verdict.credit, f"{verdict.message} {verdict.hint}".strip(), margin)


@dataclass(frozen=True)
class Gap:
    """A part's gaps share its points equally. `rule` is what the question has to add for this one."""

    filled: Filled
    replies: tuple[Reply, ...] = ()
    label: str = ""
    rule: str = ""
