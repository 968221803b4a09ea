"""From a folder, a zip or an LMS's bulk download to one hand-in for each student."""

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path, PurePosixPath

from pcagrade.errors import InputError
from pcagrade.intake.archives import FileLimits, Member, UnreadableSubmission, folder_members, zip_members
from pcagrade.intake.folders import (
    NOT_ON_THE_ROSTER,
    Collection,
    HandIn,
    collection_of,
    find_in_folder,
    student_named,
)
from pcagrade.intake.unpacking import on_disk, unpack
from pcagrade.lms import blackboard, brightspace, canvas, moodle
from pcagrade.lms.columns import DownloadFormat, Uploader, owners_by_id_or_name
from pcagrade.roster.people import Roster
from pcagrade.roster.times import Times, parse_time, read_times

# Canvas's names are the least distinctive, so it loses a tie.
_FORMATS = (moodle.DOWNLOAD, blackboard.DOWNLOAD, brightspace.DOWNLOAD, canvas.DOWNLOAD)
_GROUPS = ("id", "name", "account", "file", "time", "late")
_DEFAULT_LIMITS = FileLimits()
_INDEX_PAGE = "index.html"


@dataclass(frozen=True)
class _Upload:
    """One file of a download. `name` is what the student called it, or None for a link, text or receipt."""

    member: Member
    name: str | None
    time: datetime | None
    late: bool | None


def collect(
    path: Path,
    roster: Roster,
    assignment: str,
    scratch: Path,
    pattern: str | None = None,
    times: Path | None = None,
    *,
    limits: FileLimits = _DEFAULT_LIMITS,
) -> Collection:
    """Each student's latest attempt. The hand-ins' paths last as long as `scratch` does."""
    own_format = _own_format(pattern) if pattern else None
    known = read_times(times, roster) if times else Times({}, {}, ())
    scratch.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    with _listing(path) as listed:
        members, download, wrapper = _recognised(listed, roster, own_format)
        if download:
            found = _from_lms(
                members, download, moodle.with_participants(roster, known.participants), folder, limits
            )
        elif path.is_dir():
            found = find_in_folder(path, roster, assignment)
        else:
            name = "submitted" if "submitted" in (wrapper, path.stem) else "class"
            found = _from_plain_zip(members, roster, assignment, folder / name, limits)
    timed = (replace(h, submitted_at=known.by_student.get(h.student, h.submitted_at)) for h in found.handins)
    return collection_of(timed, found.unmatched + known.unmatched, roster)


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


@contextmanager
def _listing(path: Path) -> Iterator[list[Member]]:
    if path.is_dir():
        yield list(folder_members(path, sys.maxsize))
        return
    if not path.is_file():
        raise InputError(f"{path} is neither a folder nor a file. Check the path.")
    with path.open("rb") as stream:
        try:
            members = list(zip_members(stream, path.name))
        except UnreadableSubmission as error:
            raise InputError(
                f"{path} is not a whole zip file. Download it again, or give --student for a single file."
            ) from error
        yield members


def _named_by_student(member: Member, roster: Roster) -> bool:
    return student_named(member.path.parts[0], roster, is_folder=len(member.path.parts) > 1) is not None


def _recognised(
    members: list[Member], roster: Roster, own_format: DownloadFormat | None
) -> tuple[list[Member], DownloadFormat | None, str]:
    """The files without any folder wrapped around the class, their format, and that folder's name."""
    wrapper = ""
    while True:
        if own_format and _entries_in_format(members, own_format):
            return members, own_format, wrapper
        counts = {download: _entries_in_format(members, download) for download in _FORMATS}
        best = max(counts, key=counts.__getitem__)
        plain = len({member.path.parts[0] for member in members if _named_by_student(member, roster)})
        if counts[best] or plain:
            return members, best if counts[best] > plain else None, wrapper
        tops = {member.path.parts[0] for member in members}
        inner = "submitted" if "submitted" in tops else next(iter(tops)) if len(tops) == 1 else None
        inside = [m for m in members if m.path.parts[0] == inner and len(m.path.parts) > 1 and not m.escapes]
        if inner is None or not inside:
            return members, None, wrapper
        members, wrapper = [replace(m, path=m.path.relative_to(inner)) for m in inside], inner


