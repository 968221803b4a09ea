"""Inside the container: one worker's station, which does as it is told on standard input.

It speaks only when it is asked, so neither side can be blocked in writing while the other is too.
"""

from __future__ import annotations

import os
import sys
import time
from contextlib import closing, suppress
from typing import Any

from pcagrade.errors import GraderError
from pcagrade.sandbox import confinement, wire
from pcagrade.sandbox.child import WAITING
from pcagrade.sandbox.container import keeper
from pcagrade.sandbox.link import CHUNK, Child
from pcagrade.sandbox.meter import TICK, Killed
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.station import Station, Unconfinable, first_that_holds, our_fault


def main(disabled: str) -> None:
    user = keeper.enter()
    os.umask(0o066)
    os.environ[confinement.DISABLE] = disabled
    python = Interpreter()
    try:
        station = first_that_holds(confinement.on_offer(contained=True), (), python, forks=True, user=user)
    except Unconfinable as reasons:
        _reply(str(reasons) or "its kernel has no seccomp", None)
        return
    with closing(station), closing(_Agent(station)) as agent:
        _reply(None, (station.confinement, python.version, python.names()))
        while header := sys.stdin.buffer.read(wire.FRAME_HEADER.size):
            request, *details = wire.decode_trusted(sys.stdin.buffer.read(*wire.FRAME_HEADER.unpack(header)))
            if request == "leave":
                break
            if request == "end":
                # Nobody waits for this. If the worker is lost, the next launch finds out.
                with suppress(GraderError):
                    agent.close()
                continue
            try:
                with our_fault():
                    _reply(None, getattr(agent, request)(*details))
            except GraderError as error:
                _reply(str(error), None)


def _reply(error: str | None, value: Any) -> None:
    sys.stdout.buffer.write(wire.frame(error, value))
    sys.stdout.buffer.flush()


class _Agent:
    """Each public method serves one request."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._child: Child | None = None
        self._unsent = memoryview(b"")
        self._awaited = 0.0

    def launch(self, files: dict[str, bytes], tiers: list[int]) -> None:
        self._child = self._station.launch(files, tiers)
        self._unsent, self._awaited = memoryview(b""), 0.0

    def relay(self, data: bytes, listens: bool) -> tuple[bool, bytes, tuple[bool, str] | None]:
        """In a tick or two: whether the child has yet to take all that was sent, its words, and its fate."""
        assert self._child
        self._unsent = memoryview(data) if data else self._unsent
        began, heard, fate = time.monotonic(), bytearray(), None
        try:
            if self._unsent:
                self._unsent = self._unsent[self._child.send(self._unsent) :]
            # A round trip through the engine costs more than most calls do, so replies are gathered.
            while listens and not self._unsent and not heard.endswith(WAITING) and len(heard) < CHUNK:
                if not (chunk := self._child.receive(CHUNK)):
                    raise ConnectionError
                heard += chunk
                if time.monotonic() - began > TICK:
                    break
        except TimeoutError:
            pass
        except ConnectionError:
            # Its last words come first, as they say which step it died in.
            if not heard:
                child, self._child = self._child, None
                lost = child.end()
                fate = isinstance(lost, Killed), lost.message
        self._awaited += time.monotonic() - began
        return bool(self._unsent), bytes(heard), fate

    def usage(self, pid: int) -> tuple[Any, ...] | None:
        usage = self._child.usage(pid) if self._child else None
        awaited, self._awaited = self._awaited, 0.0
        return usage and usage._replace(awaited=awaited)

    def failure(self, what: str) -> str:
        return str(self._station.failure(what))

    def close(self) -> None:
        child, self._child = self._child, None
        if child:
            child.end()
