"""From a folder, a zip or an LMS's bulk download to one hand-in for each student."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from pcagrade.errors import InputError
from pcagrade.intake.archives import (
    FileLimits,
    Member,
    UnreadableSubmission,
    folder_members,
    is_junk,
    zip_members,
)
from pcagrade.intake.candidates import contenders
from pcagrade.intake.folders import Collection, Delivery, named_by_student, owner_of, with_longer_names
from pcagrade.intake.layouts import DownloadFormat, Uploader, owners_by_id_or_name
from pcagrade.intake.submission import Submission
from pcagrade.roster.people import Roster, Student
from pcagrade.roster.times import parse_time

_GROUPS = ("id", "name", "account", "file", "time", "late")
_INDEX_PAGE = "index.html"
_UNSIGNED = (
    "the download does not say whose this is, and the id typed into it is missing, unknown or in another "
    "hand-in too"
)


@dataclass(frozen=True)
class _Upload:
    """One file of a download. `name` is what the student called it, or None for a link, text or receipt."""

    member: Member
    name: str | None
    time: datetime | None
    late: bool | None
    attempt: int | None


def collect(
    path: Path, roster: Roster, assignment: str, formats: Sequence[DownloadFormat], pattern: str | None = None
) -> Collection:
    """Each student's latest attempt. The first of `formats` wins a tie."""
    own_format, listed = _own_format(pattern) if pattern else None, _listing(path)
    members, download, wrapper, roster = _recognised(listed, roster, assignment, formats, own_format)
    tops = sorted({member.path.parts[0] for member in members})
    if obstacle := next(filter(None, (each.obstacle(tops, roster) for each in formats)), None):
        raise InputError(f"{path} {obstacle}")
    if download:
        return _from_lms([member for member in members if not member.fault], download, roster)
    # A lone folder with nobody's work in it may be a stranger's, and then its own name is the one to report.
    if path.is_dir() and not any(owner_of(member, roster) for member in members):
        members = _inside(listed, "submitted") or listed
    holders = [wrapper or path.resolve().name] if path.is_dir() else [wrapper, path.stem]
    return named_by_student(members, roster, assignment, "submitted" in holders)


def _own_format(pattern: str) -> DownloadFormat:
    try:
        names = re.compile(pattern)
    except re.error as error:
        raise InputError(f"download_pattern in course.toml is not a regular expression: {error}.") from error
    if not {"id", "name"} & set(names.groupindex) or set(names.groupindex) - set(_GROUPS):
        raise InputError(
            "download_pattern in course.toml needs a group (?P<id>…) or (?P<name>…), "
            f"and may use only these: {', '.join(_GROUPS)}."
        )
    return DownloadFormat(names, owners_by_id_or_name, "this is not the id or name of exactly one student")


def _listing(path: Path) -> list[Member]:
    if path.is_dir():
        return list(folder_members(path, sys.maxsize))
    if not path.is_file():
        raise InputError(f"{path} is neither a folder nor a file. Check the path.")
    try:
        return list(zip_members(path, path.name))
    except UnreadableSubmission as error:
        if path.suffix.lower() in (".py", ".ipynb"):
            raise InputError(f"{path} is a single file. Say whose it is with --student.") from error
        raise InputError(
            f"{path} is not a whole zip file. Download it again, or give --student for a single file."
        ) from error


def _recognised(
    members: list[Member],
    listed: Roster,
    assignment: str,
    formats: Sequence[DownloadFormat],
    own_format: DownloadFormat | None,
) -> tuple[list[Member], DownloadFormat | None, str, Roster]:
    """The files without any folder wrapped around the class, their format, that folder's name, and a roster
    that knows the students as they are named here.
    """
    wrapper = ""
    while True:
        if own_format and _entries_in_format(members, own_format):
            return members, own_format, wrapper, listed
        counts = {download: _entries_in_format(members, download) for download in formats}
        best = max(counts, key=counts.__getitem__)
        tops = {member.path.parts[0] for member in members}
        roster = listed if counts[best] else with_longer_names(listed, tops, assignment)
        plain = len({member.path.parts[0] for member in members if owner_of(member, roster)})
        if counts[best] or plain:
            return members, best if counts[best] > plain else None, wrapper, roster
        inner = "submitted" if "submitted" in tops else next(iter(tops)) if len(tops) == 1 else ""
        if not (inside := _inside(members, inner)):
            return members, None, wrapper, roster
        members, wrapper = inside, inner


def _inside(members: Sequence[Member], folder: str) -> list[Member]:
    return [m.under(folder) for m in members if m.path.parent.parts[:1] == (folder,) and not m.escapes]


def _entries_in_format(members: Sequence[Member], download: DownloadFormat) -> int:
    return len({member.path.parts[0] for member in members if download.names.fullmatch(str(member.path))})


