"""The container's first process. When it ends, the container goes, with all that is in it."""

from __future__ import annotations

import fcntl
import os
import signal
import stat
import time
from contextlib import suppress
from pathlib import Path

_FOLDER = Path("/tmp/keeper")
_FIRST_USER = 50_000
# For a grader that is killed between starting the container and entering it.
_PATIENCE_SECONDS = 60


def main() -> None:
    """Waits for the first agent to come, and then for the last to go, however it goes."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans need no waiting for
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not (_FOLDER / str(_FIRST_USER)).exists():
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)
    fcntl.flock(os.open(_FOLDER, os.O_RDONLY), fcntl.LOCK_EX)
    os._exit(0)


def enter() -> int:
    """Keeps the container for as long as this process lives. Returns a user id that no other has had."""
    _FOLDER.mkdir(mode=0o700, exist_ok=True)
    fcntl.flock(os.open(_FOLDER, os.O_RDONLY), fcntl.LOCK_SH)
    _close_common_ground()
    user = _FIRST_USER
    while True:
        with suppress(FileExistsError):
            (_FOLDER / str(user)).touch(exist_ok=False)
            return user
        user += 1


def _close_common_ground() -> None:
    """Engines mount folders that every user may write in, where one student could leave word for another."""
    mounts = [Path(line.split()[1]) for line in Path("/proc/self/mounts").read_text("utf-8").splitlines()]
    for place in mounts:
        with suppress(OSError):  # what is read-only needs no closing
            if place.is_dir() and (place.stat().st_mode & stat.S_IWOTH or place == Path("/run")):
                # The scratch folders lie below ours.
                place.chmod(0o711 if place == _FOLDER.parent else 0o700)
