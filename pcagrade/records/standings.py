"""Where each student on the roster stands, and the class as a table."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import cached_property

from pcagrade.course.lateness import Lateness, assess
from pcagrade.grading.result import ManualMark, Result
from pcagrade.lms.moodle_status import LmsStatus, Stage
from pcagrade.parts.verdicts import Cause, Hold
from pcagrade.records.events import HandIn
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release
from pcagrade.roster.people import Student
from pcagrade.roster.tables import write_csv

NOT_SUBMITTED = {
    Stage.DRAFT: "Moodle shows this as a draft that was never submitted.",
    Stage.REOPENED: "Moodle shows this as reopened, with no new file.",
}


class State(StrEnum):
    GRADED = "graded"
    UNREADABLE = "unreadable"
    HELD = "held"
    NEEDS_A_MARKER = "needs a marker"
    OUT_OF_DATE = "out of date"
    GRADER_ERROR = "grader error"
    NOT_GRADED_YET = "not graded yet"
    NOTHING_HANDED_IN = "nothing handed in"
    EXCUSED = "excused"


@dataclass(frozen=True)
class Standing:
    student: Student
    handin: HandIn | None
    result: Result | None
    lateness: Lateness

    @cached_property
    def grade(self) -> float | None:
        """None unless there is a finished mark, so that nothing else can be exported as a zero."""
        return self.result.score if self.state in (State.GRADED, State.UNREADABLE) and self.result else None

    @cached_property
    def state(self) -> State:
        if self.lateness.excused:
            return State.EXCUSED
        if (result := self.result) is None:
            return State.NOT_GRADED_YET if self.handin else State.NOTHING_HANDED_IN
        if result.out_of_date:
            return State.OUT_OF_DATE
        if result.grader_failed:
            return State.GRADER_ERROR
        if result.is_held:
            return State.HELD
        if not result.is_final:
            return State.NEEDS_A_MARKER
        return State.UNREADABLE if result.unreadable else State.GRADED


def lateness_of(release: Release, ledger: Ledger, student: Student, handin: HandIn | None) -> Lateness:
    policy = release.assignment.settings.late
    if handin is None:
        return Lateness(excused=assess(policy, student, None, None).excused)
    status = ledger.status(ledger.sender(handin))
    # Moodle's word is about the time that it shows, which a corrected time replaces.
    time = handin.submitted_at
    speaks = (
        status and handin.late_flag is None and (time == status.modified if time else not handin.is_chosen)
    )
    flag = status.is_late if status and speaks else handin.late_flag
    group, lms_dues = _group_and_dues(release, ledger, student)
    return assess(policy, student, time, flag, lms_dues, group, ledger.carried.slip_days.get(student.id, 0))


def due_of(release: Release, ledger: Ledger, student: Student) -> datetime | None:
    found = release.assignment.settings.late.due_for(*_group_and_dues(release, ledger, student))
    return found[0] if found else None


def _group_and_dues(
    release: Release, ledger: Ledger, student: Student
) -> tuple[list[Student], list[datetime]]:
    members = ledger.members(student.id)
    return [release.entries[each].student for each in members], [*filter(None, map(ledger.lms_due, members))]


def _has_later_work(statuses: Sequence[LmsStatus], handin: HandIn) -> bool:
    times = [each.modified for each in statuses if each.modified and each.stage is Stage.SUBMITTED]
    return not handin.by_hand and handin.submitted_at in times and handin.submitted_at != times[-1]


@dataclass(frozen=True)
class Ruling:
    """All that bears on a student's result besides the code: points, lateness, and what people decided."""

    points: Mapping[str, float]
    lateness: Lateness
    holds: tuple[Hold, ...]
    settled: Set[tuple[str, Cause]]
    marks: Mapping[str, ManualMark]
    first_share: float

    @classmethod
    def of(cls, release: Release, ledger: Ledger, handin: HandIn) -> "Ruling":
        student = release.entries[handin.student].student
        lateness, status = (
            lateness_of(release, ledger, student, handin),
            ledger.status(sender := ledger.sender(handin)),
        )
        holds = []
        if status and status.stage in NOT_SUBMITTED and handin.problem not in NOT_SUBMITTED.values():
            holds.append(Hold(Cause.DRAFT, NOT_SUBMITTED[status.stage]))
        if _has_later_work(ledger.statuses.get(sender, []), handin):
            reason = "Moodle shows a later hand-in, but the download had the same work as before."
            holds.append(Hold(Cause.FILE, reason))
        if lateness.is_disputed:
            holds.append(
                Hold(Cause.LATENESS, "This is late by the assignment's settings, but not by the LMS's.")
            )
        if rival := ledger.rival_of(handin):
            reason = (
                f"{sender} and {rival} each handed in work for the group, and neither is known to be later."
            )
            holds.append(Hold(Cause.FILE, reason))
        if (first_share := ledger.carried.first_shares.get(student.id, 0.0)) is None:
            holds.append(
                Hold(Cause.FIRST_SITTING, "The first sitting is not marked yet, and may be the better.")
            )
        points = {part.id: part.points for part in release.assignment.parts.values()}
        return cls(
            points,
            lateness,
            tuple(holds),
            ledger.settled(student.id, handin.code),
            ledger.marks(student.id),
            first_share or 0.0,
        )

    def applied_to(self, automatic: Result) -> Result:
        parts = tuple(
            replace(
                part,
                max_points=self.points[part.id],
                holds=tuple(
                    hold for hold in (*part.holds, *self.holds) if (part.id, hold.cause) not in self.settled
                ),
            ).marked(self.marks.get(part.id))
            for part in automatic.parts
            if part.id in self.points
        )
        return replace(
            automatic,
            parts=parts,
            late_penalty=self.lateness.penalty,
            late_note=self.lateness.note,
            first_score=round(self.first_share * sum(self.points.values()), 2),
        )


def grades_csv(release: Release, class_: Sequence[Standing]) -> str:
    parts = release.assignment.parts
    most = round(release.assignment.max_points, 2)
    rows: list[Sequence[object]] = [
        ("id", "score", "max_score", *parts, "name", "state", "days_late", "penalty")
    ]
    for standing in class_:
        student, result, late = standing.student, standing.result, standing.lateness
        current = result.parts if result and not result.out_of_date else ()
        points = {part.id: part.points for part in current if part.is_final}
        facts = (student.name, standing.state.value, late.days, late.penalty)
        rows.append((student.id, standing.grade, most, *map(points.get, parts), *facts))
    return write_csv(rows)
