"""Who handed in what, and the folders that are named by student."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.ids import match_key
from pcagrade.intake.archives import is_junk, readable_name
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
    path: Path
    submitted_at: datetime | None = None
    late_flag: bool | None = None
    problem: str | None = None
    # The LMS's own number for the upload, which grows with time.
    attempt: int | None = None


@dataclass(frozen=True)
class Collection:
    """`unmatched` holds a name and a reason for each file of no known student."""

    deliveries: tuple[Delivery, ...]
    unmatched: tuple[tuple[str, str], ...]


def collection_of(
    deliveries: Iterable[Delivery], unmatched: Iterable[tuple[str, str]], roster: Roster
) -> Collection:
    """The deliveries in roster order."""
    found = {delivery.student: delivery for delivery in deliveries}
    ids = [student.id for student in roster.students]
    return Collection(
        tuple(found[student] for student in ids if student in found),
        tuple(sorted(unmatched)),
    )


def find_in_folder(folder: Path, roster: Roster, assignment: str) -> Collection:
    """Match `STUDENT/…`, `STUDENT.ipynb` and nbgrader's `submitted/STUDENT/ASSIGNMENT/` to the roster."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Check the path, or give --student for a single file.")
    folder = _class_folder(folder, roster)
    owned: dict[str, list[Path]] = {}
    unmatched = []
    for entry in _entries(folder):
        if student := _owner(entry, roster):
            owned.setdefault(student.id, []).append(entry)
        else:
            unmatched.append((readable_name(entry.name), NOT_ON_THE_ROSTER))
    by_assignment = _is_by_assignment(folder, [paths[0] for paths in owned.values()], assignment)
    deliveries = (_hand_in(student, paths, assignment, by_assignment) for student, paths in owned.items())
    return collection_of(filter(None, deliveries), unmatched, roster)


def _entries(folder: Path) -> list[Path]:
    return sorted(entry for entry in folder.iterdir() if not is_junk(entry.name))


def _is_folder(path: Path) -> bool:
    return not path.is_symlink() and path.is_dir()


def _class_folder(folder: Path, roster: Roster) -> Path:
    """Step into an nbgrader course's `submitted`, or the one folder that zipping wraps around a class."""
    entries = _entries(folder)
    if any(_owner(entry, roster) for entry in entries):
        return folder
    if _is_folder(folder / "submitted"):
        return folder / "submitted"
    if len(entries) == 1 and _is_folder(entries[0]):
        inner = _class_folder(entries[0], roster)
        if any(_owner(entry, roster) for entry in _entries(inner)):
            return inner
    return folder


def _owner(entry: Path, roster: Roster) -> Student | None:
    return student_named(readable_name(entry.name), roster, is_folder=_is_folder(entry))


def student_named(name: str, roster: Roster, *, is_folder: bool) -> Student | None:
    """The student after whom a file or folder is named."""
    ending = None if is_folder else _CODE_ENDING.search(name) or _OTHER_ENDING.search(name)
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


def _assignment_folder(entry: Path, assignment: str) -> Path | None:
    inside = _entries(entry) if _is_folder(entry) else []
    return next((p for p in inside if match_key(p.name) == match_key(assignment) and _is_folder(p)), None)


def _is_by_assignment(folder: Path, entries: list[Path], assignment: str) -> bool:
    return folder.resolve().name == "submitted" and any(_assignment_folder(e, assignment) for e in entries)


def _hand_in(student: str, paths: list[Path], assignment: str, by_assignment: bool) -> Delivery | None:
    path, *rivals = [p for p in paths if _is_folder(p) or _CODE_ENDING.search(p.name)] or paths[:1]
    if rivals:
        names = " and ".join(readable_name(each.name) for each in (path, *rivals))
        return Delivery(student, path, problem=f"{names} could each be your work. Hand in only one.")
    if not _is_folder(path):
        return Delivery(student, path)
    inside = _entries(path)
    stamped = any((entry / "timestamp.txt").is_file() for entry in inside if _is_folder(entry))
    if not (all(map(_is_folder, inside)) and (by_assignment or stamped)):
        return Delivery(student, path) if inside else None
    work = _assignment_folder(path, assignment)
    return Delivery(student, work, _timestamp(work / "timestamp.txt")) if work else None


def _timestamp(file: Path) -> datetime | None:
    """nbgrader takes a time with no zone as UTC. A zone's abbreviation is ambiguous, so gives no time."""
    if file.is_symlink() or not file.is_file():
        return None
    with file.open(encoding="utf-8-sig", errors="replace") as stream:
        time = parse_time(stream.read(100).strip())
    return time.replace(tzinfo=UTC) if time and not time.tzinfo else time
