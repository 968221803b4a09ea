"""One container for a run. The first worker to need it starts it, and leaves a note for the rest."""

from __future__ import annotations

import json
import multiprocessing
import os
import secrets
import time
from collections.abc import Callable
from typing import TypeVar

import psutil

from pcagrade.errors import InputError
from pcagrade.files import write_whole
from pcagrade.sandbox.container import engine as engines
from pcagrade.sandbox.container.engine import Engine, EngineError
from pcagrade.sandbox.container.image import Image
from pcagrade.sandbox.container.line import Cut

Entered = TypeVar("Entered")

_WALLS = (
    *(
        "--network=none",
        "--read-only",
        "--tmpfs=/tmp",
        "--security-opt=no-new-privileges",
        "--log-driver=none",
    ),
    # A worker hands a folder to another user, becomes that user, and later ends it and clears up.
    *("--user=0", "--cap-drop=ALL"),
    *(f"--cap-add={name}" for name in ("CHOWN", "SETUID", "SETGID", "KILL", "DAC_OVERRIDE", "FOWNER")),
    # The limit on threads is for each user, so that one student cannot use up another's.
    *("--ulimit=nofile=1024:1024", "--ulimit=nproc=4096:4096", "--pids-limit=32768"),
)
# Workers that waited for a build which failed do not each try it again.
_BAD_NEWS_SECONDS = 5


def entered(image: Image, enter: Callable[[Engine, str], Entered]) -> Entered:
    """Calls `enter` with this run's container. That raises `Cut` if it has gone, and then gets a new one."""
    found = engines.installed()
    engine, name = _container(found, image, gone=None)
    try:
        return enter(engine, name)
    except Cut:
        return enter(*_container(found, image, gone=name))


def _container(found: list[Engine], image: Image, gone: str | None) -> tuple[Engine, str]:
    from filelock import FileLock
    from platformdirs import user_cache_path

    # A run is one process and its pool.
    parent = multiprocessing.parent_process()
    folder, came = user_cache_path("pcagrade") / "containers", time.time()
    folder.mkdir(parents=True, exist_ok=True)
    note = folder / f"{image.digest}.{parent.pid if parent else os.getpid()}.json"
    with FileLock(folder / f"{image.digest}.lock"):
        match json.loads(note.read_bytes()) if note.exists() else None:
            case {"engine": program, "name": name} if Engine(program) in found and name != gone:
                return Engine(program), name
            case {"failure": why, "time": when} if came < when + _BAD_NEWS_SECONDS:
                raise InputError(why)
        for other in folder.glob("*.json"):
            if not psutil.pid_exists(int(other.suffixes[0][1:])):
                other.unlink(missing_ok=True)
        engine, is_built = engines.running(found, image.name)
        try:
            if not is_built:
                image.build(engine)
        except InputError as error:
            write_whole(note, json.dumps({"failure": str(error), "time": time.time()}))
            raise
        name = _start(engine, image)
        write_whole(note, json.dumps({"engine": engine.program, "name": name}))
        return engine, name


def _start(engine: Engine, image: Image) -> str:
    name = f"pcagrade-{secrets.token_hex(6)}"
    program, *arguments = image.command("keeper")
    options = ["--detach", "--rm", "--pull=never", f"--name={name}", f"--entrypoint={program}", *_WALLS]
    try:
        engine.ask("run", *options, image.name, *arguments)
    except EngineError as error:
        raise InputError(f"{engine.name} could not start the container ({error}).") from None
    return name
