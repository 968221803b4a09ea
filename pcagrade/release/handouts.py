"""The files that students get."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from pcagrade import __version__
from pcagrade.course.folder import Course
from pcagrade.files import digest_of, write_whole
from pcagrade.grading.parallel import map_jobs
from pcagrade.intake.archives import UnreadableSubmission
from pcagrade.intake.programs import code_digest, read_source
from pcagrade.release.kits import class_kit, personal_kit
from pcagrade.release.notebooks import HandoutCell, as_notebook, as_script, handout_cells
from pcagrade.release.stored import Entry, Release
from pcagrade.release.wheel import STUDENT_WHEEL, student_wheel

_WRITTEN_LAST = "given.json"


def handout_url(course: Course, name: str) -> str | None:
    return course.settings.handout_url and f"{course.settings.handout_url.rstrip('/')}/{name}"


def class_files(release: Release, url: str | None, shared: bytes) -> dict[str, str | bytes]:
    name = release.assignment.name
    return {
        f"{name}.ipynb": as_notebook(handout_cells(release.assignment, STUDENT_WHEEL, url)),
        f"{name}.kit": class_kit(shared, release),
        STUDENT_WHEEL: student_wheel(),
    }


def personal_cells(release: Release, url: str | None, entry: Entry) -> list[HandoutCell]:
    variants = release.scheme.variants(entry)
    return handout_cells(release.assignment, STUDENT_WHEEL, url, entry.student.id, variants)


def stale_copies(
    release: Release, earlier: Release, folder: Path, shared: bytes, url: str | None
) -> list[str]:
    """The students whose personal copies have to be written."""
    before = earlier.entries if earlier.stored.handouts_digest == _digest(shared, url) else {}
    return [
        student
        for student, entry in release.entries.items()
        if entry != before.get(student)
        or not entry.handouts
        or not (folder / "students" / student / _WRITTEN_LAST).exists()
    ]


def edited_files(
    release: Release, folder: Path, new: Mapping[str, str | bytes], stale: list[str]
) -> Iterator[Path]:
    """The notebooks and scripts which somebody has changed, and which are about to be replaced."""
    for file, content in new.items():
        path = folder / file
        if not (isinstance(content, str) and path.is_file()):
            continue
        if digest_of(path.read_bytes()) not in (*release.stored.posted, digest_of(content.encode())):
            yield path
    for student in stale:
        for path in (
            folder / "students" / student / f"{release.assignment.name}{end}" for end in (".ipynb", ".py")
        ):
            if path.is_file() and _code_in(path) not in release.entries[student].handouts:
                yield path


def _code_in(path: Path) -> str | None:
    with suppress(UnreadableSubmission):
        return read_source(path.name, path.read_bytes()).digest
    return None


def with_personal_copies(
    release: Release, stale: list[str], folder: Path, shared: bytes, url: str | None, processes: int
) -> Release:
    write = partial(_write_personal_copy, release, folder, url, shared)
    written = {entry.student.id: entry for entry in map_jobs(write, stale, processes)}
    return release.changed(written, handouts_digest=_digest(shared, url))


def _digest(shared: bytes, url: str | None) -> str:
    return digest_of(shared, url, __version__)


def _write_personal_copy(
    release: Release, folder: Path, url: str | None, shared: bytes, student: str
) -> Entry:
    name, entry = release.assignment.name, release.entries[student]
    variants = release.scheme.variants(entry)
    cells = handout_cells(release.assignment, STUDENT_WHEEL, url, student, variants)
    stated = {exercise: variant.stated for exercise, variant in variants.items()}
    files: dict[str, str | bytes] = {
        f"{name}.ipynb": as_notebook(cells),
        f"{name}.py": as_script(cells),
        f"{name}.kit": personal_kit(shared, release, entry),
        _WRITTEN_LAST: json.dumps(stated, indent=1, ensure_ascii=False, default=lambda array: array.tolist()),
    }
    for file, content in files.items():
        write_whole(folder / "students" / student / file, content)
    editions = (cells, handout_cells(release.assignment, STUDENT_WHEEL, url))
    digests = [
        code_digest(
            cell.source for cell in edition if cell.role != "text" and (is_script or not cell.in_markdown)
        )
        for edition in editions
        for is_script in (False, True)
    ]
    return entry.model_copy(update={"handouts": tuple(dict.fromkeys([*entry.handouts, *digests]))})
