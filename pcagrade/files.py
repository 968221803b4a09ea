"""Stored files: written whole or not at all, and carrying a format version."""

import json
import os
import secrets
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
    finally:
        draft.unlink(missing_ok=True)


def write_record(path: Path, fields: dict[str, Any], *, durable: bool = False) -> None:
    text = json.dumps({"format": FORMAT, **fields}, ensure_ascii=False, allow_nan=False)
    write_whole(path, text + "\n", durable=durable)


def read_record(path: Path) -> dict[str, Any]:
    """The fields of a stored JSON record, without its format version."""
    try:
        fields = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Restore it from a copy.") from error
    version = fields.pop("format", None) if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} was not written by pcagrade. Restore it from a copy.")
    if version > FORMAT:
        raise InputError(f"{path} has format {version}, from a newer pcagrade. Upgrade pcagrade.")
    return dict(fields)
