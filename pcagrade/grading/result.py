"""The one record that the command line, pytest, nbgrader and Gradescope all report from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from pcagrade.errors import GraderError
from pcagrade.parts.verdicts import Cause, Hold, RubricItem, Status, Verdict

_WITHOUT_POINTS = (Status.HELD, Status.GRADER_ERROR)
_WORK_IT_AGAIN = "Work through it again from the question, and check each step."
# For a verdict that has no advice of its own.
_HINTS = {
    Status.PARTIAL: _WORK_IT_AGAIN,
    Status.WRONG: _WORK_IT_AGAIN,
    Status.MISSING: "Answer it in the handout's own cell, under the name that it has there.",
    Status.UNREADABLE: "Give it in the form that is asked for, then run `pcagrade check` on the file.",
    Status.ERROR: "Mend the line where it stopped, then run everything from the top.",
    Status.GRADER_ERROR: "This will be marked again.",
    Status.TIMEOUT: "Look for a loop that may never end, or far more iterations than it needs.",
}
# For a hold on the whole hand-in, which has no advice of its own.
_HINTS_WHILE_HELD = {
    Cause.FILE: "Tell your instructor which file you meant to hand in.",
    Cause.DRAFT: "Submit the work if you still can, or tell your instructor that this is your hand-in.",
    Cause.LATENESS: "If you were given more time, tell your instructor.",
    Cause.FIRST_SITTING: "Wait until your first sitting is marked.",
}


@dataclass(frozen=True)
class ManualMark:
    """`points` of `out_of`, so that it keeps its share if the part's points change.

    `answer_digest` is that of the answer which the marker saw. `points` includes the rubric's `items`.
    """

    points: float
    out_of: float
    comment: str = ""
    answer_digest: str = ""
    items: tuple[RubricItem, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= self.points <= self.out_of:
            raise ValueError(f"{self.points} is not a mark out of {self.out_of}")

    @property
    def share(self) -> float:
        return self.points / self.out_of if self.out_of else 1.0

    def under(self, rubric: Mapping[str, RubricItem | None]) -> "ManualMark":
        """With its items as the rubric now has them. None stands for one that was deleted."""
        items = tuple(filter(None, (rubric.get(item.id, item) for item in self.items)))
        if items == self.items:
            return self
        points = self.points + (share_of(items) - share_of(self.items)) * self.out_of
        return replace(self, points=round(min(max(points, 0.0), self.out_of), 4), items=items)


def share_of(items: Iterable[RubricItem]) -> float:
    """Three items of 0.333 make a whole."""
    total = sum(item.share for item in items)
    return 1.0 if total >= 0.9985 else max(total, 0.0)


@dataclass(frozen=True)
class PartResult:
    """`answer` is the answer as shown back to its author; `value` is a value answer as it was read.

    `stopped` says that an error or a limit cost marks. While there are `holds`, the verdict is provisional.
    If it `is_corrected`, the verdict comes from a correction for the whole class.
    """

    id: str
    max_points: float
    verdict: Verdict
    answer: str = ""
    value: Any = None
    answer_digest: str = ""
    holds: tuple[Hold, ...] = ()
    stopped: bool = False
    manual: ManualMark | None = None
    is_corrected: bool = False

    def marked(self, manual: ManualMark | None) -> "PartResult":
        """A manual mark outranks the verdict, unless a correction gives more or has made the part void."""
        is_void = self.verdict.status is Status.VOID
        # A mark out of nothing says nothing, once the part has points.
        if manual and self.max_points and not manual.out_of:
            manual = None
        if manual and self.is_corrected and (is_void or manual.share < self.verdict.credit):
            manual = None
        return self if manual is self.manual else replace(self, manual=manual)

    @cached_property
    def status(self) -> Status:
        if self.manual is None:
            return (
                Status.HELD
                if self.holds and self.verdict.status is not Status.GRADER_ERROR
                else self.verdict.status
            )
        if self.manual.share == 1:
            return Status.CORRECT
        return Status.PARTIAL if self.manual.points else Status.WRONG

    @cached_property
    def provisional(self) -> float:
        """The points that would stand if nobody changed anything."""
        if self.manual is not None:
            return round(self.manual.share * self.max_points, 4)
        # Rounding must not lift an imperfect answer to full marks.
        ceiling = self.max_points if self.verdict.credit == 1 else max(self.max_points - 0.01, 0.0)
        return min(round(self.verdict.credit * self.max_points, 2), ceiling)

    @cached_property
    def points(self) -> float | None:
        return None if self.status in _WITHOUT_POINTS else self.provisional

    @cached_property
    def is_final(self) -> bool:
        return self.status not in (Status.MANUAL, *_WITHOUT_POINTS)

    @cached_property
    def share(self) -> float | None:
        """Of the points, or None if this mark says nothing about how hard the part is."""
        if not self.is_final or self.status is Status.VOID:
            return None
        return self.provisional / self.max_points if self.max_points else self.verdict.credit

    @cached_property
    def is_held(self) -> bool:
        return self.status is Status.HELD

    @cached_property
    def may_yield_to_retry(self) -> bool:
        return self.is_held and any(hold.cause.yields_to_retry for hold in self.holds)

    @property
    def message(self) -> str:
        return " ".join(hold.message for hold in self.holds) if self.is_held else self.verdict.message

    @property
    def own_hint(self) -> str:
        """The advice that is particular to this answer, if there is any."""
        if self.is_held:
            return " ".join(hold.hint for hold in self.holds).strip() or self._automatic_hint
        return "" if self.status is Status.CORRECT else self._automatic_hint

    @property
    def _automatic_hint(self) -> str:
        # One that a person marks has no lost mark until then, and one that failed has none after.
        waits = Status.GRADER_ERROR if self.manual else Status.MANUAL
        return "" if self.verdict.status is waits else self.verdict.hint

    @property
    def hint(self) -> str:
        """Never empty where a mark was lost or is held."""
        if self.manual and self.manual.share < 1:
            return self.own_hint or (
                "See your marker's comment."
                if self.manual.comment or self.manual.items
                else "Ask your marker."
            )
        if not self.is_held:
            return self.own_hint or _HINTS.get(self.status, "")
        on_the_whole = [_HINTS_WHILE_HELD.get(hold.cause, "") for hold in self.holds if not hold.hint]
        hint = " ".join(filter(None, dict.fromkeys([self.own_hint, *on_the_whole])))
        return hint or _HINTS.get(self.verdict.status, "Wait for a person to mark it.")

    @cached_property
    def manual_is_stale(self) -> bool:
        return self.manual is not None and self.manual.answer_digest != self.answer_digest


@dataclass(frozen=True)
class Result:
    """`notices` are for the student. `late_penalty` is the fraction of the earned points that is taken.

    `retried_with` names each second environment that a verdict comes from. A result is `out_of_date` if an
    exercise or the student's variant has changed since the code ran. A resit earns at least `first_score`.
    """

    assignment: str
    student: str
    parts: tuple[PartResult, ...]
    file: str = ""
    confinement: str = "not run"
    unreadable: str = ""
    notices: tuple[str, ...] = ()
    typed_ids: tuple[str, ...] = ()
    retried_with: tuple[str, ...] = ()
    reassigned_to: str | None = None
    late_penalty: float = 0.0
    late_note: str = ""
    out_of_date: bool = False
    bonus: float = 0.0
    bonus_note: str = ""
    first_score: float = 0.0

    @property
    def variant(self) -> str:
        """The student on whose variant the work was marked."""
        return self.reassigned_to or self.student

    def on_variant_of(self, owner: str) -> "Result":
        return replace(self, reassigned_to=None if owner == self.student else owner)

    @cached_property
    def mistakes(self) -> list[str]:
        """The code of each recognised misconception, once."""
        return list(dict.fromkeys(code for part in self.parts for code in part.verdict.mistakes))

    @cached_property
    def numbers(self) -> dict[str, float]:
        """By part, each answer that is a single number."""
        return {part.id: part.value for part in self.parts if isinstance(part.value, int | float)}

    @cached_property
    def earned(self) -> float:
        """A bonus lifts nobody above full marks, which an LMS may refuse."""
        points = round(sum(part.provisional for part in self.parts), 2)
        return min(round(points + self.bonus, 2), self.max_score) if self.bonus else points

    @property
    def own_score(self) -> float:
        return round(self.earned * (1 - self.late_penalty), 2)

    @cached_property
    def provisional(self) -> float:
        """The points that would stand, after any late penalty."""
        return max(self.own_score, self.first_score)

    @cached_property
    def score(self) -> float | None:
        """The points so far, which are a grade only if `is_final`. None while any of them is in doubt."""
        return None if self.out_of_date or self.is_held or self.grader_failed else self.provisional

    @cached_property
    def max_score(self) -> float:
        return round(sum(part.max_points for part in self.parts), 2)

    @cached_property
    def is_final(self) -> bool:
        return not self.out_of_date and all(part.is_final for part in self.parts)

    @cached_property
    def is_held(self) -> bool:
        return any(part.is_held for part in self.parts)

    @cached_property
    def may_yield_to_retry(self) -> bool:
        return any(part.may_yield_to_retry for part in self.parts)

    @cached_property
    def grader_failed(self) -> bool:
        return any(part.status is Status.GRADER_ERROR for part in self.parts)

    def raise_if_grader_failed(self) -> None:
        """For another grader, which would export any score that we gave it as the student's own."""
        for part in self.parts:
            if part.status is Status.GRADER_ERROR:
                raise GraderError(part.message)

    def part(self, part_id: str) -> PartResult:
        return {part.id: part for part in self.parts}[part_id]
