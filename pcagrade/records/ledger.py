"""What an assignment's events come to: which work stands, when it came in, and what people decided."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pcagrade.errors import InputError
from pcagrade.grading.result import ManualMark
from pcagrade.lms.moodle_status import LmsStatus
from pcagrade.parts.verdicts import Cause
from pcagrade.records.archive import Archive
from pcagrade.records.events import (
    Content,
    Event,
    HandIn,
    MarkSet,
    Reassigned,
    Settled,
    StatusSeen,
    TimeGiven,
    Unmatched,
)
from pcagrade.roster.people import Roster

_IDLE = (Content.BLANK, Content.FOREIGN)


@dataclass(frozen=True)
class Decision:
    """One setting or taking back of a manual mark. `entry` names its place in the log."""

    event: MarkSet
    entry: str
    by: str


class Ledger:
    def __init__(self, archive: Archive, roster: Roster) -> None:
        self.archive, self._roster = archive, roster
        self.handins: dict[str, list[HandIn]] = defaultdict(list)
        self.statuses: dict[str, list[LmsStatus]] = defaultdict(list)
        self.decisions: dict[str, dict[str, list[Decision]]] = defaultdict(lambda: defaultdict(list))
        self.unmatched: tuple[tuple[str, str], ...] = ()
        self.times: dict[tuple[str, str], datetime] = {}
        self._standing: dict[str, HandIn] = {}
        # By student and code, the code of the download that a file graded by hand stands in for.
        self._mends: dict[tuple[str, str], str] = {}
        # Each with the code of the hand-in that it was about, if there was one.
        self._reassigned: dict[str, tuple[str, str | None]] = {}
        self._settled: dict[tuple[str, str], set[tuple[str, Cause]]] = defaultdict(set)
        for name, entry in archive.entries():
            self.suppose(entry.events, name, entry.by)

    def add(self, events: Sequence[Event]) -> None:
        if events:
            name, entry = self.archive.add(events)
            self.suppose(events, name, entry.by)

    def suppose(self, events: Iterable[Event], entry: str = "", by: str = "") -> None:
        """Take the events into account, without storing them."""
        for event in events:
            if isinstance(event, Unmatched):
                self.unmatched = event.files
                continue
            student = self._known(event.student, entry)
            match event:
                case HandIn():
                    self._take(event)
                case TimeGiven():
                    self.times[student, event.code] = event.submitted_at
                case StatusSeen():
                    self.statuses[student].append(event.status)
                case MarkSet():
                    self.decisions[student][event.part].append(Decision(event, entry, by))
                case Reassigned():
                    about = self._standing.get(student)
                    self._reassigned[student] = (
                        self._known(event.variant, entry),
                        about.code if about else None,
                    )
                case Settled():
                    self._settled[student, event.code].update(event.holds)

    def _take(self, handin: HandIn) -> None:
        student = handin.student
        current, known = self._standing.get(student), self.handins[student]
        if handin.by_hand and current and all(old.code != handin.code for old in known):
            self._mends[student, handin.code] = self._mends.get((student, current.code), current.code)
        if self.passed_over(handin) is None:
            self._standing[student] = handin
        known.append(handin)

    def _known(self, student: str, entry: str) -> str:
        if (found := self._roster.find(student)) is None:
            raise InputError(
                f"{self.archive.folder / 'log' / entry}.json is about {student!r}, who is not in the "
                "release. Restore the newest file in released/, or fetch it from the colleague who has it."
            )
        return found.id

    def standing(self, student: str) -> HandIn | None:
        """The hand-in to grade, with the time that counts for it."""
        handin = self._standing.get(student)
        return handin and self._timed(handin)

    def passed_over(self, handin: HandIn) -> str | None:
        """Why this hand-in would not take the place of the one that stands, if it would not."""
        current = self.standing(handin.student)
        return _outranked(self._timed(handin), current, self.handins[handin.student]) if current else None

    def _timed(self, handin: HandIn) -> HandIn:
        """A given time outranks a download's. A mended file is as late as the one that it mends."""
        student = handin.student
        codes = (self._mends.get((student, handin.code), ""), handin.code)
        facts: dict[str, object] = {}
        for code in codes:
            for each in [*self.handins.get(student, ()), handin]:
                if each.code == code:
                    facts |= each.model_dump(
                        include={"submitted_at", "late_flag", "attempt"}, exclude_none=True
                    )
            if time := self.times.get((student, code)):
                facts["submitted_at"] = time
        return handin.model_copy(update=facts)

    @property
    def reassigned(self) -> dict[str, str]:
        return {student: self.variant(student) for student in self._reassigned}

    def variant(self, student: str) -> str:
        """Whose numbers the student is marked on."""
        if handin := self._standing.get(student):
            return self.variant_for(student, handin.code, handin.typed_id)
        return self._reassigned.get(student, (student,))[0]

    def variant_for(self, student: str, code: str, typed_id: str | None) -> str:
        """Work other than that which was reassigned stays so only if it gives the classmate's id."""
        other, about = self._reassigned.get(student, (student, code))
        typed = self._roster.find(typed_id or "") if other != student else None
        is_the_same = code == about if about else typed is None
        return other if is_the_same or (typed and typed.id == other) else student

    def status(self, student: str) -> LmsStatus | None:
        seen = self.statuses.get(student)
        return seen[-1] if seen else None

    def lms_due(self, student: str) -> datetime | None:
        """The latest that the student was ever given, so that an older sheet takes no extension away."""
        seen = self.statuses.get(student, [])
        # Another assignment's worksheet, given by mistake, has other participant numbers.
        dues = (each.due for each in seen if each.due and each.participant == seen[-1].participant)
        return max(dues, default=None)

    def marks(self, student: str) -> dict[str, ManualMark]:
        decided = self.decisions.get(student, {}).items()
        return {part: mark for part, decisions in decided if decisions and (mark := decisions[-1].event.mark)}

    def clashes(self, student: str) -> list[tuple[Decision, Decision]]:
        """Pairs of differing marks for one part, where the later one's author had not seen the earlier."""
        pairs = (
            decisions[-2:] for decisions in self.decisions.get(student, {}).values() if len(decisions) > 1
        )
        return [
            (first, second)
            for first, second in pairs
            if second.event.replaces != first.entry and second.event.mark != first.event.mark
        ]

    def settled(self, student: str, code: str) -> set[tuple[str, Cause]]:
        return self._settled.get((student, code), set())


