"""From a download, a file or a table of times to the events that it adds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.exams.answers import is_a_table
from pcagrade.intake.archives import UnreadableSubmission, members_of
from pcagrade.intake.downloads import collect
from pcagrade.intake.folders import NOT_ON_THE_ROSTER, Collection, Delivery
from pcagrade.intake.layouts import DownloadFormat, is_like_a_group, of_groups
from pcagrade.intake.submission import gather
from pcagrade.lms import blackboard, brightspace, canvas, moodle
from pcagrade.lms.moodle_status import statuses
from pcagrade.records.events import (
    Event,
    HandIn,
    Origin,
    StatusSeen,
    TimeGiven,
    Unmatched,
    Withdrawn,
)
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release
from pcagrade.roster.people import Roster
from pcagrade.roster.tables import Table
from pcagrade.roster.times import NOBODYS_TIME, Times, times_in, times_table
from pcagrade.workflow.handins import delivered, facts_of, handin_from, refuse_another_download, work_among
from pcagrade.workflow.typing_in import typed_table
from pcagrade.workflow.worksheets import (
    as_in,
    is_ahead,
    is_of_another_assignment,
    is_of_other_work,
    status_events,
)

_EMPTIED = "This row is empty, but the answers that were typed in before still stand."


@dataclass
class Receipt:
    """What came in. Until it is kept, the files are only staged, and the ledger only supposes the events."""

    ledger: Ledger
    events: list[Event] = field(default_factory=list)
    students: set[str] = field(default_factory=set)
    passed_over: dict[str, str] = field(default_factory=dict)

    def note(self, *events: Event) -> None:
        self.ledger.suppose(events)
        self.events += events

    def take(self, handin: HandIn) -> None:
        """A hand-in that is known already is added again only if that makes it stand."""
        if reason := self.ledger.passed_over(handin):
            self.passed_over[handin.student] = reason
        known, current = self.ledger.handins.get(handin.student, ()), self.ledger.standing(handin.student)
        if handin not in known or not (reason or (current and current.work == handin.work)):
            self.note(handin)

    def came_from(self, handin: HandIn, names: tuple[str, ...]) -> None:
        origin = Origin(student=handin.student, work=handin.work, names=names)
        if names and origin not in self.ledger.origins.get(handin.student, ()):
            self.note(origin)

    def give_time(self, student: str, work: HandIn, time: datetime) -> None:
        row = TimeGiven(student=student, code=work.code, submitted_at=time)
        if self.ledger.times.get((student, work.code)) != time and not self.ledger.is_overruled(row):
            self.note(row)

    def keep(self, by: str = "") -> None:
        self.ledger.archive.keep_staged()
        if self.events:
            self.ledger.archive.add(self.events, by)


def receive(
    course: Course,
    release: Release,
    ledger: Ledger,
    path: Path | None,
    student: str | None,
    times: Path | None,
) -> Receipt:
    """`path` is a download, or the work of `student`. Without it, `times` is about stored work."""
    receipt = Receipt(ledger)
    table = times_table(times, release.roster) if times else None
    owner = student and release.entry(student).student.id
    found, read = Collection((), ()), list[tuple[HandIn, str | None]]()
    if path and not path.exists():
        raise InputError(f"There is no {path}. Check the path.")
    if path and is_a_table(path, may_be_code=bool(owner)):
        typed = typed_table(release, ledger, path, owner)
        found, read = Collection((), tuple(typed.unmatched)), [(handin, None) for handin in typed.handins]
        receipt.note(*(Withdrawn(student=each) for each in typed.emptied if owner))
        receipt.passed_over |= {each: _EMPTIED for each in typed.emptied if not owner}
    elif path and owner:
        own_files = partial(gather, path, with_helpers=True)
        read = [handin_from(release, ledger, own_files, student=owner, by_hand=True)]
    elif path:
        found = _collected(course, release, path, table)
        read = [delivered(release, ledger, each) for each in found.deliveries]
    for delivery, (taken, _) in zip(found.deliveries, read, strict=False):
        receipt.came_from(taken, delivery.names)
    given, seen = Times({}, ()), {}
    if table:
        roster = as_in(table, release.roster, ledger)
        given, seen = times_in(table, roster), statuses(table, roster, release.assignment.settings.late)
    if not path and is_of_another_assignment(ledger, seen):
        raise InputError(f"{times} is another assignment's worksheet than the stored work came with.")
    if table and not (given.by_student or seen):
        raise InputError(f"{times} has no time for anyone on the roster. Check its ids and times.")
    unmatched = [each for each in ledger.unmatched.files if not (table and each[1] == NOBODYS_TIME)]
    kept = ledger.unmatched.kept
    if path and read and not owner:
        refuse_another_download(release, ledger, path, read)
        unmatched, kept = list(found.unmatched), work_among(release, ledger, found.strays)
    if (
        news := Unmatched(files=tuple(sorted([*unmatched, *given.unmatched])), kept=kept)
    ) != ledger.unmatched:
        receipt.note(news)
    handins = {handin.student: handin for handin, _ in read}
    # Those who sent files come first, as their partners' rows are about those files.
    for each in [owner] if owner else sorted(release.entries, key=lambda each: each not in handins):
        handin, status = handins.get(each), seen.get(each)
        work, time = handin if path else ledger.standing(each), given.by_student.get(each)
        if handin and repeats_what_was_given(ledger, handin):
            receipt.note(
                *(e for e in status_events(ledger, each, status, handin) if isinstance(e, StatusSeen))
                if status
                else ()
            )
            continue
        if status and not handin and is_ahead(ledger, each, status):
            if ledger.handins.get(each):
                receipt.passed_over[each] = "Moodle has a later hand-in than the graded one. Download it."
        elif status and handin and is_of_other_work(ledger, handin, status):
            raise InputError(
                f"{each}'s work in {path} is new, but {times} has the time of their earlier work. "
                "Download the two together. Nothing was stored."
            )
        elif status:
            receipt.note(*status_events(ledger, each, status, handin))
        elif work and time and each not in ledger.groups:
            receipt.give_time(each, work, time)
        if handin:
            receipt.take(handin)
    for group in dict.fromkeys(ledger.groups.values()):
        if not (path or owner) or any(member in handins or member == owner for member in group):
            rows = {m: time for m in group if m not in seen and (time := given.by_student.get(m))}
            _time_the_group(receipt, rows, handins)
    about = handins if path else [owner] if owner else ledger.handins
    receipt.students = {member for student in about for member in ledger.members(student)}
    return receipt


def _time_the_group(receipt: Receipt, rows: Mapping[str, datetime], handins: Mapping[str, HandIn]) -> None:
    """A row is about its student's own upload, or else the group's. Of equal files, the first counts."""
    ledger, timed = receipt.ledger, dict[str, tuple[str, HandIn, datetime]]()
    own = {member: handins.get(member) or ledger.upload_of(member) for member in rows}
    for member in sorted(rows, key=lambda member: (own[member] is None, rows[member].timestamp())):
        if work := own[member] or ledger.standing(member):
            timed.setdefault(work.code, (member, work, rows[member]))
    for each in timed.values():
        receipt.give_time(*each)


def repeats_what_was_given(ledger: Ledger, new: HandIn) -> bool:
    """A student who sent a file by e-mail may upload it too. That does not make it late."""
    given = ledger.standing(new.student)
    is_timed = bool(given and given.by_hand and given.code == new.code and given.submitted_at)
    return (
        is_timed
        and not new.by_hand
        and (new not in ledger.handins[new.student] or bool(given and given.is_chosen))
    )


def download_formats(worksheet: Table | None, has_groups: bool = False) -> tuple[DownloadFormat, ...]:
    """Canvas's names are the least distinctive, so it comes last and loses a tie."""
    return (
        moodle.download(worksheet, has_groups),
        blackboard.DOWNLOAD,
        brightspace.DOWNLOAD,
        canvas.download(has_groups),
    )


