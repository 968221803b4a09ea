"""Files, written whole or not at all."""

import hashlib
import io
import os
import secrets
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

_UNIX = 3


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


def zipped(
    members: Mapping[str, str | bytes] | Iterable[tuple[str, str | bytes]],
    *,
    onto: bytes = b"",
    compressed: bool = True,
    comment: str = "",
) -> bytes:
    """A zip whose bytes depend on its members alone. A member that starts with #! is executable."""
    buffer = io.BytesIO(onto)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = comment.encode()
        for name, content in members.items() if isinstance(members, Mapping) else members:
            data = content.encode() if isinstance(content, str) else content
            member = zipfile.ZipInfo(name)
            member.create_system = _UNIX
            member.external_attr = (0o100755 if data.startswith(b"#!") else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED if compressed else zipfile.ZIP_STORED)
    return buffer.getvalue()


def unzipped(data: bytes) -> dict[str, bytes]:
    """The members of a zip that we wrote."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def digest_of(*items: object) -> str:
    """Of one run of bytes, or of any values as they print."""
    data = items[0] if len(items) == 1 and isinstance(items[0], bytes) else ascii(items).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def append_text(path: Path, text: str) -> None:
    with path.open("a", encoding="utf-8") as stream:
        stream.write(text)


def version_of(path: str) -> tuple[int, int] | None:
    """Tells a file from what was under its name before. It is asked of thousands, so it makes no Path."""
    try:
        found = os.stat(path)  # noqa: PTH116
    except FileNotFoundError:
        return None
    return found.st_size, found.st_mtime_ns
