"""What a course stores: JSON files that carry the version of their format."""

import json
import re
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from pcagrade.errors import InputError
from pcagrade.files import write_whole

FORMAT = 2
_FORMAT_FIRST = re.compile(rb'\s*\{\s*"format"\s*:\s*(\d+)')


class DamagedRecord(InputError):
    """A stored file that is not as pcagrade wrote it."""


class Fields(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, ser_json_inf_nan="constants")


class Stored(Fields):
    format: int = FORMAT

    @classmethod
    def read(cls, path: Path) -> Self:
        data = path.read_bytes()
        if (version := format_of(data)) > FORMAT:
            raise InputError(f"{path} has format {version}, from a newer pcagrade. Upgrade pcagrade.")
        try:
            return cls.model_validate_json(data)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            why = (
                "it holds git's conflict markers"
                if b"\n<<<<<<< " in b"\n" + data
                else f"{place} {problem['msg']}"
            )
            raise DamagedRecord(f"{path} is damaged ({why.strip()}). Restore it from a copy.") from error

    def write(self, path: Path, *, durable: bool = False) -> None:
        write_whole(path, self.model_dump_json() + "\n", durable=durable)


def format_of(data: bytes) -> int:
    """A stored file's format, which comes first in it unless somebody has rewritten the file."""
    if first := _FORMAT_FIRST.match(data):
        return int(first[1])
    try:
        return int(json.loads(data)["format"])
    except (ValueError, TypeError, LookupError):
        return FORMAT


def format_at(path: Path) -> int:
    with path.open("rb") as stream:
        start = stream.read(100)
        return format_of(start if _FORMAT_FIRST.match(start) else start + stream.read())
