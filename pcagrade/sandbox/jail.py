"""Confinement for root on a kernel without Landlock: a throwaway user in a folder that holds only Python.

Nothing outside that folder has its permissions changed.
"""

from __future__ import annotations

import ctypes
import os
import shutil
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

_NEVER_IMPORTED = frozenset({"test", "tests", "idlelib", "node_modules"})
# What a binary wheel may expect of the system.
_SYSTEM_LIBRARIES = "c.so.6 m.so.6 dl.so.2 rt.so.1 pthread.so.0 util.so.1 gcc_s.so.1 stdc++.so.6 z.so.1"
_UNASSIGNED_IDS = range(61184, 65520)


def build(scratch: Path, paths: Iterable[Path]) -> None:
    """Mirror the paths in the folder above `scratch`, by hard links where that is possible and safe."""
    root = scratch.parent
    for path in paths:
        target = root / path.relative_to("/")
        target.parent.mkdir(parents=True, exist_ok=True)
        for folder in target.relative_to(root).parents:
            (root / folder).chmod(0o755)
        _mirror(str(path), str(target))
    (root / "dev").mkdir(exist_ok=True)
    (root / "dev").chmod(0o755)
    (root / "dev" / "null").symlink_to(f"/{scratch.name}/.null")


def _mirror(source: str, target: str) -> None:
    with suppress(FileNotFoundError, FileExistsError):
        mode = os.stat(source).st_mode  # noqa: PTH116 (pathlib doubles the time over 30,000 files)
        if stat.S_ISDIR(mode):
            Path(target).mkdir(exist_ok=True)
            Path(target).chmod(0o755)
            for name in set(os.listdir(source)) - _NEVER_IMPORTED:  # noqa: PTH208
                _mirror(f"{source}/{name}", f"{target}/{name}")
        elif stat.S_ISREG(mode) and not (mode & 0o006 == 0o004 and _link(source, target)):
            with Path(source).open("rb") as original, Path(target).open("xb") as copy:
                shutil.copyfileobj(original, copy)
                os.fchmod(copy.fileno(), 0o644)


def _link(source: str, target: str) -> bool:
    try:
        os.link(os.path.realpath(source) if os.path.islink(source) else source, target)  # noqa: PTH114
    except OSError:
        return False
    return True


def load_system_libraries() -> None:
    """Load now what extension modules will ask for, since the jail holds no system libraries."""
    extensions = Path(os.__file__).parent.glob("lib-dynload/*.so")
    for library in (*(f"lib{name}" for name in _SYSTEM_LIBRARIES.split()), *extensions):
        with suppress(OSError):
            ctypes.CDLL(str(library))


def enter(scratch: Path) -> None:
    os.chroot(scratch.parent)
    os.chdir(f"/{scratch.name}")
    become(_UNASSIGNED_IDS[os.getpid() % len(_UNASSIGNED_IDS)])


def become(user: int) -> None:
    """Give the working folder to this user alone, and be that user for good."""
    Path().chmod(0o700)
    for path in (Path(), *Path().rglob("*")):
        os.chown(path, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
