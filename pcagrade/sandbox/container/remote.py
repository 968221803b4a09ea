"""A station in the container, as the grader sees it. All judging, and every budget, stays on this side."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass

from pcagrade.errors import GraderError, InputError
from pcagrade.sandbox.confinement import DISABLE
from pcagrade.sandbox.container import sharing
from pcagrade.sandbox.container.engine import Engine
from pcagrade.sandbox.container.image import Image
from pcagrade.sandbox.container.line import Cut, Line
from pcagrade.sandbox.gauge import Usage
from pcagrade.sandbox.link import Child
from pcagrade.sandbox.meter import Killed, Lost
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import Ending


@dataclass(frozen=True)
class _Contained(Interpreter):
    """The image's Python, whose folders cannot be listed from here."""

    listed: tuple[str, ...] = ()

    def names(self) -> list[str]:
        return list(self.listed)


class RemoteStation:
    confinement: str
    python: Interpreter

    def __init__(self, python: Interpreter) -> None:
        self._image = Image(python)
        self._connect()

    def launch(self, files: Mapping[str, bytes], tiers: list[int]) -> Child:
        request = "launch", dict(files), tiers
        try:
            self._line.ask(*request)
        except Cut:
            # A container that died costs the run only what was under way in it.
            try:
                self._connect()
            except InputError as error:
                raise GraderError(str(error)) from None
            self._line.ask(*request)
        relay = _Relay(self._line)
        return Child(relay.send, relay.receive, relay.usage, relay.end)

    def failure(self, what: str) -> GraderError:
        return GraderError(self._line.ask("failure", what))

    def close(self) -> None:
        self._line.close()

    def _connect(self) -> None:
        try:
            self._line = sharing.entered(self._image, self._enter)
        except Cut as error:
            raise InputError(f"The container could not be entered ({error}).") from None

    def _enter(self, engine: Engine, container: str) -> Line:
        # Inside, only Landlock can be done without.
        disabled = "landlock" if "landlock" in os.environ.get(DISABLE, "") else "nothing"
        line = Line(engine, container, self._image.command("agent", disabled))
        try:
            self.confinement, version, names = line.ask()
        except Cut:
            raise
        except GraderError as error:
            line.close()
            raise InputError(f"{engine.name}'s container cannot keep students apart: {error}.") from None
        self.python = _Contained("", "", version, (), tuple(names))
        return line


class _Relay:
    """Acts as a socket to the child. What is sent goes with the next `receive`, to save a round trip."""

    def __init__(self, line: Line) -> None:
        self._line = line
        self._unsent = b""
        self._is_backed_up = False
        self._fate: Lost | None = None

    def send(self, data: memoryview) -> int:
        if self._unsent or self._is_backed_up:
            self._relay(listens=False)
        if self._is_backed_up:
            raise TimeoutError
        self._unsent = bytes(data)
        return len(data)

    def receive(self, most: int) -> bytes:
        if heard := self._relay(listens=True):
            return heard
        raise TimeoutError

    def usage(self, pid: int) -> Usage | None:
        usage = self._line.ask("usage", pid)
        return Usage(*usage) if usage else None

    def end(self) -> Lost:
        self._line.tell("end")
        return self._fate or Killed(Ending.died, "was ended by the grader")

    def _relay(self, *, listens: bool) -> bytes:
        data, self._unsent = self._unsent, b""
        self._is_backed_up, heard, fate = self._line.ask("relay", data, listens)
        if fate:
            was_killed, message = fate
            self._fate = (Killed if was_killed else Lost)(Ending.died, message)
            raise ConnectionError
        return bytes(heard)
