"""Releasing an assignment: drawing what is new, then writing the handouts."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from pcagrade import __version__
from pcagrade.course.folder import Course
from pcagrade.course.kit import kit_for, shared_kit
from pcagrade.course.library import digest_of
from pcagrade.files import write_whole
from pcagrade.grading.parallel import map_jobs
from pcagrade.intake.submission import code_digest
from pcagrade.release import practice as practice_handout
from pcagrade.release.drawing import extend_release
from pcagrade.release.notebooks import HandoutCell, as_notebook, as_script, handout_cells
from pcagrade.release.stored import Entry, Release, stored_release
from pcagrade.release.wheel import STUDENT_WHEEL, student_wheel
from pcagrade.roster.people import Roster

_WRITTEN_LAST = "given.json"


@dataclass(frozen=True)
class Released:
    release: Release
    added: int


def release_assignment(
    course: Course, name: str, roster: Roster, processes: int, advance: Callable[[], object] = lambda: None
) -> Released:
    """Everything is checked and drawn before the first file is written."""
    with course.locked():
        assignment = course.assignment(name)
        practice_handout.refuse_giveaways(course, assignment)
        earlier = stored_release(course, assignment)
        release = extend_release(earlier, assignment, roster, course.secret(), processes, advance)
        practice = tuple(dict.fromkeys([*release.practice, *assignment.settings.practice]))
        release = replace(release, practice=practice)
        url = handout_url(course, name)
        shared = shared_kit(release)
        practice_files = practice_handout.files(course.library, assignment.settings.practice, url)
        # A template that is broken for this assignment stops the release here.
        personal_cells(release, url, next(iter(release.entries.values())))

        release.save(course)
        course.record_id_column(roster.id_column)
        folder = course.handouts(name)
        for file, content in (class_files(release, url, shared) | practice_files).items():
            write_whole(folder / file, content)
        if not assignment.settings.practice:
            (folder / practice_handout.PRACTICE_KIT).unlink(missing_ok=True)
        _with_personal_copies(release, earlier, folder, url, shared, processes).save(course)
    return Released(release, len(release.entries) - len(earlier.entries if earlier else ()))


def handout_url(course: Course, name: str) -> str | None:
    return course.settings.handout_url and f"{course.settings.handout_url.rstrip('/')}/{name}"


def class_files(release: Release, url: str | None, shared: bytes) -> dict[str, str | bytes]:
    name = release.assignment.name
    return {
        f"{name}.ipynb": as_notebook(handout_cells(release.assignment, STUDENT_WHEEL, url)),
        f"{name}.kit": kit_for(shared, release, release.entries.values()),
        STUDENT_WHEEL: student_wheel(),
    }


def personal_cells(release: Release, url: str | None, entry: Entry) -> list[HandoutCell]:
    variants = release.scheme.paper(entry).variants
    return handout_cells(release.assignment, STUDENT_WHEEL, url, entry.student.id, variants)


def _with_personal_copies(
    release: Release, earlier: Release | None, folder: Path, url: str | None, shared: bytes, processes: int
) -> Release:
    digest = digest_of(shared, url, __version__)
    before: Mapping[str, Entry] = earlier.entries if earlier and earlier.handouts_digest == digest else {}
    stale = [
        student
        for student, entry in release.entries.items()
        if entry != before.get(student)
        or not entry.handouts
        or not (folder / "students" / student / _WRITTEN_LAST).exists()
    ]
    write = partial(_write_personal_copy, release, folder, url, shared)
    written = {entry.student.id: entry for entry in map_jobs(write, stale, processes)}
    return replace(release, entries={**release.entries, **written}, handouts_digest=digest)


def _write_personal_copy(
    release: Release, folder: Path, url: str | None, shared: bytes, student: str
) -> Entry:
    name, entry = release.assignment.name, release.entries[student]
    cells = personal_cells(release, url, entry)
    stated = {exercise: variant.stated for exercise, variant in release.scheme.paper(entry).variants.items()}
    files: dict[str, str | bytes] = {
        f"{name}.ipynb": as_notebook(cells),
        f"{name}.py": as_script(cells),
        f"{name}.kit": kit_for(shared, release, [entry]),
        _WRITTEN_LAST: json.dumps(stated, indent=1, ensure_ascii=False, default=lambda array: array.tolist()),
    }
    for file, content in files.items():
        write_whole(folder / "students" / student / file, content)
    editions = (cells, handout_cells(release.assignment, STUDENT_WHEEL, url))
    digests = [code_digest(cell.source for cell in each if cell.role != "text") for each in editions]
    return replace(entry, handouts=tuple(dict.fromkeys([*entry.handouts, *digests])))
