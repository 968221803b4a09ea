"""The child's side of the protocol: run one program, then answer questions about it."""

from __future__ import annotations

import os
import sys
import tempfile
import threading
import time
import warnings
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from traceback import walk_tb
from types import FrameType, ModuleType
from typing import Any

from pcagrade.sandbox import faults, scratch, standins, wire
from pcagrade.sandbox.answering import Namespace
from pcagrade.sandbox.convert import to_plain
from pcagrade.sandbox.output import Sink
from pcagrade.sandbox.parsing import Statement, bound_names, is_essential, parse_cell, reads_first
from pcagrade.sandbox.records import MAX_OVERWRITES, MEGABYTE, Ending, Limits, earlier_name
from pcagrade.sandbox.seeding import repeatable
from pcagrade.sandbox.shell import Shell

WAITING = wire.frame("waiting")

_TOO_BRIEF_TO_FILL_A_DISK = 0.002


class Channel:
    """The way to the grader. If it `is_relayed`, it says when it waits, so that its words go in one lot."""

    def __init__(self, incoming: int, outgoing: int) -> None:
        self.is_relayed = False
        self._incoming = os.fdopen(incoming, "rb")
        self._outgoing = os.fdopen(outgoing, "wb")
        self._lock = threading.RLock()
        self._owner = os.getpid()

    def send(self, *message: object) -> None:
        if os.getpid() != self._owner:
            os._exit(0)  # a copy made by the student's own `fork` must not answer too
        with self._lock:
            self._outgoing.write(wire.frame(*message))
            self._outgoing.flush()

    def receive(self) -> Any:
        if self.is_relayed:
            self.send("waiting")
        (size,) = wire.FRAME_HEADER.unpack(self._incoming.read(wire.FRAME_HEADER.size))
        return wire.decode_trusted(self._incoming.read(size))

    def ask(self, *question: object) -> Any:
        """The grader's answer to a question, or the exception that it names."""
        with self._lock:
            self.send(*question)
            error_type, value = self.receive()
        if error_type:
            raise faults.ERROR_TYPES[error_type](value)
        return value


