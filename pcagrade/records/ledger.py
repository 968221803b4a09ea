"""What an assignment's events come to: which work stands, when it came in, and what people decided."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from pcagrade.errors import InputError
from pcagrade.grading.result import ManualMark
from pcagrade.lms.moodle_status import LmsStatus, Stage
from pcagrade.parts.verdicts import Cause, RubricItem
from pcagrade.records.archive import Archive, Run
from pcagrade.records.events import (
    Content,
    Dismissed,
    Event,
    HandIn,
    LogEntry,
    MarkSet,
    OfAStudent,
    Origin,
    Reassigned,
    Returned,
    RubricEdited,
    Settled,
    StatusSeen,
    TimeGiven,
    Unmatched,
    Withdrawn,
)
from pcagrade.records.revisions import Decision, Revisions
from pcagrade.roster.people import Roster

_IDLE = (Content.BLANK, Content.FOREIGN)
_OF_ONE_MEMBER = (StatusSeen, Returned)
_BY_HAND_STANDS = "The file that was graded by hand stands in place of the one in this download."


@dataclass(frozen=True)
class Happening:
    event: OfAStudent | Dismissed
    by: str
    at: datetime | None


@dataclass(frozen=True)
class Carried:
    """What other assignments hand on to this one, by student: the slip days that are left, and the share of
    the points that a resit keeps, which is None while the first sitting is unfinished.
    """

    slip_days: Mapping[str, int] = field(default_factory=dict)
    first_shares: Mapping[str, float | None] = field(default_factory=dict)


class Ledger:
    """`first_rubric` gives a part's rubric as its exercise has it. `groups` has each member's whole group.

    What one member hands in, and what is decided about it, is stored once and counts for all of them.
    """

    def __init__(
        self,
        archive: Archive,
        roster: Roster,
        first_rubric: Callable[[str], Sequence[RubricItem]],
        groups: Mapping[str, tuple[str, ...]],
        carried: Carried,
    ) -> None:
        self.groups, self.carried = groups, carried
        # By student and code, the member whose upload it was.
        self._senders: dict[tuple[str, str], str] = {}
        self.archive, self._roster, self._first_rubric = archive, roster, first_rubric
        self.history: dict[str, list[Happening]] = defaultdict(list)
        self.handins: dict[str, list[HandIn]] = defaultdict(list)
        self.statuses: dict[str, list[LmsStatus]] = defaultdict(list)
        self.origins: dict[str, list[Origin]] = defaultdict(list)
        # By student and part, and by part and item.
        self.decisions: dict[str, dict[str, Revisions[ManualMark]]] = defaultdict(
            lambda: defaultdict(Revisions)
        )
        self.edits: dict[str, dict[str, Revisions[RubricItem]]] = defaultdict(lambda: defaultdict(Revisions))
        self.unmatched = Unmatched(files=())
        self.dismissed: set[tuple[str, str, str]] = set()
        self.times: dict[tuple[str, str], datetime] = {}
        # The newest hand-in that did not take the place of the one that stands, and why.
        self.unused: dict[str, str] = {}
        # The hand-in that stands, as it came.
        self.chosen: dict[str, HandIn] = {}
        # By student and code, the code of the download that a file graded by hand stands in for.
        self._mends: dict[tuple[str, str], str] = {}
        # Each with the code of the hand-in that it was about, if there was one.
        self._reassigned: dict[str, tuple[str, str | None]] = {}
        self._settled: dict[tuple[str, str], set[tuple[str, Cause]]] = defaultdict(set)
        self.entries: list[str] = []
        self._rubric_edits, self._events = 0, Counter[str]()
        self.catch_up()

    def catch_up(self) -> bool:
        """Reads what has been added since. False if the log has changed further back, as after a merge."""
        names = self.archive.entry_names()
        if names[: len(self.entries)] != self.entries:
            return False
        for name in names[len(self.entries) :]:
            self._enter(name, self.archive.entry(name))
        return True

    def add(self, events: Sequence[Event], by: str = "") -> str:
        """Returns the name of the new entry."""
        if not events:
            return ""
        name, entry = self.archive.add(events, by)
        self._enter(name, entry)
        return name

    def _enter(self, name: str, entry: LogEntry) -> None:
        self.suppose(entry.events, name, entry.by, entry.at)
        self.entries.append(name)

    def suppose(
        self, events: Iterable[Event], entry: str = "", by: str = "", at: datetime | None = None
    ) -> None:
        """Take the events into account, without storing them."""
        for event in events:
            match event:
                case Unmatched():
                    self.unmatched = event
                case Origin():
                    self.origins[self._known(event.student, entry)].append(event)
                case RubricEdited():
                    self.edits[event.part][event.id].add(Decision(event.item, event, entry, by))
                    self._rubric_edits += 1
                case Dismissed():
                    change = self.dismissed.discard if event.undone else self.dismissed.add
                    change((event.flag, event.subject, event.about))
                    self.history[event.subject].append(Happening(event, by, at))
                case _:
                    student = self._known(event.student, entry)
                    for member in (student,) if isinstance(event, _OF_ONE_MEMBER) else self.members(student):
                        own = event if member == student else event.model_copy(update={"student": member})
                        if isinstance(event, HandIn):
                            self._senders.setdefault((member, event.code), student)
                        self._note(member, own, entry, by)
                        self.history[member].append(Happening(own, by, at))
                        self._events[member] += not isinstance(event, Returned)

    def members(self, student: str) -> tuple[str, ...]:
        return self.groups.get(student, (student,))

    def one_of_each_group(self, students: Sequence[str]) -> list[str]:
        """The first of each, in their order. Whoever works alone is a group."""
        firsts: dict[tuple[str, ...], str] = {}
        for student in students:
            firsts.setdefault(self.members(student), student)
        return list(firsts.values())

    def version(self, student: str) -> tuple[object, ...]:
        """Changes with whatever is added to the log that could change the student's standing."""
        events = [self._events[member] for member in self.members(student)]
        carried = self.carried.slip_days.get(student), self.carried.first_shares.get(student, 0.0)
        return *events, self._rubric_edits, *carried

    def sender(self, handin: HandIn) -> str:
        return self._senders.get((handin.student, handin.code), handin.student)

    def rival_of(self, standing: HandIn) -> str | None:
        """A partner who handed in other work, which nothing shows to be earlier."""
        unordered = (
            each for each in self._of_partners(standing) if not _is_before(self._timed(each), standing)
        )
        return next(map(self.sender, unordered), None)

    def _of_partners(self, standing: HandIn) -> list[HandIn]:
        """The latest work of each other member, unless a person has chosen between them."""
        if standing.by_hand or standing.student not in self.groups:
            return []
        latest = {self.sender(e): e for e in self.handins[standing.student] if e.content is Content.WORK}
        others = (each for sender, each in latest.items() if sender != self.sender(standing))
        return [each for each in others if not self._is_a_draft_beside(each, standing)]

    def _is_a_draft_beside(self, handin: HandIn, partners: HandIn) -> bool:
        own, theirs = (self.status(self.sender(each)) for each in (handin, partners))
        return bool(own and theirs and (own.stage, theirs.stage) == (Stage.DRAFT, Stage.SUBMITTED))

    def upload_of(self, student: str) -> HandIn | None:
        """The latest that the student sent themselves."""
        return next((e for e in reversed(self.handins.get(student, ())) if self.sender(e) == student), None)

    def runs(self, student: str) -> Iterator[Run]:
        """Newest first. A group's work runs once, under one member's id."""
        if student not in self.groups:
            return self.archive.runs(student)
        runs = heapq.merge(
            *map(self.archive.runs, self.groups[student]), key=lambda run: run.at, reverse=True
        )
        return (
            run.model_copy(
                update={"result": replace(run.result, student=student).on_variant_of(run.result.variant)}
            )
            for run in runs
        )

    def run_names(self, student: str) -> list[str]:
        return [name for member in self.members(student) for name in self.archive.run_names(member)]

    def _note(self, student: str, event: OfAStudent, entry: str, by: str) -> None:
        match event:
            case HandIn():
                self._take(event)
            case Withdrawn():
                self.chosen.pop(student, None)
            case TimeGiven():
                self.times[student, event.code] = event.submitted_at
                for other in self._of_partners(self.chosen[student]) if student in self.chosen else ():
                    if _is_before(self._timed(self.chosen[student]), self._timed(other)):
                        self.chosen[student] = other
            case StatusSeen():
                self.statuses[student].append(event.status)
            case MarkSet():
                self.decisions[student][event.part].add(Decision(event.mark, event, entry, by))
            case Reassigned():
                about = self.chosen.get(student)
                self._reassigned[student] = self._known(event.variant, entry), about.code if about else None
            case Settled(undone=True):
                self._settled[student, event.code].difference_update(event.holds)
            case Settled():
                self._settled[student, event.code].update(event.holds)

    def _take(self, handin: HandIn) -> None:
        student = handin.student
        current, known = self.chosen.get(student), self.handins[student]
        if handin.is_chosen:
            self.times.pop((student, handin.code), None)
        elif handin.by_hand and current and all(old.code != handin.code for old in known):
            self._mends[student, handin.code] = self._mends.get((student, current.code), current.code)
        if reason := self.passed_over(handin):
            self.unused[student] = reason
        else:
            self.chosen[student] = handin
            self.unused.pop(student, None)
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
        handin = self.chosen.get(student)
        return handin and self._timed(handin)

    def passed_over(self, handin: HandIn) -> str | None:
        """Why this hand-in would not take the place of the one that stands, if it would not."""
        current = self.standing(handin.student)
        if current and current.is_chosen and not handin.by_hand and handin in self.handins[handin.student]:
            return _BY_HAND_STANDS
        if current and not (current.by_hand or handin.by_hand):
            sender, partner = self.sender(handin), self.sender(current)
            if sender != partner and not handin.files and current.content is Content.WORK:
                return f"No file of {sender}'s is stored, so that of {partner} stands."
            if self._is_a_draft_beside(handin, current):
                return f"{sender}'s draft gives way to what {partner} submitted."
            if self._is_a_draft_beside(current, handin):
                return None
        return _outranked(self._timed(handin), current, self.handins[handin.student]) if current else None

    def time_of(self, attempt: HandIn) -> datetime | None:
        """When this one attempt came in, whatever came before or after it."""
        if attempt.by_hand and not attempt.is_chosen:
            return self._timed(attempt).submitted_at
        return self.times.get((attempt.student, attempt.code), attempt.submitted_at)

    def is_overruled(self, given: TimeGiven) -> bool:
        """Whether a table has given this time before, and a person has since corrected it."""
        times = [
            e.event
            for e in self.history[given.student]
            if isinstance(e.event, TimeGiven) and e.event.code == given.code
        ]
        return given in times and times[-1].by_hand

    def _timed(self, handin: HandIn) -> HandIn:
        """A given time outranks a download's. A mended file is as late as the one that it mends."""
        student = handin.student
        if handin.is_chosen:
            return handin.model_copy(update={"submitted_at": self.time_of(handin)})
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
        if (handin := self.chosen.get(student)) and handin.paper:
            # Mending a typist's slip does not undo a reassignment.
            other, about = self._reassigned.get(student, (student, None))
            return other if handin.paper == student or about == handin.code else handin.paper
        if handin:
            return self.variant_for(student, handin.code, handin.typed_id)
        return self._reassigned.get(student, (student,))[0]

    def variant_for(self, student: str, code: str, typed_id: str | None) -> str:
        """Work other than that which was reassigned stays so only if it gives the classmate's id."""
        if student not in self._reassigned and student not in self.groups:
            return student
        typed = found.id if (found := self._roster.find(typed_id or "")) else None
        if student in self._reassigned:
            other, about = self._reassigned[student]
            if typed == other or (code == about if about else typed is None):
                return other
        # Partners who paired up after the release have numbers of their own, and worked on one set of them.
        return typed if typed in self.members(student) else self._senders.get((student, code), student)

    def status(self, student: str) -> LmsStatus | None:
        seen = self.statuses.get(student)
        return seen[-1] if seen else None

    def lms_due(self, student: str) -> datetime | None:
        """The latest that the student was ever given, so that an older sheet takes no extension away."""
        seen = self.statuses.get(student, [])
        # Another assignment's worksheet, given by mistake, has other participant numbers.
        dues = (each.due for each in seen if each.due and each.participant == seen[-1].participant)
        return max(dues, default=None)

    def rubric(self, part: str) -> dict[str, RubricItem | None]:
        """By id, in order. None stands for an item that was deleted."""
        edited = {name: each.value for name, each in self.edits[part].items() if each.all}
        return {**{item.id: item for item in self._first_rubric(part)}, **edited}

    def marks(self, student: str) -> dict[str, ManualMark]:
        return {
            part: mark.under(self.rubric(part)) if mark.items else mark
            for part, revisions in self.decisions.get(student, {}).items()
            if (mark := revisions.value)
        }

    def settled(self, student: str, code: str) -> set[tuple[str, Cause]]:
        return self._settled.get((student, code), set())


def _outranked(new: HandIn, current: HandIn, earlier: Sequence[HandIn]) -> str | None:
    if new.by_hand or (new.work == current.work and not _is_before(new, current)):
        return None
    # A table of answers is mended in place, so the one that is read last is the newest.
    if new.paper and current.paper:
        return _BY_HAND_STANDS if current.by_hand else None
    is_work, stands_as_work = new.content is Content.WORK, current.content is Content.WORK
    same = [old for old in earlier if old.work == new.work or old.code == new.code != current.code]
    # Earlier work counts as new if it has been handed in again since.
    is_known = bool(same) and (new in same or not _is_before(current, new))
    is_old = any(_is_before(new, old) for old in earlier if old.content not in _IDLE)
    if current.by_hand and (is_known or is_old or (stands_as_work and not is_work)):
        return _BY_HAND_STANDS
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