def _collected(course: Course, release: Release, path: Path, table: Table | None) -> Collection:
    name = release.assignment.name
    roster = moodle.with_participants(release.roster, table) if table else release.roster
    formats = download_formats(table, release.assignment.settings.groups)
    found = collect(path, roster, name, formats, course.settings.download_pattern)
    if not found.deliveries:
        raise InputError(_why_nobody(path, found, roster, name))
    return found


def _why_nobody(path: Path, found: Collection, roster: Roster, assignment: str) -> str:
    nobody = f"No file in {path} belongs to a student on the roster"
    if not found.unmatched:
        return f"{nobody}: it is empty. Check the path."
    names, reason = [name.partition("/")[0] for name, _ in found.unmatched], found.unmatched[0][1]
    if all(is_like_a_group(name, roster) for name in names):
        return f"{path} {of_groups(names[0])}"
    if all("anonym" in name.casefold() for name in names):
        return f"{path} is from anonymous grading. Reveal the identities in the LMS, and download it again."
    prefixes = {name.partition("-")[:2] for name in names}
    is_shared = prefixes == {(names[0].partition("-")[0], "-")} and (len(names) > 1 or assignment in names[0])
    if is_shared and reason == NOT_ON_THE_ROSTER and "." not in names[0]:
        reason = (
            "it looks like a repository from GitHub Classroom; add the logins to the roster in a column "
            "`github`, and release again"
        )
    return f"{nobody}. As for {found.unmatched[0][0]!r}, {reason}."


def given_by_hand(
    release: Release, ledger: Ledger, student: str, files: Mapping[str, bytes], like: HandIn | None
) -> Receipt:
    """These files as the student's work, handed in at the time of `like`. Unreadable ones are refused."""
    receipt, entry = Receipt(ledger, students={student}), release.entries[student]
    if like and like.paper:
        receipt.note(like.model_copy(update={"by_hand": True}))
        return receipt
    try:
        files = Delivery(student, members_of(files)).files(release.assignment.settings.files)
    except UnreadableSubmission as reason:
        raise InputError(f"{reason} Nothing was stored.") from reason
    if isinstance(problem := release.scheme.read_work(entry, files), str):
        raise InputError(f"{problem} Nothing was stored.")
    facts = facts_of(like) | {"submitted_at": ledger.time_of(like), "is_chosen": True} if like else {}
    receipt.note(
        handin_from(release, ledger, lambda _: dict(files), by_hand=True, **facts | {"student": student})[0]
    )
    return receipt
