"""The one folder that a child may write to. Its contents are hostile."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from uuid import uuid4

from pcagrade.sandbox.wire import UNLIMITED

# An entry counts as at least this much, which also bounds how many there can be.
_ENTRY_BYTES = 16 << 10
_BAD_NAME = {errno.EEXIST, errno.EILSEQ, errno.EINVAL, errno.EISDIR, errno.ENAMETOOLONG, errno.ENOTDIR}


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write the files, leaving out any whose name leads outside the folder or cannot exist."""
    for name, content in files.items():
        # Windows has the wider idea of a separator and of an absolute path.
        strictest = PureWindowsPath(name)
        if strictest.anchor or ".." in strictest.parts or len(strictest.parts) > 32:
            continue
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        except ValueError:
            continue
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise


def usage(folder: Path) -> int:
    """Bytes held in the folder. One that cannot be measured counts as full."""
    total = 0
    pending = [str(folder)]
    while pending:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    total += _size(entry)
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            return UNLIMITED
    return total


def _size(entry: os.DirEntry[str]) -> int:
    try:
        return max(entry.stat(follow_symlinks=False).st_size, _ENTRY_BYTES)
    except FileNotFoundError:
        return 0


def empty(folder: Path) -> None:
    """Remove everything inside. Unlike `rmtree`, this copes with any depth and any mode."""
    while entries := list(folder.iterdir()):
        for entry in entries:
            if not _unlock(entry):
                entry.unlink()
                continue
            for inner in list(entry.iterdir()):
                _unlock(inner)
                inner.rename(folder / uuid4().hex)
            entry.rmdir()


def _unlock(path: Path) -> bool:
    """Make a folder ours to change, and say whether it is one."""
    is_folder = stat.S_ISDIR(path.lstat().st_mode)
    if is_folder:
        path.chmod(0o700)
    return is_folder