class Kernel:
    """Holds the student's names. Each public method serves one request."""

    def __init__(self, channel: Channel, limits: Limits) -> None:
        self._channel = channel
        self._limits = limits
        self._folder = Path.cwd()
        self._room = scratch.usage(self._folder) + limits.scratch_mb * MEGABYTE
        self._sink = Sink(limits.output_mb)
        self._step_began = time.monotonic()
        self._overwrites: Counter[str] = Counter()
        self._bound_in: dict[str, int] = {}
        self._main = ModuleType("__main__")
        self._shell = Shell(vars(self._main))
        self._namespace = Namespace(vars(self._main), limits.value_mb, self._label_of)

    def serve(self) -> None:
        self._furnish()
        requests: dict[str, Callable[..., None]] = {"run": self.run, "read": self.read, "call": self.call}
        with repeatable():
            while True:
                request, *details = self._channel.receive()
                requests[request](*details)

    def run(
        self,
        sources: list[str],
        script: bool,
        skipped: dict[tuple[int, int], tuple[str, str]],
        frugal_from: tuple[int, int] | None,
        watched: list[str],
    ) -> None:
        """Step 0 of a cell is parsing it. From `frugal_from` on, only essential statements run."""
        if script:
            self._main.__file__ = str(self._folder / sys.argv[0])
        if any("colab" in source for source in sources):
            standins.install_colab()
        for cell, source in enumerate(sources):
            if (cell, 0) in skipped:
                self._channel.send("failed", cell, 1, *skipped[cell, 0], ())
                continue
            self._channel.send("step", cell, 0)
            for index, statement in enumerate(parse_cell(source), 1):
                verdict = skipped.get((cell, index))
                if (
                    not verdict
                    and frugal_from
                    and (cell, index) >= frugal_from
                    and not is_essential(statement)
                ):
                    verdict = Ending.timeout, "not run, because the code before it used up the time"
                if verdict:
                    self._channel.send("failed", cell, statement.lineno, *verdict, bound_names(statement))
                    continue
                self._channel.send("step", cell, index)
                before = {name: self._namespace.names.get(name, ...) for name in watched}
                self._execute(cell, statement)
                self._keep_overwritten(cell, statement, before, script)
                self._finish_step()
            if not script:
                with suppress(Exception):
                    standins.close_figures()
        self._channel.send("done")

    def read(self, names: list[str]) -> None:
        for name in names:
            found = [self._namespace.read(name)] if name in self._namespace.names else []
            self._finish_step()
            self._channel.send("value", *found)

    def call(
        self, name: str, calls: list[tuple[Any, ...]], forbidden: list[str], replaced: list[str]
    ) -> None:
        with self._namespace.replacing({other: self._proxy(other) for other in replaced}):
            for arguments in calls:
                result = self._namespace.call(name, arguments, forbidden)
                self._finish_step()
                where = result.where and (result.where.label, result.where.line)
                fault = result.ending, result.error_type, result.message, where
                self._channel.send("result", result.value, result.forbidden_used, result.ending and fault)

    def _furnish(self) -> None:
        folder = str(self._folder)
        os.environ.update(HOME=folder, TMPDIR=folder, MPLCONFIGDIR=str(self._folder / ".matplotlib"))
        tempfile.tempdir = folder
        sys.path.append(folder)
        sys.argv = ["submission.py"]
        sys.dont_write_bytecode = True
        sys.modules["__main__"] = self._main
        sys.stdout = sys.stderr = self._sink.as_text()
        warnings.simplefilter("ignore")
        standins.install_notebook(self._shell)
        standins.install_pcagrade(
            fetch=lambda name: self._channel.ask("given", faults.tidy(str(name))),
            note_id=lambda typed: self._channel.send("id", faults.tidy(typed)),
        )

    def _execute(self, cell: int, statement: Statement) -> None:
        filename = f"<{cell}>"
        try:
            self._shell.execute(statement, filename, self._namespace.names)
        except BaseException as error:
            names = bound_names(statement)
            if isinstance(error, SystemExit) and not names:
                return
            frames = walk_tb(error.__traceback__)
            line = next((line for frame, line in frames if frame.f_code.co_filename == filename), None)
            if line is None and isinstance(error, SyntaxError):
                line = error.lineno
            fault = faults.ending_of(error), faults.message_of(error), names
            self._channel.send("failed", cell, line or statement.lineno, *fault)

    def _keep_overwritten(
        self, cell: int, statement: Statement, before: dict[str, Any], script: bool
    ) -> None:
        """A statement that builds on the value before, as `total += x` does, counts only in a later cell."""
        names = self._namespace.names
        for name, earlier in before.items():
            if names.get(name, ...) is earlier:
                continue
            goes_on, self._bound_in[name] = script or self._bound_in.get(name) == cell, cell
            if earlier is ... or earlier is None or (goes_on and reads_first(statement, name)):
                continue
            if self._overwrites[name] < MAX_OVERWRITES:
                names[earlier_name(name, self._overwrites[name])] = earlier
                self._overwrites[name] += 1
                self._channel.send("overwrote", cell, statement.lineno, name)

    def _finish_step(self) -> None:
        """Own up to a passed limit now. The grader would notice too, but might blame a later step."""
        self._sink.written = 0
        began, self._step_began = self._step_began, time.monotonic()
        if threading.active_count() > self._limits.processes:
            self._channel.ask("over", "processes")
        if self._step_began - began > _TOO_BRIEF_TO_FILL_A_DISK and scratch.usage(self._folder) > self._room:
            self._channel.ask("over", "scratch")

    def _proxy(self, name: str) -> Callable[..., Any]:
        def proxy(*arguments: object, **options: object) -> Any:
            plain = to_plain((arguments, options), self._limits.value_mb * MEGABYTE)
            return self._channel.ask("proxy", name, *plain)

        return proxy

    def _label_of(self, frame: FrameType) -> str | None:
        filename = frame.f_code.co_filename
        if filename[1:-1].isdecimal():
            return filename
        path = Path(filename)
        return path.relative_to(self._folder).as_posix() if path.is_relative_to(self._folder) else None
