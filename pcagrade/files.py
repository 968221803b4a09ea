"""Stored files: written whole or not at all, and carrying a format version."""

import io
import json
import os
import secrets
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pcagrade.errors import InputError

FORMAT = 1


def write_whole(path: Path, content: str | bytes, *, durable: bool = False, mode: int = 0o666) -> None:
    """Replace `path` atomically. `durable` also outlasts a power cut, for what cannot be made again."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(6)}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        draft.replace(path)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def write_record(path: Path, fields: dict[str, Any], *, durable: bool = False) -> None:
    text = json.dumps({"format": FORMAT, **fields}, ensure_ascii=False, allow_nan=False)
    write_whole(path, text + "\n", durable=durable)


class DamagedRecord(InputError):
    """A stored file that is not as pcagrade wrote it."""


@contextmanager
def reading(path: Path) -> Iterator[dict[str, Any]]:
    """The fields of a stored record. One that is missing or of the wrong type, in the block, is damage."""
    try:
        fields = json.loads(path.read_bytes())
        if (version := fields.pop("format")) > FORMAT:
            raise InputError(f"{path} has format {version}, from a newer pcagrade. Upgrade pcagrade.")
        yield fields
    except (ValueError, TypeError, LookupError, AttributeError) as error:
        raise DamagedRecord(f"{path} is damaged ({error!r}). Restore it from a copy.") from error


def zipped(members: Mapping[str, str | bytes], *, onto: bytes = b"") -> bytes:
    """A zip whose bytes depend on its members alone. A member that starts with #! is executable."""
    buffer = io.BytesIO(onto)
    with zipfile.ZipFile(buffer, "a") as archive:
        for name, content in members.items():
            data = content.encode() if isinstance(content, str) else content
            member = zipfile.ZipInfo(name)
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def append_text(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)
