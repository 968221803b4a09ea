"""Docker or Podman, through the commands that the two have in common."""

from __future__ import annotations

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pcagrade.errors import InputError

ENGINE = "PCAGRADE_ENGINE"

_ENGINES = ("docker", "podman")
_ANSWER_SECONDS = 120
# Podman would hand on the proxy variables, which can hold a password, keep each step of a build, and look in
# our bytes for the keys that detach a terminal.
_FOR_PODMAN = {"run": ["--http-proxy=false"], "build": ["--layers=false"], "exec": ["--detach-keys="]}


class EngineError(InputError):
    """A command failed. The text is the end of what the engine said."""


@dataclass(frozen=True)
class Engine:
    program: str

    @property
    def name(self) -> str:
        return Path(self.program).stem

    def command(self, verb: str, *arguments: str) -> list[str]:
        return [self.program, verb, *(_FOR_PODMAN.get(verb, ()) if "podman" in self.name else ()), *arguments]

    def start(self, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
        """Out of reach of Ctrl+C, so that it is still there to tell the container that we have gone."""
        apart = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)
        # It only copies bytes, and on more threads spends its time in waking them.
        environment = os.environ | {"GOMAXPROCS": "1"}
        return subprocess.Popen(
            self.command(*arguments), env=environment, start_new_session=True, creationflags=apart, **streams
        )

    def ask(self, *arguments: str) -> str:
        try:
            done = subprocess.run(
                self.command(*arguments),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_ANSWER_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise EngineError(f"it did not answer in {_ANSWER_SECONDS} seconds") from None
        if done.returncode:
            raise EngineError(last_words(done.stderr))
        return done.stdout.decode(errors="replace").strip()

    def has(self, image: str) -> bool:
        return bool(self.ask("images", "--quiet", image))


def last_words(said: bytes) -> str:
    return " ".join(said.decode(errors="replace").split())[-400:].rstrip(".") or "it gave no reason"


def installed() -> list[Engine]:
    """The one that the user names, or else each that there is."""
    named = os.environ.get(ENGINE)
    if programs := list(filter(None, map(shutil.which, [named] if named else _ENGINES))):
        return list(map(Engine, programs))
    if named:
        raise InputError(f"{ENGINE} names {named}, which is not installed. Set it to docker or podman.")
    raise InputError("Install Docker or Podman, start it, and run this again.")


def running(engines: list[Engine], image: str) -> tuple[Engine, bool]:
    """The first that answers, and whether it has this image."""
    complaints = []
    for engine in engines:
        try:
            return engine, engine.has(image)
        except EngineError as error:
            complaints.append(f"{engine.name} is installed but does not answer ({error}).")
    raise InputError(
        f"{' '.join(complaints)} Start it, by opening Docker Desktop or with `podman machine start`, and run "
        "this again."
    )
