"""Writing where a user says to. Only a file that pcagrade wrote, and nobody has changed, is ever replaced."""

from collections.abc import Mapping
from pathlib import Path

from pcagrade.course.folder import SECRET_FILE, Course, keep_out_of_git
from pcagrade.course.importer import HALVES
from pcagrade.course.library import bundled_files
from pcagrade.errors import InputError
from pcagrade.files import digest_of, write_whole

_OWN = ("course.toml", SECRET_FILE, "assignments", "data", "released", "records")


def refuse_the_courses_places(course: Course, path: Path) -> None:
    place = path.resolve()
    if place.is_relative_to((course.root / "handouts").resolve()):
        raise InputError(f"{path} is among the handouts, which go to students. Choose another place.")
    # A file named like a bundled one would take its place.
    is_bundled = any(
        place.parent == (course.root / half).resolve() and place.name in bundled_files(half)
        for half in HALVES
    )
    if is_bundled or any(place.is_relative_to((course.root / own).resolve()) for own in _OWN):
        raise InputError(f"{path} is among the course's own files. Choose another place.")


def is_free(course: Course, path: Path, content: bytes | None = None) -> bool:
    return (
        not path.is_file() or (now := path.read_bytes()) in (content, b"") or _receipt(course, now).exists()
    )


def refuse_unless_free(course: Course, path: Path, content: bytes | None = None) -> None:
    refuse_the_courses_places(course, path)
    if not is_free(course, path, content):
        raise InputError(
            f"{path} exists, and is not as this command left it. Choose another name, or delete it first."
        )


def write_outputs(course: Course, files: Mapping[Path, str | bytes], *, mode: int = 0o666) -> None:
    """Writes all of the files, or none."""
    encoded = {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}
    for path, data in encoded.items():
        refuse_unless_free(course, path, data)
    for path, data in encoded.items():
        if course.is_writable:
            keep_out_of_git(course.cache)
            write_whole(_receipt(course, data), "")
        write_whole(path, data, mode=mode)


def _receipt(course: Course, content: bytes) -> Path:
    return course.cache / "written" / digest_of(content)
