"""What one copy of a course has worked out already. All of it can be lost."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
import pydantic

from pcagrade.course.folder import keep_out_of_git
from pcagrade.course.library import grader_digest
from pcagrade.files import digest_of, write_whole

Kept = TypeVar("Kept")


@dataclass(frozen=True)
class Cache:
    """One assignment's files in the course's cache, `root`. A `key` names all that a value rests on."""

    root: Path
    assignment: str
    may_write: bool

    def read(self, name: str, key: object) -> Any:
        """None if it is absent, outdated or damaged."""
        with suppress(OSError), self._file(name).open("rb") as stream:
            if stream.readline() == _label(key):
                digest, data = stream.readline(), stream.read()
                return pickle.loads(data) if digest == f"{digest_of(data)}\n".encode() else None
        return None

    def write(self, name: str, key: object, value: object) -> None:
        if self.may_write:
            keep_out_of_git(self.root)
            data = pickle.dumps(value)
            write_whole(self._file(name), b"".join([_label(key), f"{digest_of(data)}\n".encode(), data]))

    def kept(self, name: str, key: object, work: Callable[[], Kept]) -> Kept:
        if (value := self.read(name, key)) is None:
            self.write(name, key, value := work())
        return cast(Kept, value)

    def _file(self, name: str) -> Path:
        return Path(f"{self.root}/assignments/{self.assignment}/{name}")


def _label(key: object) -> bytes:
    return f"{digest_of(key, grader_digest(), sys.version, np.__version__, pydantic.VERSION)}\n".encode()
