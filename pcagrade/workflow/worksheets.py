"""What the rows of Moodle's worksheet add to the records, and whether they fit the stored work."""

from collections.abc import Mapping

from pcagrade.lms import moodle
from pcagrade.lms.moodle_status import LmsStatus, Stage
from pcagrade.records.events import (
    Event,
    HandIn,
    StatusSeen,
    TimeGiven,
)
from pcagrade.records.ledger import Ledger
from pcagrade.records.standings import NOT_SUBMITTED
from pcagrade.roster.people import Roster
from pcagrade.roster.tables import Table
from pcagrade.workflow.handins import unreadable


def as_in(sheet: Table, roster: Roster, ledger: Ledger) -> Roster:
    """The roster, with the numbers under which an anonymous worksheet has those who handed in."""
    names = {student: [n for each in own for n in each.names] for student, own in ledger.origins.items()}
    return moodle.with_anonymous(roster, sheet, names)


def status_events(ledger: Ledger, student: str, status: LmsStatus, new: HandIn | None = None) -> list[Event]:
    """What a worksheet's row adds. Work that Moodle holds back is held here too, even with no file."""
    events: list[Event] = []
    before, work = ledger.status(student), new or ledger.standing(student)
    is_news = status != before and not _is_stale(ledger, student, status)
    # A reopened student's time is that of the reopening.
    if work and not work.is_chosen and status.modified and status.stage is not Stage.REOPENED:
        known = ledger.times.get((student, work.code), work.submitted_at)
        # A row that has been read before must not undo a time that was corrected since, and the same work
        # does not become later unless it was a draft.
        has_moved = is_news and before and before.stage is not Stage.SUBMITTED
        if known is None or (has_moved and before and status.modified not in (known, before.modified)):
            events.append(TimeGiven(student=student, code=work.code, submitted_at=status.modified))
    if is_news:
        events.append(StatusSeen(student=student, status=status))
    if is_news and not work and (problem := NOT_SUBMITTED.get(status.stage)):
        events.append(unreadable(problem, student=student))
    return events


def is_of_other_work(ledger: Ledger, new: HandIn, status: LmsStatus) -> bool:
    before, work = ledger.status(new.student), ledger.standing(new.student)
    if not (before and work and status.modified) or new.by_hand or work.by_hand:
        return False
    is_unseen = all(new.code != old.code for old in ledger.handins[new.student])
    return is_unseen and status.modified == before.modified == work.submitted_at


def is_of_another_assignment(ledger: Ledger, seen: Mapping[str, LmsStatus]) -> bool:
    pairs = [
        (old, new) for student, new in seen.items() if (old := ledger.status(student)) and old.participant
    ]
    return 2 * sum(old.participant != new.participant for old, new in pairs) > len(pairs)


def is_ahead(ledger: Ledger, student: str, status: LmsStatus) -> bool:
    """Whether the row is about a hand-in that has not been downloaded."""
    before, work = ledger.status(student), ledger.standing(student)
    if status.stage is not Stage.SUBMITTED or status.modified is None:
        return False
    if work is None or before is None:
        return work is None
    # The row of a partner shows the time of the group's work.
    if student in ledger.groups and work.submitted_at == status.modified:
        return False
    # Work that came with no worksheet is newer than any row that has been read.
    if work.files and not (work.submitted_at or work.by_hand):
        return False
    return before.modified is None or status.modified > before.modified


def _is_stale(ledger: Ledger, student: str, status: LmsStatus) -> bool:
    """Whether the row is from a worksheet older than one that has been read."""
    seen = ledger.statuses.get(student)
    if not seen or status.participant != seen[-1].participant:
        return False
    is_older = seen[-1].modified is not None and (
        status.modified is None or status.modified < seen[-1].modified
    )
    return is_older or (status in seen and status.stage is not seen[-1].stage)
