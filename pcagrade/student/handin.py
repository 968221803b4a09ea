"""Packing a checked file for upload."""

import zipfile
from contextlib import suppress
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.files import write_whole, zipped
from pcagrade.ids import unusable_because
from pcagrade.student.selfcheck import SelfCheck


def pack(file: Path, checked: SelfCheck, folder: Path | None) -> tuple[Path, list[str]]:
    """Write ID.zip: the file, under the handout's name, and its helpers. Returns it and what it holds.

    Where that name is taken by anything but an earlier zip of this assignment, it writes ID-ASSIGNMENT.zip.
    """
    student = checked.result.student.strip()
    if not file.is_file() or file.suffix.lower() == ".zip":
        raise InputError(f"{file} is not a notebook or a script. Name the file that holds your answers.")
    if unusable_because(student):
        raise InputError(f"{file} does not say whose it is. Give your id with --student.")
    program, assignment = checked.submission.program, checked.result.assignment
    name = assignment + (".py" if program.script else ".ipynb")
    members = {**program.files, file.name if name in program.files else name: file.read_bytes()}
    targets = [(folder or file.parent) / f"{stem}.zip" for stem in (student, f"{student}-{assignment}")]
    label = f"pcagrade {assignment}"
    free = [path for path in targets if _label_of(path) == label] or [
        path for path in targets if not path.exists()
    ]
    if not free:
        raise InputError(
            f"{targets[0]} and {targets[1].name} hold something else. Give another folder as --out."
        )
    write_whole(free[0], zipped(members, comment=label))
    return free[0], list(members)


def _label_of(path: Path) -> str | None:
    with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return archive.comment.decode(errors="replace")
    return None