def _from_lms(members: Sequence[Member], download: DownloadFormat, roster: Roster) -> Collection:
    uploads: dict[Uploader, list[_Upload]] = {}
    unmatched, strays = [], {}
    for member in members:
        if match := download.names.fullmatch(str(member.path)):
            uploader = Uploader(*(match.groupdict().get(group) or "" for group in ("id", "name", "account")))
            uploads.setdefault(uploader, []).append(_upload(member, match))
        elif str(member.path) != _INDEX_PAGE:
            unmatched.append((str(member.path), "its name is not in the form of this download's other files"))
            strays[str(member.path)] = Delivery("", [member])
    nameless = download.nameless(list(uploads), roster)
    owners = {
        **download.owners([each for each in uploads if each not in nameless], roster),
        **{each: _signer(_delivery("", _last_attempt(uploads[each]), download), roster) for each in nameless},
    }
    # Two accounts that lead to one student are namesakes, only one of whom is on the roster.
    accounts = Counter(student for student, _ in {(owners[each], each.account) for each in uploads})
    owned: dict[str, list[_Upload]] = {}
    for uploader, files in uploads.items():
        if (student := owners[uploader]) and accounts[student] == 1:
            owned.setdefault(student.id, []).extend(files)
        else:
            attempt = _last_attempt(files)
            paths = [str(file.member.path) for file in attempt]
            why = _UNSIGNED if uploader in nameless else download.why_unmatched
            unmatched += [(path, why) for path in paths]
            strays |= dict.fromkeys(paths, _delivery("", attempt, download))
    deliveries = (_delivery(student, _last_attempt(files), download) for student, files in owned.items())
    return Collection.of(deliveries, unmatched, strays, roster)


def _signer(delivery: Delivery, roster: Roster) -> Student | None:
    """The student whose id is typed into the work, and whose numbers it therefore answers."""
    try:
        found = contenders(delivery.files(FileLimits()), FileLimits(), "", ())
    except UnreadableSubmission:
        return None
    typed = (Submission("", each.program).typed_start[1] for each in found)
    students = {roster.find(text) for text in typed if text} - {None}
    return students.pop() if len(students) == 1 else None


def _upload(member: Member, match: re.Match[str]) -> _Upload:
    groups = match.groupdict()
    time = parse_time(groups["time"]) if groups.get("time") else None
    if groups.get("time") and time is None:
        raise InputError(
            f"{member.path}: {groups['time']!r} is not a certain date and time. Download again with the LMS "
            "set to English, or set a download_pattern with no time group in course.toml and give --times."
        )
    late = bool(groups["late"]) if "late" in groups else None
    attempt = int(groups["attempt"]) if groups.get("attempt") else None
    return _Upload(member, groups.get("file", member.path.name), time, late, attempt)


def _last_attempt(uploads: Sequence[_Upload]) -> list[_Upload]:
    # An attempt that is only a comment does not withdraw the files before it.
    uploads = [upload for upload in uploads if upload.name] or uploads
    time = max((upload.time for upload in uploads if upload.time), key=datetime.timestamp, default=None)
    return [upload for upload in uploads if upload.time in (time, None)]


def _delivery(student: str, attempt: Sequence[_Upload], download: DownloadFormat) -> Delivery:
    time = next((upload.time for upload in attempt if upload.time), None)
    late = None if attempt[0].late is None else any(upload.late for upload in attempt)
    number = max((upload.attempt for upload in attempt if upload.attempt), default=None)
    given = [(upload.name, upload.member) for upload in attempt if upload.name]
    names = tuple(sorted(str(upload.member.path) for upload in attempt))
    facts = Delivery(student, submitted_at=time, late_flag=late, attempt=number, names=names)
    return with_files(facts, given, download.real_name)


def with_files(
    facts: Delivery, given: Sequence[tuple[str, Member]], real_name: Callable[[str], str]
) -> Delivery:
    """`given` pairs each file with its name in the LMS."""
    files = _under_real_names(given, real_name)
    problem = None if files else "Only text or a link was handed in. Upload the .ipynb or .py file itself."
    kept = [file for file in files if not any(map(is_junk, file.path.parts))]
    return replace(facts, members=kept, problem=problem)


def _under_real_names(given: Sequence[tuple[str, Member]], real_name: Callable[[str], str]) -> list[Member]:
    """Files of one name are all kept, so that the reader of submissions can compare them."""
    holders = Counter(real_name(name).casefold() for name, _ in given)
    seen: Counter[str] = Counter()
    files = []
    for name, member in given:
        real = real_name(name)
        path = PurePosixPath(real if holders[real.casefold()] == 1 else name)
        copies = seen[str(path).casefold()] = seen[str(path).casefold()] + 1
        files.append(replace(member, path=path if copies == 1 else f"copy {copies}" / path))
        # The student's own name for a data file may be the one that looks added to.
        is_data = path.suffix not in (".py", ".ipynb", ".zip")
        if is_data and str(path) != name and name.casefold() not in holders:
            files.append(replace(member, path=PurePosixPath(name)))
    return files
