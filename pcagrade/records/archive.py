"""An assignment's records. Files are only ever added, each under a name that no other clone can take.

log/TIME-DIGEST.json           what one command added: hand-ins, times and decisions
files/DIGEST.zip               one hand-in's files, or a page that was handed back
runs/STUDENT/TIME-DIGEST.json  what the grader made of one hand-in
"""

import getpass
import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

from pydantic import Field

from pcagrade.course.stored import DamagedRecord, Stored
from pcagrade.files import digest_of, version_of, write_whole, zipped
from pcagrade.grading.environments import Environment
from pcagrade.grading.result import Result
from pcagrade.records.events import Event, LogEntry

# Before anything that a command of ours records.
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_STAMP = "%Y%m%dT%H%M%S.%fZ"


class Run(Stored):
    """The automatic marks of one hand-in, and a digest of all else that they rest on.

    When `exercises` has changed, `digests` tells which of them have.
    """

    by: str
    at: datetime
    work: str
    code: str
    exercises: str
    digests: dict[str, str] = Field(default_factory=dict)
    grader: str
    libraries: str
    environments: tuple[Environment, ...] = ()
    result: Result


@dataclass(frozen=True)
class Archive:
    """With a `staged` folder, new hand-ins' files wait there until `keep_staged`."""

    folder: Path
    staged: Path | None = None

    @property
    def user(self) -> str:
        return _user_name(self.folder.parents[1])

    def entry_names(self) -> list[str]:
        """Oldest first."""
        return _records_in(self.folder / "log")

    def entry(self, name: str) -> LogEntry:
        return LogEntry.read(self.folder / "log" / f"{name}.json")

    def add(self, events: Sequence[Event], by: str = "") -> tuple[str, LogEntry]:
        entry = LogEntry(by=by or self.user, at=_after_all_in(self.folder / "log"), events=tuple(events))
        return self.keep(entry), entry

    def keep(self, entry: LogEntry) -> str:
        return _keep(self.folder / "log", entry, entry.at, durable=True)

    def files(self, name: str) -> bytes | None:
        """None if the copy is gone or damaged."""
        for folder in filter(None, (self.folder / "files", self.staged)):
            with suppress(FileNotFoundError):
                if digest_of(data := (folder / f"{name}.zip").read_bytes()) == name:
                    return data
        return None

    def keep_files(self, files: Mapping[str, bytes], compressed: bool = False) -> str:
        data = zipped(sorted(files.items()), compressed=compressed)
        if self.files(name := digest_of(data)) is None:
            write_whole((self.staged or self.folder / "files") / f"{name}.zip", data)
        return name

    def keep_staged(self) -> None:
        if self.staged and self.staged.exists():
            shutil.copytree(self.staged, self.folder / "files", copy_function=shutil.move, dirs_exist_ok=True)

    def runs(self, student: str) -> Iterator[Run]:
        """Newest first. A run can be made again, so a damaged one is as good as none."""
        for name in reversed(self.run_names(student)):
            with suppress(DamagedRecord):
                yield Run.read(self.folder / "runs" / student / f"{name}.json")

    def run_names(self, student: str) -> list[str]:
        return _records_in(f"{self.folder}/runs/{student}")

    def runs_version(self, student: str) -> object:
        folder = f"{self.folder}/runs/{student}"
        return [(name, version_of(f"{folder}/{name}.json")) for name in _records_in(folder)]

    def next_run_time(self, student: str) -> datetime:
        return _after_all_in(self.folder / "runs" / student)

    def keep_run(self, run: Run) -> None:
        _keep(self.folder / "runs" / run.result.student, run, run.at, durable=False)


def _records_in(folder: Path | str) -> list[str]:
    try:
        # The desk lists every folder for every request, and a Path for each name would be most of the cost.
        names = os.listdir(folder)  # noqa: PTH208
    except FileNotFoundError:
        return []
    return sorted(name[:-5] for name in names if name.endswith(".json") and not name.startswith("."))


def _after_all_in(folder: Path) -> datetime:
    """Now, or just after the newest record if a colleague's clock runs ahead."""
    now = datetime.now(UTC)
    for newest in _records_in(folder)[-1:]:
        with suppress(ValueError):
            stamp = datetime.strptime(newest.partition("-")[0], _STAMP).replace(tzinfo=UTC)
            return max(now, stamp + timedelta(microseconds=1))
    return now


def _keep(folder: Path, record: Stored, at: datetime, durable: bool) -> str:
    data = record.model_dump_json().encode() + b"\n"
    name = f"{at:{_STAMP}}-{digest_of(data)[:8]}"
    write_whole(folder / f"{name}.json", data, durable=durable)
    return name


@cache
def _user_name(folder: Path) -> str:
    """The name that git would put on a commit here, or else the login."""
    with suppress(OSError):
        asked = subprocess.run(["git", "config", "user.name"], cwd=folder, capture_output=True)
        if name := asked.stdout.decode(errors="replace").strip():
            return name
    with suppress(KeyError, OSError):
        return getpass.getuser()
    return "unknown"
