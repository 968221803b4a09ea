"""Which grades go to an LMS's web service, and sending them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from pcagrade.errors import InputError
from pcagrade.files import digest_of
from pcagrade.lms.gradebooks import scaled
from pcagrade.lms.moodle_status import Stage
from pcagrade.lms.service import Entry, Service, Work
from pcagrade.lms.stamps import Stamp
from pcagrade.lms.web import BadToken, Refused, Unreachable
from pcagrade.records.events import HandIn, MarkSet, Reassigned, Returned, Settled, TimeGiven
from pcagrade.records.standings import Standing, State
from pcagrade.workflow.exporting import last_returned, returned
from pcagrade.workflow.progress import Progress
from pcagrade.workflow.update import Updater

# After so many failures in a row, the cause is not one student's.
_MOST_FAILURES = 5
_RECORDED_AT_ONCE = 50


class Left(Enum):
    """Why a finished grade is not posted."""

    THERE_ALREADY = auto()
    OPEN = auto()
    SET_BY_A_PERSON = auto()
    LOCKED = auto()
    TWO_PENALTIES = auto()
    GROUP_DIFFERS = auto()
    BEHIND = auto()
    HANDED_IN_AGAIN = auto()
    CANNOT_EXCUSE = auto()
    NOT_ASSIGNED = auto()
    LACKS_RECORDS = auto()
    ANOTHER_GROUPS = auto()


_OF_THE_GROUP = (Left.OPEN, Left.TWO_PENALTIES)


@dataclass(frozen=True)
class Change:
    """`score` is in the LMS's points, and None for one who is excused. `entry` is what the LMS had."""

    standing: Standing
    account: str
    score: float | None
    stamp: Stamp
    version: str
    entry: Entry | None = None

    @property
    def student(self) -> str:
        return self.standing.student.id


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    left: list[tuple[Change, Left]] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)


@dataclass
class Posted:
    """`stopped` is the error after which the rest were not tried."""

    confirmed: list[Change] = field(default_factory=list)
    left: list[tuple[Change, Left]] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    stopped: Exception | None = None


