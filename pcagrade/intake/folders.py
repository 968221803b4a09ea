"""Who handed in what, and the folders that are named by student."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Self

from pcagrade.ids import match_key
from pcagrade.intake.archives import FileLimits, Member, UnreadableSubmission
from pcagrade.intake.submission import TIMESTAMP, unpacked
from pcagrade.roster.people import Roster, Student
from pcagrade.roster.times import parse_time

NOT_ON_THE_ROSTER = "this is not the id or alias of exactly one student on the roster"
# Only known endings are cut, so that ana.rivera is never taken for ana.
_CODE_ENDING = re.compile(r"\.((ipynb|py)(\.txt|\.json|\.zip)?|zip)$", re.IGNORECASE)
_OTHER_ENDING = re.compile(r"\.(pdf|html?|docx?|txt|json|rar|7z|tar|tar\.gz|tgz)$", re.IGNORECASE)


@dataclass(frozen=True)
class Delivery:
    """`submitted_at` is naive where the LMS gives wall time. `problem` says why there is nothing to grade."""

    student: str
    members: Sequence[Member] = ()
    submitted_at: datetime | None = None
    late_flag: bool | None = None
    problem: str | None = None
    # The LMS's own number for the upload, which grows with time.
    attempt: int | None = None
    # What the LMS calls the files.
    names: tuple[str, ...] = ()

    def files(self, limits: FileLimits) -> dict[str, bytes]:
        """As `gather` gives them. Raises UnreadableSubmission."""
        if self.problem:
            raise UnreadableSubmission(self.problem)
        folders = {folder for member in self.members for folder in member.path.parents}
        for path, count in Counter(member.path for member in self.members).items():
            if count > 1 or path in folders:
                raise UnreadableSubmission(
                    f"The name {path.name[:80]!r} is used twice or cannot be stored. Rename that file."
                )
        return unpacked(self.members, limits)


@dataclass(frozen=True)
class Collection:
    """`unmatched` holds a name and a reason for each file of no known student.

    `strays` holds, by those names, what each would deliver if it had an owner.
    """

    deliveries: tuple[Delivery, ...]
    unmatched: tuple[tuple[str, str], ...]
    strays: Mapping[str, Delivery] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        deliveries: Iterable[Delivery],
        unmatched: Iterable[tuple[str, str]],
        strays: Mapping[str, Delivery],
        roster: Roster,
    ) -> Self:
        """The deliveries in roster order."""
        found = {delivery.student: delivery for delivery in deliveries}
        in_order = (found[student.id] for student in roster.students if student.id in found)
        return cls(tuple(in_order), tuple(sorted(unmatched)), strays)


def named_by_student(
    members: Iterable[Member], roster: Roster, assignment: str, in_submitted: bool
) -> Collection:
    """Match `STUDENT/…`, `STUDENT.ipynb` and nbgrader's `submitted/STUDENT/ASSIGNMENT/` to the roster."""
    # By student, then by the name of their file or folder.
    owned: dict[str, dict[str, list[Member]]] = defaultdict(lambda: defaultdict(list))
    unowned: dict[str, list[Member]] = defaultdict(list)
    for member in members:
        if student := owner_of(member, roster):
            owned[student.id][member.path.parts[0]].append(member)
        else:
            unowned[member.path.parts[0]].append(member)
    by_assignment = in_submitted and any(_in_folder(own[min(own)], assignment) for own in owned.values())
    deliveries = (_hand_in(student, own, assignment, by_assignment) for student, own in owned.items())
    strays = {
        name: stray
        for name, files in unowned.items()
        if (stray := _hand_in("", {name: files}, assignment, by_assignment))
    }
    unmatched = ((name, NOT_ON_THE_ROSTER) for name in unowned)
    return Collection.of(filter(None, deliveries), unmatched, strays, roster)


def owner_of(member: Member, roster: Roster) -> Student | None:
    """The student after whom the file, or its topmost folder, is named."""
    name, *inside = member.path.parts
    ending = None if inside else _CODE_ENDING.search(name) or _OTHER_ENDING.search(name)
    return roster.find(name[: ending.start()] if ending else name)


def with_longer_names(roster: Roster, names: Iterable[str], assignment: str) -> Roster:
    """Knows a student also as `pca-LOGIN`, after GitHub Classroom, or as `ID-pca`, after `submit`.

    Any other prefix counts if most of the names share it.
    """
    stems = {_CODE_ENDING.sub("", name) for name in names}
    splits = {
        stem: {
            stem[: dash.end()]: student
            for dash in re.finditer("-", stem)
            if (student := roster.find(stem[dash.end() :]))
        }
        for stem in stems
        if not roster.find(stem)
    }
    shared = Counter(prefix for found in splits.values() for prefix in found).most_common(1)
    prefixes = [f"{assignment}-", *(prefix for prefix, count in shared if count > max(len(stems) / 2, 1))]
    longer: dict[str, dict[str, str]] = {}
    for stem, found in splits.items():
        owners = [*map(found.get, prefixes), roster.find(stem.removesuffix(f"-{assignment}"))]
        if owner := next(filter(None, owners), None):
            longer.setdefault(owner.id, {})[f"named {stem}"] = stem
    students = (replace(each, aliases=each.aliases | longer.get(each.id, {})) for each in roster.students)
    return replace(roster, students=tuple(students)) if longer else roster


def _in_folder(members: Iterable[Member], assignment: str) -> list[Member]:
    """The files in `STUDENT/ASSIGNMENT/`, by their path from there."""
    nested = [(PurePosixPath(*each.path.parts[:2]), each) for each in members if len(each.path.parts) > 2]
    folders = (folder for folder, _ in nested if match_key(folder.name) == match_key(assignment))
    work = min(folders, default=None)
    return [each.under(folder) for folder, each in nested if folder == work]


def _hand_in(
    student: str, own: Mapping[str, list[Member]], assignment: str, by_assignment: bool
) -> Delivery | None:
    may_be_work = (name for name in own if _CODE_ENDING.search(name) or own[name][0].path.parent.name)
    top, *rivals = sorted(may_be_work) or [min(own)]
    if rivals:
        names = " and ".join([top, *rivals])
        problem = f"{names} could each be your work. Hand in only one."
        return Delivery(student, [member for name in (top, *rivals) for member in own[name]], problem=problem)
    members = own[top]
    depth = min(len(member.path.parts) for member in members)
    if depth == 1:
        return Delivery(student, members, problem=members[0].fault)
    stamped = any(member.path.parts[2:] == (TIMESTAMP,) for member in members)
    if depth == 2 or not (by_assignment or stamped):
        return Delivery(student, [member.under(top) for member in members])
    work = _in_folder(members, assignment)
    return Delivery(student, work, _timestamp(work)) if work else None


def _timestamp(work: Iterable[Member]) -> datetime | None:
    """nbgrader takes a time with no zone as UTC. A zone's abbreviation is ambiguous, so gives no time."""
    # A damaged one is reported when the work is read.
    with suppress(UnreadableSubmission):
        for member in work:
            if str(member.path) == TIMESTAMP and not member.fault:
                time = parse_time(member.read_start(100).decode("utf-8-sig", "replace").strip())
                return time.replace(tzinfo=UTC) if time and not time.tzinfo else time
    return None
