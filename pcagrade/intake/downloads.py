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
    Delivery,
    collection_of,
    find_in_folder,
    student_named,
    with_longer_names,
)
from pcagrade.intake.layouts import DownloadFormat, Uploader, owners_by_id_or_name
from pcagrade.intake.unpacking import on_disk, unpack
from pcagrade.roster.people import Roster
from pcagrade.roster.times import parse_time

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
    attempt: int | None


def collect(
    path: Path,
    roster: Roster,
    assignment: str,
    scratch: Path,
    formats: Sequence[DownloadFormat],
    pattern: str | None = None,
    limits: FileLimits = _DEFAULT_LIMITS,
) -> Collection:
    """Each student's latest attempt. The first of `formats` wins a tie. Paths last as long as `scratch`."""
    own_format = _own_format(pattern) if pattern else None
    scratch.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=scratch))
    with _listing(path) as listed:
        members, download, wrapper, roster = _recognised(listed, roster, assignment, formats, own_format)
        tops = sorted({member.path.parts[0] for member in members})
        if obstacle := next(filter(None, (each.obstacle(tops, roster) for each in formats)), None):
            raise InputError(f"{path} {obstacle}")
        if download:
            return _from_lms(members, download, roster, folder, limits)
        if path.is_dir():
            return find_in_folder(path, roster, assignment)
        name = "submitted" if "submitted" in (wrapper, path.stem) else "class"
        return _from_plain_zip(members, roster, assignment, folder / name, limits)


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
        plain = len({member.path.parts[0] for member in members if _named_by_student(member, roster)})
        if counts[best] or plain:
            return members, best if counts[best] > plain else None, wrapper, roster
        inner = "submitted" if "submitted" in tops else next(iter(tops)) if len(tops) == 1 else None
        inside = [m for m in members if m.path.parts[0] == inner and len(m.path.parts) > 1 and not m.escapes]
        if inner is None or not inside:
            return members, None, wrapper, roster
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
            refused.append(Delivery(student.id, on_disk(folder, PurePosixPath(name)), problem=problem))
    return collection_of(
        [*find_in_folder(folder, roster, assignment).deliveries, *refused], unmatched, roster
    )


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
    deliveries = (_latest(student, files, download, folder, limits) for student, files in owned.items())
    return collection_of(deliveries, unmatched, roster)


def _upload(member: Member, match: re.Match[str]) -> _Upload:
    groups = match.groupdict()
    time = parse_time(groups["time"]) if groups.get("time") else None
    if groups.get("time") and time is None:
        raise InputError(
            f"{member.path}: {groups['time']!r} is not a certain date and time. Download again with the LMS "
            "set to English, or set a download_pattern with no time group in course.toml and give --times."
        )
    late = bool(groups["late"]) if "late" in groups else None
    return _Upload(
        member,
        groups.get("file", member.path.name),
        time,
        late,
        int(groups["attempt"]) if groups.get("attempt") else None,
    )


def _latest(
    student: str, uploads: Sequence[_Upload], download: DownloadFormat, folder: Path, limits: FileLimits
) -> Delivery:
    # An attempt that is only a comment does not withdraw the files before it.
    uploads = [upload for upload in uploads if upload.name] or uploads
    time = max((upload.time for upload in uploads if upload.time), key=datetime.timestamp, default=None)
    attempt = [upload for upload in uploads if upload.time in (time, None)]
    late = None if attempt[0].late is None else any(upload.late for upload in attempt)
    files = _under_real_names(attempt, download)
    folder = on_disk(folder, PurePosixPath(student))
    problem = "Only text or a link was handed in. Upload the .ipynb or .py file itself."
    number = max((upload.attempt for upload in attempt if upload.attempt), default=None)
    return Delivery(student, folder, time, late, unpack(files, folder, limits) if files else problem, number)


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
        # The student's own name for a data file may be the one that looks added to.
        if (
            str(path) != name
            and path.suffix not in (".py", ".ipynb", ".zip")
            and name.casefold() not in holders
        ):
            files.append(replace(member, path=PurePosixPath(name)))
    return files
