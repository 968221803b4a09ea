"""The pipes to one agent, through the engine's client."""

from __future__ import annotations

import subprocess
import tempfile
import threading
from contextlib import suppress
from typing import Any

from pcagrade.errors import GraderError
from pcagrade.sandbox import wire
from pcagrade.sandbox.container.engine import Engine, last_words
from pcagrade.sandbox.launchers import START_SECONDS
from pcagrade.sandbox.records import MEGABYTE

_LONGEST_REPLY = 16 * MEGABYTE
_LEAVING_SECONDS = 10
_LOOKS = 10


class Cut(GraderError):
    """The container or the engine has gone."""


class Line:
    """An agent answers each request soon, so blocking reads do, which are all that Windows has for pipes."""

    def __init__(self, engine: Engine, container: str, command: list[str]) -> None:
        self.is_open = True
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (it is closed with the line)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._log}
        self._client = engine.start("exec", "--interactive", container, *command, **pipes)
        assert self._client.stdin and self._client.stdout
        self._to, self._from = self._client.stdin, self._client.stdout
        self._looks_unanswered: int | None = None
        self._why = ""
        self._closed = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def ask(self, *request: object) -> Any:
        """With no request, the agent's first words."""
        error, value = self._exchange(request, is_answered=True)
        if error:
            raise GraderError(error)
        return value

    def tell(self, *request: object) -> None:
        with suppress(Cut):
            self._exchange(request, is_answered=False)

    def close(self) -> None:
        # In words, since a process that was forked from this one may be holding the pipe open.
        self.tell("leave")
        self._hang_up()

    def _exchange(self, request: tuple[object, ...], *, is_answered: bool) -> Any:
        if not self.is_open:
            raise Cut(self._why)
        frame = wire.frame(*request) if request else b""
        self._looks_unanswered = 0
        try:
            self._to.write(frame)
            self._to.flush()
            return self._reply() if is_answered else None
        except (OSError, EOFError, wire.WireError):
            self._hang_up()
            raise Cut(self._why) from None
        except BaseException:
            # After an interrupt, a late reply would answer the next request.
            self._hang_up()
            raise
        finally:
            self._looks_unanswered = None

    def _reply(self) -> Any:
        (size,) = wire.FRAME_HEADER.unpack(self._read(wire.FRAME_HEADER.size))
        if size > _LONGEST_REPLY:
            raise wire.TooLarge
        return wire.Decoder(self._read(size), _LONGEST_REPLY, trusted=True).value()

    def _read(self, size: int) -> bytes:
        if len(data := self._from.read(size)) < size:
            raise EOFError
        return data

    def _hang_up(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        self._closed.set()
        for pipe in (self._to, self._from):
            with suppress(OSError):
                pipe.close()
        with suppress(subprocess.TimeoutExpired):
            self._client.wait(_LEAVING_SECONDS)
        self._client.kill()
        self._client.wait()
        with self._log:
            self._log.seek(0)
            self._why = f"the container stopped: {last_words(self._log.read())}"

    def _watch(self) -> None:
        """Cuts off an engine that hangs. It counts its looks, as a clock may run while a laptop sleeps."""
        while not self._closed.wait(START_SECONDS / _LOOKS):
            if (looks := self._looks_unanswered) is not None:
                if looks > _LOOKS:
                    self._client.kill()
                self._looks_unanswered = looks + 1
