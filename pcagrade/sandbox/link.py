"""The grader's end of the channel to one child. After "ready", nothing that arrives is trusted."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial
from typing import Any

from pcagrade.errors import GraderError
from pcagrade.sandbox import wire
from pcagrade.sandbox.gauge import Usage
from pcagrade.sandbox.launchers import START_SECONDS
from pcagrade.sandbox.meter import Lost, Meter, over_limit
from pcagrade.sandbox.records import MEGABYTE, Ending, Limits

CHUNK = 1 << 18

_ENVELOPE = MEGABYTE  # room for the rest of a message, around a value of the greatest size


@dataclass(frozen=True)
class Child:
    """`send` and `receive` act as a socket's, timing out after a tick. `end` kills it and gives its fate."""

    send: Callable[[memoryview], int]
    receive: Callable[[int], bytes]
    usage: Callable[[int], Usage | None]
    end: Callable[[], Lost]


def garbled() -> Lost:
    return Lost(Ending.died, "interfered with the channel to the grader")


class Link:
    """Raises `Lost` when the child dies, passes a limit or talks nonsense."""

    meter: Meter

    def __init__(self, child: Child, limits: Limits) -> None:
        self.is_open = True
        self.weight_received = 0
        self.last_message = b""
        self._child = child
        self._limits = limits
        self._budget = int(limits.value_mb * MEGABYTE) + _ENVELOPE
        self._buffer = bytearray()
        self._ready = False
        self._started = time.monotonic()

    def await_ready(self) -> None:
        self.send(wire.frame(*astuple(self._limits)))
        match self.receive():
            case "ready", pid, cpu:
                self.meter = Meter(partial(self._child.usage, pid), cpu, self._limits)
                self._ready = True
            case _, reason:
                raise GraderError(f"the sandbox could not be set up: {reason}")

    def send(self, frame: bytes) -> None:
        unsent = memoryview(frame)
        while unsent:
            try:
                unsent = unsent[self._child.send(unsent) :]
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
        self.last_message = bytes(memoryview(self._buffer)[header : header + size])
        decoder = wire.Decoder(self.last_message, self._budget)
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
            self._fate = self._child.end()

    def _fill(self, size: int) -> None:
        while len(self._buffer) < size:
            try:
                chunk = self._child.receive(CHUNK)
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
        return self._fate
