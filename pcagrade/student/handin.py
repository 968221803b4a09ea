"""Packing a checked file for upload."""

from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.files import write_whole, zipped
from pcagrade.ids import unusable_because
from pcagrade.student.selfcheck import SelfCheck


def pack(file: Path, checked: SelfCheck, folder: Path | None) -> tuple[Path, list[str]]:
    """Write ID.zip: the file, under the handout's name, and its helpers. Returns it and what it holds."""
    student = checked.result.student.strip()
    if not file.is_file() or file.suffix.lower() == ".zip":
        raise InputError(f"{file} is not a notebook or a script. Name the file that holds your answers.")
    if unusable_because(student):
        raise InputError(f"{file} does not say whose it is. Give your id with --student.")
    program = checked.submission.program
    name = checked.result.assignment + (".py" if program.script else ".ipynb")
    members = {**program.files, file.name if name in program.files else name: file.read_bytes()}
    target = (folder or file.parent) / f"{student}.zip"
    write_whole(target, zipped(members))
    return target, list(members)