def _entries_in_format(members: Sequence[Member], download: DownloadFormat) -> int:
    return len({member.path.parts[0] for member in members if download.names.fullmatch(str(member.path))})


def _from_plain_zip(
    members: Sequence[Member], roster: Roster, assignment: str, folder: Path, limits: FileLimits
) -> Collection:
    entries: dict[str, list[Member]] = {}
    for member in members:
        entries.setdefault(member.path.parts[0], []).append(member)
    folder.mkdir()
    refused, unmatched = [], []
    for name, files in entries.items():
        student = student_named(name, roster, is_folder=len(files[0].path.parts) > 1)
        if student is None:
            unmatched.append((name, NOT_ON_THE_ROSTER))
        elif problem := unpack(files, folder, limits):
            refused.append(HandIn(student.id, on_disk(folder, PurePosixPath(name)), problem=problem))
    return collection_of([*find_in_folder(folder, roster, assignment).handins, *refused], unmatched, roster)


def _from_lms(
    members: Sequence[Member], download: DownloadFormat, roster: Roster, folder: Path, limits: FileLimits
) -> Collection:
    uploads: dict[Uploader, list[_Upload]] = {}
    unmatched = []
    for member in members:
        if match := download.names.fullmatch(str(member.path)):
            uploader = Uploader(*(match.groupdict().get(group) or "" for group in ("id", "name", "account")))
            uploads.setdefault(uploader, []).append(_upload(member, match))
        elif str(member.path) != _INDEX_PAGE:
            unmatched.append((str(member.path), "its name is not in the form of this download's other files"))
    owners = download.owners(list(uploads), roster)
    # Two accounts that lead to one student are namesakes, only one of whom is on the roster.
    accounts = Counter(student for student, _ in {(owners[each], each.account) for each in uploads})
    owned: dict[str, list[_Upload]] = {}
    for uploader, files in uploads.items():
        if (student := owners[uploader]) and accounts[student] == 1:
            owned.setdefault(student.id, []).extend(files)
        else:
            unmatched += [(str(file.member.path), download.why_unmatched) for file in files]
    handins = (_latest(student, files, download, folder, limits) for student, files in owned.items())
    return collection_of(handins, unmatched, roster)


def _upload(member: Member, match: re.Match[str]) -> _Upload:
    groups = match.groupdict()
    time = parse_time(groups["time"]) if groups.get("time") else None
    if groups.get("time") and time is None:
        raise InputError(
            f"{member.path}: {groups['time']!r} is not a certain date and time. "
            "Leave the time group out of download_pattern in course.toml, and give --times."
        )
    late = bool(groups["late"]) if "late" in groups else None
    return _Upload(member, groups.get("file", member.path.name), time, late)


def _latest(
    student: str, uploads: Sequence[_Upload], download: DownloadFormat, folder: Path, limits: FileLimits
) -> HandIn:
    # An attempt that is only a comment does not withdraw the files before it.
    uploads = [upload for upload in uploads if upload.name] or uploads
    time = max((upload.time for upload in uploads if upload.time), key=datetime.timestamp, default=None)
    attempt = [upload for upload in uploads if upload.time in (time, None)]
    late = None if attempt[0].late is None else any(upload.late for upload in attempt)
    files = _under_real_names(attempt, download)
    folder = on_disk(folder, PurePosixPath(student))
    problem = "Only text or a link was handed in. Upload the .ipynb or .py file itself."
    return HandIn(student, folder, time, late, unpack(files, folder, limits) if files else problem)


def _under_real_names(attempt: Sequence[_Upload], download: DownloadFormat) -> list[Member]:
    """Files of one name are all kept, so that the reader of submissions can compare them."""
    given = [(upload.name, upload.member) for upload in attempt if upload.name]
    holders = Counter(download.real_name(name).casefold() for name, _ in given)
    seen: Counter[str] = Counter()
    files = []
    for name, member in given:
        real = download.real_name(name)
        path = PurePosixPath(real if holders[real.casefold()] == 1 else name)
        copies = seen[str(path).casefold()] = seen[str(path).casefold()] + 1
        files.append(replace(member, path=path if copies == 1 else f"copy {copies}" / path))
    return files
