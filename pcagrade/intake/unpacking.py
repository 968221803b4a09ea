"""Copying one student's files out of a download."""

import errno
import os
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from pcagrade.intake.archives import FileLimits, Member, UnreadableSubmission, check_path, check_totals

_NAME_FAULTS = (errno.EEXIST, errno.ENOTDIR, errno.EISDIR, errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ)


def on_disk(folder: Path, path: PurePosixPath) -> Path:
    """The same bytes in every locale."""
    return folder.joinpath(*(os.fsdecode(part.encode()) for part in path.parts))


def unpack(members: Sequence[Member], folder: Path, limits: FileLimits) -> str | None:
    """Write the files under `folder`, or say why that cannot be done. Nothing is ever overwritten."""
    try:
        check_totals(len(members), sum(member.size for member in members), limits)
        for member in members:
            check_path(member, limits)
            _write(member, on_disk(folder, member.path), limits)
    except UnreadableSubmission as error:
        return str(error)
    return None


def _write(member: Member, target: Path, limits: FileLimits) -> None:
    data = member.read(limits.archive_mb)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as stream:
            stream.write(data)
    except OSError as error:
        if error.errno not in _NAME_FAULTS:
            raise
        raise UnreadableSubmission(
            f"The name {member.path.name[:80]!r} is used twice or cannot be stored. Rename that file."
        ) from error
