"""The grader's end of the channel to one child. After "ready", nothing that arrives is trusted."""

from __future__ import annotations

import signal
import time
from dataclasses import astuple
from pathlib import Path
from typing import Any

from pcagrade.errors import GraderError
from pcagrade.sandbox import wire
from pcagrade.sandbox.launchers import START_SECONDS, Launched
from pcagrade.sandbox.meter import TICK, Killed, Lost, Meter, over_limit
from pcagrade.sandbox.records import MEGABYTE, Ending, Limits

_ENVELOPE = MEGABYTE  # room for the rest of a message, around a value of the greatest size


def garbled() -> Lost:
    return Lost(Ending.died, "interfered with the channel to the grader")


class Link:
    """Raises `Lost` when the child dies, passes a limit or talks nonsense."""

    meter: Meter

    def __init__(self, launched: Launched, limits: Limits) -> None:
        self.is_open = True
        self.weight_received = 0
        self._launched = launched
        self._limits = limits
        self._budget = int(limits.value_mb * MEGABYTE) + _ENVELOPE
        self._buffer = bytearray()
        self._ready = False
        self._started = time.monotonic()
        self._status = 0
        launched.connection.settimeout(TICK)

    def await_ready(self, scratch: Path, *, may_fork: bool) -> None:
        self.send(wire.frame(*astuple(self._limits)))
        match self.receive():
            case "ready", pid, cpu:
                self.meter = Meter(pid, cpu, self._limits, scratch, may_fork=may_fork)
                self._ready = True
            case _, reason:
                raise GraderError(f"the sandbox could not be set up: {reason}")

    def send(self, frame: bytes) -> None:
        unsent = memoryview(frame)
        while unsent:
            try:
                unsent = unsent[self._launched.connection.send(unsent) :]
            except TimeoutError:
                self._check()
            except ConnectionError:
                raise self._death() from None

    def receive(self) -> Any:
        header = wire.FRAME_HEADER.size
        self._check()
        self._fill(header)
        (size,) = wire.FRAME_HEADER.unpack_from(self._buffer)
        if size > self._budget:
            raise garbled()
        self._fill(header + size)
        decoder = wire.Decoder(self._buffer[header : header + size], self._budget)
        del self._buffer[: header + size]
        try:
            message = decoder.value()
        except wire.TooLarge:
            raise over_limit("value", self._limits) from None
        except wire.WireError:
            raise garbled() from None
        self.weight_received += decoder.weight
        return message

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._launched.connection.close()
            if self._ready:
                self.meter.kill_descendants()
            self._status = self._launched.end()

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            try:
                chunk = self._launched.connection.recv(1 << 18)
            except TimeoutError:
                self._check()
                continue
            except ConnectionError:
                chunk = b""
            if not chunk:
                raise self._death()
            self._buffer += chunk
            if len(self._buffer) < size:
                self._check()

    def _check(self) -> None:
        if self._ready:
            self.meter.check()
        elif time.monotonic() - self._started > START_SECONDS:
            raise Lost(Ending.timeout, "did not start")

    def _death(self) -> Lost:
        self.close()
        if self._status >= 0:
            return Lost(Ending.died, f"ended Python, with exit status {self._status}")
        if -self._status == signal.SIGKILL:
            return Killed(Ending.died, "was killed, most likely for want of memory")
        cause = signal.strsignal(-self._status) or f"signal {-self._status}"
        return Lost(Ending.died, f"crashed Python ({cause})")
