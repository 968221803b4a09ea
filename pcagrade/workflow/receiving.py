"""From a download, a file or a table of times to the events that it adds."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

from pcagrade.course.assignment import Assignment
from pcagrade.course.folder import Course
from pcagrade.errors import InputError
from pcagrade.exams.answers import is_a_table
from pcagrade.files import digest_of
from pcagrade.intake.archives import FileLimits, UnreadableSubmission, members_of
from pcagrade.intake.downloads import collect
from pcagrade.intake.folders import NOT_ON_THE_ROSTER, Collection, Delivery
from pcagrade.intake.layouts import DownloadFormat, is_like_a_group, of_groups
from pcagrade.intake.submission import Submission, gather
from pcagrade.lms import blackboard, brightspace, canvas, moodle
from pcagrade.lms.moodle_status import LmsStatus, Stage, statuses
from pcagrade.records.events import (
    Content,
    Event,
    HandIn,
    Origin,
    StatusSeen,
    TimeGiven,
    Unmatched,
    Withdrawn,
)
from pcagrade.records.ledger import Ledger
from pcagrade.records.standings import NOT_SUBMITTED
from pcagrade.release.stored import Release
from pcagrade.roster.people import Roster
from pcagrade.roster.tables import Table
from pcagrade.roster.times import NOBODYS_TIME, Times, times_in, times_table
from pcagrade.workflow.typing_in import typed_table

# In a smaller download, a few mishaps can make up all of it.
_FEWEST_FOR_A_VERDICT = 8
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
        read = [_handin(release, ledger, own_files, student=owner, by_hand=True)]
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
        unmatched, kept = list(found.unmatched), _work_among(release, ledger, found.strays)
    if (
        news := Unmatched(files=tuple(sorted([*unmatched, *given.unmatched])), kept=kept)
    ) != ledger.unmatched:
        receipt.note(news)
    handins = {handin.student: handin for handin, _ in read}
    for each in [owner] if owner else release.entries:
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
        elif status and handin and _is_of_other_work(ledger, handin, status):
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


def as_in(sheet: Table, roster: Roster, ledger: Ledger) -> Roster:
    """The roster, with the numbers under which an anonymous worksheet has those who handed in."""
    names = {student: [n for each in own for n in each.names] for student, own in ledger.origins.items()}
    return moodle.with_anonymous(roster, sheet, names)


def repeats_what_was_given(ledger: Ledger, new: HandIn) -> bool:
    """A student who sent a file by e-mail may upload it too. That does not make it late."""
    given = ledger.standing(new.student)
    is_timed = bool(given and given.by_hand and given.code == new.code and given.submitted_at)
    return (
        is_timed
        and not new.by_hand
        and (new not in ledger.handins[new.student] or bool(given and given.is_chosen))
    )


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


def _is_of_other_work(ledger: Ledger, new: HandIn, status: LmsStatus) -> bool:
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


def unreadable(problem: str, **facts: Any) -> HandIn:
    return HandIn(files=None, code=digest_of(problem), content=Content.UNREADABLE, problem=problem, **facts)


def _facts(delivery: Delivery | HandIn) -> dict[str, Any]:
    return {name: getattr(delivery, name) for name in ("student", "submitted_at", "late_flag", "attempt")}


def delivered(release: Release, ledger: Ledger, delivery: Delivery) -> tuple[HandIn, str | None]:
    """Files that are in doubt are kept too, for a person to choose from."""
    handin, other = _handin(release, ledger, delivery.files, **_facts(delivery))
    with suppress(UnreadableSubmission):
        if delivery.problem and delivery.members:
            files = replace(delivery, problem=None).files(release.assignment.settings.files)
            return handin.model_copy(update={"files": ledger.archive.keep_files(files)}), other
    return handin, other


def _work_among(release: Release, ledger: Ledger, strays: Mapping[str, Delivery]) -> dict[str, HandIn]:
    """Nothing else is kept, since a folder that was given by mistake may hold anything."""
    anyone, kept = next(iter(release.entries.values())), dict[int, HandIn]()
    for key, stray in {id(each): each for each in strays.values()}.items():
        with suppress(UnreadableSubmission):
            files = stray.files(release.assignment.settings.files)
            work = release.scheme.read_work(anyone, files)
            if not isinstance(work, str) and _content_of(work, release.assignment) is Content.WORK:
                name, typed = ledger.archive.keep_files(files), work.typed_start[1]
                kept[key] = HandIn(
                    files=name, code=work.digest, content=Content.WORK, typed_id=typed, **_facts(stray)
                )
    return {name: kept[id(stray)] for name, stray in sorted(strays.items()) if id(stray) in kept}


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
    facts = _facts(like) | {"submitted_at": ledger.time_of(like), "is_chosen": True} if like else {}
    receipt.note(
        _handin(release, ledger, lambda _: dict(files), by_hand=True, **facts | {"student": student})[0]
    )
    return receipt


def _handin(
    release: Release, ledger: Ledger, read: Callable[[FileLimits], dict[str, bytes]], **facts: Any
) -> tuple[HandIn, str | None]:
    """The hand-in, and the other assignment whose handout it is, if it is one."""
    handin, student = partial(HandIn, **facts), facts["student"]
    try:
        files = read(release.assignment.settings.files)
    except UnreadableSubmission as reason:
        return unreadable(str(reason), **facts), None
    name = ledger.archive.keep_files(files)
    known = next((old for old in ledger.handins.get(student, ()) if old.files == name), None)
    if known and known.content is Content.WORK:
        return handin(files=name, code=known.code, content=known.content, typed_id=known.typed_id), None
    work = release.scheme.read_work(release.entries[student], files)
    if isinstance(work, str):
        return handin(files=name, code=digest_of(work, name), content=Content.UNREADABLE), None
    other = work.typed_start[0] if work.typed_start[0] != release.assignment.name else None
    content = Content.FOREIGN if other else _content_of(work, release.assignment)
    return handin(files=name, code=work.digest, content=content, typed_id=work.typed_start[1]), other


def _content_of(work: Submission, assignment: Assignment) -> Content:
    code = work.program.code
    words = Counter(re.findall(r"\w+", re.sub(r"(?m)^\s*#.*|\.(check|show)\(.*", "", code)))
    named = [part for part in assignment.parts.values() if words[part.name] and part.starter]
    if any(note.answers and note.text for note in work.notes) or any(
        words[part.name] > 1 or f"{part.starter}\n" not in f"{code}\n" for part in named
    ):
        return Content.WORK
    return Content.BLANK if named or work.typed_start[0] else Content.FOREIGN


def refuse_another_download(
    release: Release, ledger: Ledger, path: Path | str, read: list[tuple[HandIn, str | None]]
) -> None:
    handins, others = zip(*read, strict=True)
    name, count = release.assignment.name, Counter(handin.content for handin in handins)
    answering, foreign = count[Content.WORK], count[Content.FOREIGN]
    standing = (ledger.standing(handin.student) for handin in handins)
    displaced = sum(bool(old and old.content is Content.WORK and not old.by_hand) for old in standing)
    if (
        (foreign >= max(2, len(handins) / 2) and 5 * answering <= len(handins))
        or (len(handins) >= _FEWEST_FOR_A_VERDICT and 10 * answering <= len(handins))
        or (not answering and displaced >= 2)
    ):
        ((other, _),) = Counter(others).most_common(1)
        found = f"The work in {path} is for {other}, not {name}"
        if other is None:
            found = f"Only {answering} of the {len(handins)} hand-ins in {path} answer any part of {name}"
        raise InputError(f"{found}. Check which download it is. Nothing was stored.")