def _outranked(new: HandIn, current: HandIn, earlier: Sequence[HandIn]) -> str | None:
    if new.by_hand or (new.work == current.work and not _is_before(new, current)):
        return None
    is_work, stands_as_work = new.content is Content.WORK, current.content is Content.WORK
    same = [old for old in earlier if old.work == new.work or old.code == new.code != current.code]
    # Earlier work counts as new if it has been handed in again since.
    is_known = bool(same) and (new in same or not _is_before(current, new))
    is_old = any(_is_before(new, old) for old in earlier if old.content not in _IDLE)
    if current.by_hand and (is_known or is_old or (stands_as_work and not is_work)):
        return "The file that was graded by hand stands in place of the one in this download."
    # Such a file may be another homework's, and then its time says nothing.
    if (new.content in _IDLE) != (current.content in _IDLE):
        idle = "This file answers nothing of this assignment, so the earlier one stands."
        return idle if new.content in _IDLE else None
    if _is_before(new, current):
        return "This download holds an earlier attempt than the one that is graded."
    if is_known and (stands_as_work or not is_work):
        return "This download holds work that a later hand-in has replaced."
    return None


def _is_before(first: HandIn, second: HandIn) -> bool:
    """False too where the two cannot be compared, as when only one time has a zone."""
    if first.attempt and second.attempt:
        return first.attempt < second.attempt
    one, other = first.submitted_at, second.submitted_at
    return bool(one and other and bool(one.tzinfo) == bool(other.tzinfo) and one < other)
