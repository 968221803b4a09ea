"""Due dates, extensions and what lateness costs."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, field_validator, model_validator

from pcagrade.course.stored import Fields
from pcagrade.ids import match_key
from pcagrade.roster.people import Roster, Student


def _with_time_of_day(value: object) -> object:
    """A bare date would be read as its first instant, and make the whole last day late."""
    if isinstance(value, datetime) or (isinstance(value, str) and re.search(r"\d\d:\d\d", value)):
        return value
    if isinstance(value, dict):
        raise ValueError('put an id that has a dot in quotes, as in "ada.l" = 2026-10-05T23:59:59')
    example = value if isinstance(value, date) else "2026-10-05"
    raise ValueError(f"give a date and a time of day, such as {example}T23:59:59")


Moment = Annotated[datetime, BeforeValidator(_with_time_of_day)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Days = Annotated[int, Field(ge=0, le=1000, strict=True)]


class LatePolicy(Fields):
    """The `[late]` table. Penalties are fractions of the earned score. An extension is a new due time.

    `slip_days` is the most of the term's slip days that may be spent here.
    """

    due: Moment | None = None
    timezone: str | None = None
    grace_minutes: Annotated[float, Field(ge=0, le=1_000_000, strict=True)] = 0
    penalty_per_day: Share = 0
    max_penalty: Share = 1
    slip_days: Days | None = None
    sections: dict[str, Moment] = Field(default_factory=dict)
    extensions: dict[str, Moment] = Field(default_factory=dict)
    excused: tuple[Annotated[str, AfterValidator(match_key)], ...] = ()

    @field_validator("timezone")
    @classmethod
    def _named_zone(cls, name: str | None) -> str | None:
        if name is None:
            return None
        advice = f"{name!r} is not a named time zone. Use one such as 'Europe/Berlin' or 'America/New_York'"
        # "EST" is a valid key, but it knows no daylight saving.
        if "/" not in name and name != "UTC":
            raise ValueError(advice)
        try:
            ZoneInfo(name)
        except (KeyError, ValueError, OSError) as error:
            raise ValueError(advice) from error
        return name

    @field_validator("extensions", "sections")
    @classmethod
    def _by_key(cls, extensions: dict[str, datetime]) -> dict[str, datetime]:
        by_key = {match_key(student): due for student, due in extensions.items()}
        if len(by_key) < len(extensions):
            raise ValueError("two of these names differ only in case. Keep one")
        return by_key

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.due is None:
            if self.extensions or self.sections:
                raise ValueError(
                    f"{'extensions' if self.extensions else 'sections'} need a due time. Set due"
                )
            return self
        if self.timezone is None:
            raise ValueError("due needs a named time zone. Add, for example, timezone = 'Europe/Berlin'")
        zone = ZoneInfo(self.timezone)
        earliest = min(_deadline(due, zone).timestamp() for due in (self.due, *self.sections.values()))
        for student, due in self.extensions.items():
            if _deadline(due, zone).timestamp() < earliest:
                raise ValueError(f"the extension for {student} is earlier than due. Correct its date")
        return self

    def problem_with(self, roster: Roster) -> str | None:
        """A name that fits nobody would cost its owner an extension."""
        holders = Counter(key for student in roster.students for key in student.keys)
        for name in (*self.extensions, *self.excused):
            if holders[name] != 1:
                return f"{name!r} is not on the roster. Check the id"
        sections = {match_key(each): each for student in roster.students for each in student.sections}
        for name in self.sections.keys() - sections.keys():
            known = (
                ", ".join(sorted(sections.values())) or "none; give it a column Section, and release again"
            )
            return f"nobody is in the section {name!r}. The roster has {known}"
        return None

    def due_for(
        self, group: Sequence[Student], lms_dues: Sequence[datetime] = ()
    ) -> tuple[datetime, bool] | None:
        """The latest due time of any member, and whether it is an extension."""
        if self.due is None or self.timezone is None:
            return None
        usual, extended = [], list(lms_dues)
        for student in group:
            sections = map(match_key, student.sections)
            usual += [self.sections[each] for each in sections if each in self.sections] or [self.due]
            extended += [self.extensions[key] for key in student.keys if key in self.extensions]
        zone = ZoneInfo(self.timezone)
        dues = [(_deadline(due, zone), kind is extended) for kind in (usual, extended) for due in kind]
        return max(dues, key=lambda each: each[0].timestamp())

    @property
    def place_in_term(self) -> float:
        """Sorts assignments by when they fall due for the class, with undated ones last."""
        due = self.due_for([Student("", "", {})])
        return due[0].timestamp() if due else math.inf

    def penalty_for(self, days: int) -> float:
        return round(min(days * self.penalty_per_day, self.max_penalty), 9)


@dataclass(frozen=True)
class Lateness:
    """`penalty` is the fraction of the score that is taken. It `is_disputed` if the LMS saw no lateness."""

    days: int = 0
    penalty: float = 0.0
    excused: bool = False
    needs_review: bool = False
    note: str = ""
    is_disputed: bool = False
    slip_days: int = 0


def assess(
    policy: LatePolicy,
    student: Student,
    submitted_at: datetime | None,
    late_flag: bool | None,
    lms_dues: Sequence[datetime] = (),
    partners: Sequence[Student] = (),
    slip_days: int = 0,
) -> Lateness:
    """A naive `submitted_at` is wall time in the policy's zone. Without a time, nothing is taken.

    `lms_dues` are the due times that the LMS showed, which count if they are later.
    The student has `slip_days` left to spend.
    """
    if not student.keys.isdisjoint(policy.excused):
        return Lateness(excused=True, note="Excused from this assignment.")
    if (found := policy.due_for([student, *partners], lms_dues)) is None:
        note = "The LMS marks this as late, but no due time is set, so nothing was taken."
        return Lateness(needs_review=True, note=note) if late_flag else Lateness()
    if submitted_at is None:
        return _without_a_time(policy, late_flag)
    due, is_extended = found
    readings = _readings(submitted_at, ZoneInfo(str(policy.timezone)))
    days, most_days = (_days_late(time, due, policy.grace_minutes) for time in readings)
    spent = min(days, slip_days, slip_days if policy.slip_days is None else policy.slip_days)
    penalty, notes = policy.penalty_for(days - spent), []
    # None is spent where that would save nothing.
    spent *= penalty < policy.penalty_for(days)
    if days:
        notes.append(
            f"Handed in {_shown(readings[0])}, {days} day{'s' * (days > 1)} after {_shown(due)}: "
            + (f"{penalty * 100:g}% of the score was taken." if penalty else "nothing was taken.")
        )
    elif is_extended:
        notes.append(f"On time, with an extension to {_shown(due)}.")
    if spent:
        notes.append(f"Slip days used: {spent}. Left: {slip_days - spent}.")
    if is_unclear := days != most_days:
        notes.append("The clocks changed at that hour, and the earlier reading was used.")
    if is_disputed := bool(days) and late_flag is False:
        notes.append("The LMS does not mark it as late.")
    note, is_doubtful = " ".join(notes), is_unclear or is_disputed
    return Lateness(
        days,
        penalty,
        needs_review=is_doubtful,
        note=note,
        is_disputed=is_disputed and penalty > 0,
        slip_days=spent,
    )


def _without_a_time(policy: LatePolicy, late_flag: bool | None) -> Lateness:
    if late_flag:
        note = "The LMS marks this as late but gives no time, so nothing was taken."
        return Lateness(needs_review=True, note=note)
    if late_flag is None:
        note = "No hand-in time is known, so nothing was taken."
        return Lateness(needs_review=policy.penalty_per_day > 0, note=note)
    return Lateness(note="The LMS gives no time, and does not mark this as late.")


def _readings(time: datetime, zone: ZoneInfo) -> list[datetime]:
    """The earliest and the latest instant that a time may mean. They differ only when the clocks change."""
    if time.tzinfo:
        return [time.astimezone(zone)] * 2
    return sorted((time.replace(tzinfo=zone, fold=fold) for fold in (0, 1)), key=datetime.timestamp)


def _deadline(time: datetime, zone: ZoneInfo) -> datetime:
    return _readings(time, zone)[-1]


def _days_late(time: datetime, due: datetime, grace_minutes: float) -> int:
    """Each day ends at the due time on the wall clock, so one day in the year has 23 hours and one has 25."""
    handed_in = time.timestamp() - 60 * grace_minutes
    if handed_in <= due.timestamp():
        return 0
    days = max(1, int((handed_in - due.timestamp()) // 86_400))
    while handed_in > (due + timedelta(days=days)).timestamp():
        days += 1
    return days


def _shown(time: datetime) -> str:
    return f"{time.astimezone(UTC).astimezone(time.tzinfo):%Y-%m-%d %H:%M:%S %Z}"