@dataclass(frozen=True)
class Poster:
    """`accounts` and `works` are by student. It `lacks_records` of an assignment that this one draws on."""

    service: Service
    updater: Updater
    accounts: Mapping[str, str]
    works: Mapping[str, Work]
    lacks_records: bool
    progress: Progress

    def plan(self, standings: Sequence[Standing]) -> Plan:
        plan, changes = Plan(), dict[str, Change]()
        finished = [
            self._change(each)
            for each in standings
            if each.student.id in self.accounts and (each.grade is not None or each.state is State.EXCUSED)
        ]
        differing = self._groups_that_differ(standings)
        with self.progress("Comparing", len(finished)) as advance:
            for change in finished:
                try:
                    if not (reason := self._known_without_asking(change, differing)):
                        change = replace(change, entry=self.service.entry(change.account, fresh=False))
                        reason = self._reason_to_leave(change)
                    if reason:
                        plan.left.append((change, reason))
                    else:
                        changes[change.student] = change
                except Refused as error:
                    plan.failed[change.student] = str(error)
                advance()
        # Partners share their feedback, and may share a grade.
        for waiting, reason in list(plan.left):
            for member in self.updater.ledger.members(waiting.student) if reason in _OF_THE_GROUP else ():
                if member in changes:
                    plan.left.append((changes.pop(member), reason))
        plan.changes += changes.values()
        return plan

    def _change(self, standing: Standing) -> Change:
        student, result, handin = standing.student.id, standing.result, standing.handin
        version = self.works[student].version if student in self.works else ""
        events = (each.event for each in self.updater.ledger.history.get(student, ()))
        decisions = sum(
            isinstance(each, MarkSet | Settled | Reassigned)
            or (isinstance(each, HandIn | TimeGiven) and each.by_hand)
            for each in events
        )
        if standing.grade is None or result is None or handin is None:
            return Change(standing, self.accounts[student], None, Stamp("", decisions), version)
        score = scaled(standing.grade, result.max_score, self.service.task.points)
        # Not of the page, whose bytes differ between two machines that agree on every mark.
        marks = [
            (part.id, f"{part.provisional:.2f}", part.manual and (part.manual.comment, part.manual.items))
            for part in result.parts
        ]
        shows_solutions = self.updater.release.assignment.settings.show_solutions
        digest = digest_of(version, handin.code, f"{score:.2f}", marks, shows_solutions)[:8]
        return Change(standing, self.accounts[student], score, Stamp(digest, decisions), version)

    def _groups_that_differ(self, standings: Sequence[Standing]) -> set[str]:
        """Where one grade goes to a whole group, its members have to have the same."""
        grades = defaultdict(set)
        for each in standings if self.service.task.shares_grades else ():
            if each.student.group and each.student.id in self.accounts:
                grades[each.student.group].add(each.grade)
        return {group for group, found in grades.items() if len(found) > 1}

    def _known_without_asking(self, change: Change, differing: set[str]) -> Left | None:
        if (work := self.works.get(change.student)) is None:
            return Left.NOT_ASSIGNED
        if change.score is None:
            return None if self.service.task.can_excuse else Left.CANNOT_EXCUSE
        if change.standing.student.group in differing:
            return Left.GROUP_DIFFERS
        if self.service.task.is_of_groups and self._came_from_another_group(change.student):
            return Left.ANOTHER_GROUPS
        is_a_resit = self.updater.release.assignment.settings.resit
        if self.lacks_records and (is_a_resit or change.standing.lateness.slip_days):
            return Left.LACKS_RECORDS
        last = last_returned(self.updater.ledger, change.student)
        is_there = last and last.stamp == change.stamp.result and work.grade == change.score
        # The LMS may have begun to take a penalty of its own since.
        return Left.THERE_ALREADY if is_there and not change.standing.lateness.penalty else None

    def _came_from_another_group(self, student: str) -> bool:
        """Work is stored under one member, and follows them when they move."""
        ledger = self.updater.ledger
        graded = ledger.chosen[student]
        if graded.by_hand or not (graded.submitted_at and graded.submitted_at.tzinfo):
            return False
        works = (self.works[each] for each in ledger.members(student) if each in self.works)
        return not any(
            each.status.stage is Stage.REOPENED
            or (each.submitted_at and each.submitted_at >= graded.submitted_at)
            for each in works
        )

    def _reason_to_leave(self, change: Change) -> Left | None:
        assert change.entry is not None
        entry, stamp = change.entry, change.entry.stamp
        if change.score is None and entry.is_excused:
            return Left.THERE_ALREADY
        if entry.is_locked or entry.is_excused:
            return Left.LOCKED
        if change.score is None:
            return None if entry.is_ours else Left.SET_BY_A_PERSON
        if entry.has_lms_penalty and change.standing.lateness.penalty:
            return Left.TWO_PENALTIES
        if entry.grade == change.score and stamp and stamp.result == change.stamp.result:
            return Left.THERE_ALREADY
        if not entry.is_ours and entry.grade != change.score:
            return Left.SET_BY_A_PERSON
        if entry.version != change.version:
            return Left.HANDED_IN_AGAIN
        if stamp and stamp.decisions > change.stamp.decisions:
            return Left.BEHIND
        is_too_early = entry.is_open and not self.updater.release.assignment.settings.post_while_open
        return Left.OPEN if is_too_early else None

    def post(self, changes: Sequence[Change]) -> Posted:
        done, failures, recorded = Posted(), 0, 0
        try:
            with self.progress("Posting", len(changes)) as advance:
                for change in changes:
                    try:
                        reason, failures = self._post_one(change), 0
                        done.left.append((change, reason)) if reason else done.confirmed.append(change)
                    except Refused as error:
                        done.failed[change.student], failures = str(error), failures + 1
                    if failures == _MOST_FAILURES:
                        done.stopped = InputError(f"{failures} in a row failed, so the rest were not tried.")
                        break
                    if len(done.confirmed) >= recorded + _RECORDED_AT_ONCE:
                        self.record(done.confirmed[recorded:])
                        recorded = len(done.confirmed)
                    advance()
        except (BadToken, Unreachable) as error:
            done.stopped = error
        finally:
            self.record(done.confirmed[recorded:])
        return done

    def _post_one(self, change: Change) -> Left | None:
        """Looks again first, as the question may have waited for an hour, and then reads back."""
        entry = self.service.entry(change.account, fresh=True)
        if reason := self._reason_to_leave(replace(change, entry=entry)):
            return reason
        failure: Exception | None = None
        try:
            if change.score is None:
                self.service.excuse(change.account)
            else:
                stamp = change.stamp.claiming(change.score) if entry.is_ours else change.stamp
                self.service.post(
                    change.account, change.score, stamp, self.updater.store.page(change.student)
                )
        except (Refused, Unreachable) as error:
            failure = error
        after = self.service.entry(change.account, fresh=True)
        has_page = after.stamp and after.stamp.result == change.stamp.result
        if after.is_excused if change.score is None else has_page and after.grade == change.score:
            return None
        shown = "no grade" if after.grade is None else f"{after.grade:g}"
        lms, lacks = self.service.task.lms, "" if has_page else ", and not the feedback"
        raise Refused(str(failure or f"{lms} accepted it, but now shows {shown}{lacks}."))

    def record(self, changes: Sequence[Change]) -> None:
        """Keeps the pages that the LMS is known to have. The next run makes up for a kill before this."""
        ledger, events = self.updater.ledger, list[Returned]()
        for change in changes:
            last, grade = last_returned(ledger, change.student), change.standing.grade
            if grade is not None and not (last and last.stamp == change.stamp.result):
                page, lms = self.updater.store.page(change.student), self.service.task.lms.lower()
                events.append(returned(ledger, change.student, grade, page, lms, change.stamp.result))
        ledger.archive.keep_staged()
        ledger.add(events)
