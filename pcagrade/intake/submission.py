"""From whatever a student handed in to the program that the sandbox runs."""

import hashlib
import io
import json
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pcagrade.decoding import decode
from pcagrade.intake.archives import (
    FileLimits,
    Member,
    UnreadableSubmission,
    check_path,
    check_totals,
    file_member,
    folder_members,
    zip_members,
)
from pcagrade.intake.candidates import Candidate, choose_main, module_names
from pcagrade.intake.programs import code_digest, imported_modules, program_from_notebook, read_program
from pcagrade.sandbox import Program

__all__ = [
    "FileLimits",
    "Submission",
    "UnreadableSubmission",
    "code_digest",
    "helper_files",
    "program_from_notebook",
    "read_submission",
]

_DEFAULT_LIMITS = FileLimits()
_MAY_HIDE_A_ZIP = (".zip", ".ipynb", ".py", "")
_NOT_PASSED_ON = (
    *(".kit", ".whl", ".ipynb", ".pyc"),
    *(".pdf", ".html", ".htm", ".doc", ".docx", ".md", ".tex", ".png", ".jpg", ".jpeg", ".svg", ".mp4"),
)


@dataclass(frozen=True)
class Submission:
    name: str
    program: Program

    @property
    def digest(self) -> str:
        """Changes with the code and its helper files, and not with outputs, prose or the file's name."""
        cells = [(cell.first_line, cell.source) for cell in self.program.cells]
        files = {name: hashlib.sha256(data).hexdigest() for name, data in self.program.files.items()}
        return hashlib.sha256(
            json.dumps([self.program.script, cells, files], sort_keys=True).encode()
        ).hexdigest()


def read_submission(
    path: Path,
    limits: FileLimits = _DEFAULT_LIMITS,
    *,
    expected_stem: str = "",
    untouched: Collection[str] = (),
    with_helpers: bool = False,
) -> Submission:
    """Read a file, a zip or a folder.

    `expected_stem` is the handout's name, and `untouched` holds the `code_digest` of each handout file.
    A single file brings the modules beside it only `with_helpers`, since they may be classmates' work.
    """
    if path.is_symlink():
        raise UnreadableSubmission(
            f"{path.name} is a link, which is never followed. Hand in the file itself."
        )
    is_folder = path.is_dir()
    if not is_folder and path.exists() and not path.is_file():
        raise UnreadableSubmission(f"{path.name} is not an ordinary file. Hand in a .ipynb or .py file.")
    listed = folder_members(path, limits.path_depth) if is_folder else [file_member(path, path.name)]
    members = _unpacked(listed, limits)
    main = choose_main(members, limits, expected_stem, untouched)
    files = {name: member.read(limits.file_mb) for name, member in _companions(main, members).items()}
    if with_helpers and not is_folder and len(main.path.parts) == 1:
        files = _modules_beside(path, main.source, limits)
    return Submission(main.path.name, replace(main.program, files=files))


def helper_files(main: Path) -> dict[str, bytes]:
    """The modules beside `main` that it imports, directly or through one another."""
    cells = read_program(main.name, main.read_bytes()).cells
    return _modules_beside(main, "\n".join(cell.source for cell in cells), _DEFAULT_LIMITS)


def _modules_beside(main: Path, source: str, limits: FileLimits) -> dict[str, bytes]:
    root = main.parent.resolve()
    files: dict[str, bytes] = {}
    pending = [(root, source)]
    while pending:
        package, text = pending.pop()
        for file in _module_files({root, package}, text):
            name = file.relative_to(root).as_posix()
            if name not in files and name != main.name:
                files[name] = file_member(file, name).read(limits.file_mb)
                pending.append((file.parent, str(decode(files[name]))))
    return dict(sorted(files.items()))


def _module_files(folders: Iterable[Path], source: str) -> Iterator[Path]:
    modules = imported_modules(source)
    for stem in (folder.joinpath(*module) for folder in folders for module in modules if module[0]):
        for file in (Path(f"{stem}.py"), stem / "__init__.py"):
            # Unlike Path.is_file, this answers False for a name that the disk cannot hold.
            if os.path.isfile(file) and file.resolve() == file:  # noqa: PTH113
                yield file


def _unpacked(listed: Iterable[Member], limits: FileLimits) -> list[Member]:
    """The files, with each zip replaced by its contents. Sizes are judged before anything is inflated."""
    members = []
    count = size = 0
    pending = [listed]
    while pending:
        for member in pending.pop():
            check_path(member, limits)
            count, size = count + 1, size + member.size
            check_totals(count, size, limits)
            if member.suffix in _MAY_HIDE_A_ZIP and member.read_start(4) in (b"PK\x03\x04", b"PK\x05\x06"):
                pending.append(_inside(member, limits))
            else:
                members.append(member)
    return members


def _inside(archive: Member, limits: FileLimits) -> Iterator[Member]:
    for member in zip_members(io.BytesIO(archive.read(limits.archive_mb)), archive.path.name):
        yield replace(member, path=archive.path / member.path)


def _companions(main: Candidate, members: Sequence[Member]) -> dict[str, Member]:
    """The modules and data that the program may open, by their path from its folder."""
    folder = main.path.parent
    chosen: dict[str, Member] = {}
    for member in sorted(members, key=lambda member: not member.path.is_relative_to(folder)):
        imported = module_names(member.path) & main.imports
        if member.path == main.path or member.suffix in _NOT_PASSED_ON or member.path.name == "timestamp.txt":
            continue
        if not member.path.is_relative_to(folder):
            if imported:
                chosen.setdefault(member.path.name, member)
        elif imported or member.path != main.path.with_suffix(".py"):
            chosen[member.path.relative_to(folder).as_posix()] = member
    # A zip can list one name as both a file and a folder, which no disk can hold.
    folders = {parent.as_posix() for name in chosen for parent in Path(name).parents}
    return {name: member for name, member in sorted(chosen.items()) if name not in folders}
