"""From what an LMS's web service lists to the events that it adds."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, partial
from pathlib import PurePosixPath

from pcagrade.intake.archives import Member
from pcagrade.intake.downloads import with_files
from pcagrade.intake.folders import Delivery
from pcagrade.lms import canvas
from pcagrade.lms.moodle_status import LmsStatus, Stage
from pcagrade.lms.service import Service, Upload, Work
from pcagrade.lms.web import Refused
from pcagrade.records.events import HandIn, StatusSeen
from pcagrade.records.ledger import Ledger
from pcagrade.records.standings import NOT_SUBMITTED
from pcagrade.release.stored import Release
from pcagrade.workflow.handins import delivered, facts_of, refuse_another_download, unreadable
from pcagrade.workflow.progress import Progress
from pcagrade.workflow.receiving import Receipt, repeats_what_was_given

_USUAL = (LmsStatus(Stage.NOTHING), LmsStatus(Stage.SUBMITTED))
_SHARED = "Moodle has one hand-in for all who are in no group. Put them into groups."


@dataclass(frozen=True)
class Fetched:
    """`new` counts the hand-ins that were not stored yet. `failed` says, by student, why one is missing."""

    receipt: Receipt
    new: int
    failed: dict[str, str]


def fetch(
    release: Release, ledger: Ledger, service: Service, works: Mapping[str, Work], progress: Progress
) -> Fetched:
    """`works` is by student. A group's hand-in is taken once, as that of its first member who has it."""
    receipt, read, failed, new = Receipt(ledger), {}, dict[str, str](), 0
    holders: dict[object, list[str]] = {}
    for student, work in works.items():
        if work.uploads or work.status.stage is Stage.SUBMITTED:
            group = release.entries[student].student.group if service.task.is_of_groups else ""
            holders.setdefault((group or (student,), work.number, work.submitted_at), []).append(student)
    groupless = Counter(works[first].uploads for first, *_ in holders.values())
    with progress("Fetching", len(holders)) as advance:
        for members in holders.values():
            student, work = members[0], works[members[0]]
            delivery = _delivery(service, student, work)
            try:
                if work.uploads and groupless[work.uploads] > 1:
                    raise Refused(_SHARED)
                known = _stored(ledger, delivery)
                read[student] = (known, None) if known else delivered(release, ledger, delivery)
                new += all(read[student][0].work != old.work for old in ledger.handins.get(student, ()))
                receipt.came_from(read[student][0], delivery.names)
            except Refused as error:
                failed |= dict.fromkeys(members, str(error))
            advance()
    if new:
        source = f"{service.task.lms}'s {service.task.title!r}"
        refuse_another_download(release, ledger, source, list(read.values()))
    for student, work in works.items():
        if student not in failed:
            _note(receipt, student, work.status, read[student][0] if student in read else None)
        elif not ledger.standing(student):
            # Otherwise the term's total would take them for someone who handed in nothing.
            receipt.note(
                unreadable(f"{service.task.lms} has work that could not be fetched.", student=student)
            )
    receipt.students = set(works)
    return Fetched(receipt, new, failed)


def _note(receipt: Receipt, student: str, status: LmsStatus, handin: HandIn | None) -> None:
    """Unlike a worksheet, the web service is never behind what is stored."""
    ledger = receipt.ledger
    if status != (before := ledger.status(student)) and (before or status not in _USUAL):
        receipt.note(StatusSeen(student=student, status=status))
    if handin and not repeats_what_was_given(ledger, handin):
        receipt.take(handin)
    elif not ledger.standing(student) and (problem := NOT_SUBMITTED.get(status.stage)):
        receipt.note(unreadable(problem, student=student))


def _delivery(service: Service, student: str, work: Work) -> Delivery:
    """A file is downloaded when it is first read, which is after its size has been judged."""
    download = cache(service.download)

    def start_of(upload: Upload, count: int) -> bytes:
        return download(upload)[:count]

    given = [(e.name, Member(PurePosixPath(e.name), e.size, partial(start_of, e))) for e in work.uploads]
    names = tuple(sorted(each.key for each in work.uploads))
    facts = Delivery(student, (), work.submitted_at, work.is_late, attempt=work.number, names=names)
    return with_files(facts, given, canvas.real_name if service.task.lms == "Canvas" else str)


def _stored(ledger: Ledger, delivery: Delivery) -> HandIn | None:
    """The hand-in that these very files gave before, with the time and lateness that the LMS now shows."""
    works = {each.work for each in ledger.origins.get(delivery.student, ()) if each.names == delivery.names}
    for old in ledger.handins.get(delivery.student, ()):
        if old.files in works and not old.by_hand and ledger.archive.files(old.work):
            return old.model_copy(update=facts_of(delivery))
    return None
