"""A course folder: where things are kept, and making a new one."""

import hmac
import os
import re
import secrets
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pcagrade.course.assignment import Assignment
from pcagrade.course.library import Library, bundled_files, files_under
from pcagrade.course.settings import AssignmentSettings, CourseSettings, read_settings, read_text
from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.ids import match_key
from pcagrade.roster.people import Student

SECRET_FILE = "secret.key"
SETTINGS_FILE = "course.toml"
_OWN_FOLDERS = ("exercises", "solutions", "assignments/prompts")

_COURSE_TOML = """\
# The roster column that holds each student's id. The first release records it if you do not.
# id_column = "id"

# Where you put the files of handouts/ on the web, so that a notebook on Colab can fetch them.
# The kit of `pca` is then expected at ADDRESS/pca/pca.kit.
# handout_url = "https://example.edu/handouts"

# For `pcagrade sync`: the address of the course's page in Canvas or Moodle.
# lms_course = "https://canvas.example.edu/courses/12"

# Students who have left. They leave the reports and the totals, and their records stay.
# dropped = ["an-id"]

# Days of lateness that each student may spend over the term with no penalty.
# slip_days = 3

# What each assignment counts for in `pcagrade totals`. Without this, its points.
# [weights]
# pca = 40
# pca-quiz = 60
"""


@dataclass(frozen=True)
class Secret:
    key: bytes

    def seed(self, *purpose: object) -> int:
        """A seed that depends on nothing but the secret and its purpose."""
        return int.from_bytes(hmac.digest(self.key, ascii(purpose).encode(), "sha256")[:8])


@dataclass(frozen=True)
class Course:
    """A dry run opens it so that not even its cache changes."""

    root: Path
    adds_to_its_cache: bool = True

    def __post_init__(self) -> None:
        if not (self.root / SETTINGS_FILE).is_file():
            raise InputError(
                f"{self.root.resolve()} has no course.toml. Go to the course folder, give --course, "
                "or make one with `pcagrade init`."
            )

    @cached_property
    def settings(self) -> CourseSettings:
        return read_settings(self.root / SETTINGS_FILE, CourseSettings)

    @cached_property
    def library(self) -> Library:
        return Library(
            {name: read_text(path) for name, path in self._own_files().items()}, self.root / "data"
        )

    def _own_files(self) -> dict[str, Path]:
        return {
            f"{folder}/{name}": path
            for folder in _OWN_FOLDERS
            for name, path in files_under(self.root / folder).items()
            if name.endswith((".py", ".j2")) and not any(step.startswith(".") for step in name.split("/"))
        }

    def stamp(self, name: str) -> object:
        """Changes with any file that an assignment and its release are read from."""
        files = (self.root / SETTINGS_FILE, self.assignment_file(name), self.release_file(name))
        found = (path.stat() for path in (*files, *self._own_files().values()) if path.exists())
        return [(each.st_ino, each.st_size, each.st_mtime_ns) for each in found]

    def has_lost(self, student: Student) -> bool:
        """Whether they have dropped the course."""
        return student.has_dropped or not self._dropped.isdisjoint(student.keys)

    @cached_property
    def _dropped(self) -> set[str]:
        return set(map(match_key, self.settings.dropped))

    def refuse_unknown_ids(self) -> None:
        """A misspelt id would go unheeded. A release is far quicker to search than to load."""
        named = {who: key for key in ("dropped", "extra_slip_days") for who in getattr(self.settings, key)}
        for name in self.released_names() if named else ():
            text = match_key(self.release_file(name).read_text("utf-8"))
            named = {who: key for who, key in named.items() if f'"{match_key(who)}"' not in text}
        for who, key in named.items():
            raise InputError(f"{SETTINGS_FILE}: {key}: {who!r} is on no roster. Check the id.")

    def slip_days_of(self, student: Student) -> int:
        extra = (
            days for who, days in self.settings.extra_slip_days.items() if match_key(who) in student.keys
        )
        return self.settings.slip_days + max(extra, default=0)

    def assignment_names(self) -> list[str]:
        return sorted(path.stem for path in (self.root / "assignments").glob("*.toml"))

    def assignment(self, name: str) -> Assignment:
        if name not in (names := self.assignment_names()):
            raise InputError(f"There is no assignments/{name}.toml. This course has: {', '.join(names)}.")
        if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
            raise InputError(f"Rename assignments/{name}.toml with only letters, digits, - and _.")
        return Assignment(name, read_settings(self.assignment_file(name), AssignmentSettings), self.library)

    def assignment_file(self, name: str) -> Path:
        return self.root / "assignments" / f"{name}.toml"

    def release_file(self, name: str) -> Path:
        return self.root / "released" / f"{name}.json"

    def released_names(self) -> list[str]:
        return sorted(path.stem for path in (self.root / "released").glob("*.json"))

    def handouts(self, name: str) -> Path:
        return self.root / "handouts" / name

    def results(self, name: str) -> Path:
        return self.root / "results" / name

    def records(self, name: str) -> Path:
        return self.root / "records" / name

    @property
    def cache(self) -> Path:
        """For what belongs to this copy of the course alone, and can be lost."""
        return self.root / ".pcagrade"

    def secret(self) -> Secret:
        path = self.root / SECRET_FILE
        text = read_text(path).strip() if path.is_file() else ""
        if len(text) < 32:
            raise InputError(
                f"{path} is missing or damaged. Restore it, or remove it and run `pcagrade init .` for a new "
                "one; variants that are released already stay as they are."
            )
        return Secret(text.encode())

    def record_id_column(self, column: str) -> None:
        if self.settings.id_column is None:
            import tomlkit

            document = tomlkit.parse(read_text(self.root / SETTINGS_FILE))
            document["id_column"] = column
            write_whole(self.root / SETTINGS_FILE, tomlkit.dumps(document), durable=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Held by every command that changes the course. A second one waits for the first."""
        from filelock import FileLock, Timeout

        if not self.is_writable:
            yield
            return
        lock = FileLock(self.root.resolve() / ".lock", is_singleton=True)
        try:
            held = lock.acquire(timeout=1)
        except Timeout:
            print("Waiting for another pcagrade command in this course to finish.", file=sys.stderr)
            held = lock.acquire()
        with held:
            yield

    @property
    def is_writable(self) -> bool:
        return os.access(self.root, os.W_OK)


def keep_out_of_git(folder: Path) -> Path:
    """What every clone makes for itself could only conflict."""
    if not (folder / ".gitignore").exists():
        write_whole(folder / ".gitignore", "*\n")
    return folder


def create_course(root: Path) -> Course:
    """Adds whatever a course lacks, and overwrites nothing."""
    ignore = root / ".gitignore"
    ignored = read_text(ignore).splitlines() if ignore.is_file() else []
    if missing := [name for name in (SECRET_FILE, ".lock", "__pycache__/") if name not in ignored]:
        write_whole(ignore, "\n".join([*ignored, *missing, ""]))
    if not (root / SECRET_FILE).exists():
        write_whole(root / SECRET_FILE, secrets.token_hex(32) + "\n", durable=True, mode=0o600)
    if not (root / SETTINGS_FILE).exists():
        for name, path in bundled_files("assignments").items():
            if not name.endswith(".py") and not (root / "assignments" / name).exists():
                write_whole(root / "assignments" / name, path.read_bytes())
        write_whole(root / SETTINGS_FILE, _COURSE_TOML)
    return Course(root)
