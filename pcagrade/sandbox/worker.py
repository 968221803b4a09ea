"""A warm, confined place to run submissions, one at a time."""

from __future__ import annotations

import json
import math
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Literal, Self

from pcagrade.errors import GraderError, InputError
from pcagrade.plain import Record
from pcagrade.sandbox import confinement, preload, probe, scratch, server
from pcagrade.sandbox.launchers import ForkLauncher, Launcher
from pcagrade.sandbox.link import Link
from pcagrade.sandbox.meter import Lost
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import Limits, Program
from pcagrade.sandbox.session import Session


class Worker:
    """Use it as a context manager, from one thread.

    Folders in `private` stay unreadable wherever they lie, apart from Python's own libraries inside them.
    Entering takes the first confinement that passes the probe, and raises InputError if none does.
    """

    def __init__(
        self,
        *,
        confined: bool | Literal["if possible"] = True,
        private: Sequence[Path] = (),
        launcher: Literal["fork", "spawn"] | None = None,
        python: Interpreter | None = None,
    ) -> None:
        self.python = python or Interpreter()
        self._confined = confined
        self._private = private
        self._forks = launcher == "fork" or (launcher is None and sys.platform == "linux")

    def __enter__(self) -> Self:
        reasons = []
        candidates = confinement.on_offer() if self._confined else []
        for candidate in candidates + [confinement.UNCONFINED] * (self._confined is not True):
            with _our_fault(), ExitStack() as cleanup:
                folder = self._start(candidate, cleanup)
                if not (reason := candidate != confinement.UNCONFINED and self._breach(folder)):
                    self._cleanup = cleanup.pop_all()
                    return self
                reasons.append(f"under {candidate}, {reason}")
        why = "; ".join(reasons) or "that takes Linux with seccomp, and either Landlock or root"
        raise InputError(
            f"Students' code cannot be confined here: {why}. Grade on another Linux machine or container, or "
            "pass --unconfined if you trust the code."
        )

    def _start(self, candidate: str, cleanup: ExitStack) -> Path:
        self.confinement = candidate
        self._link: Link | None = None
        folder = Path(tempfile.mkdtemp(prefix="pcagrade-")).resolve()
        cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
        self._scratch = folder / "root" / "scratch"
        self._scratch.mkdir(parents=True)
        self._plan = confinement.make_plan(candidate, self._scratch, self._private, self.python)
        (folder / server.PLAN_FILE).write_text(json.dumps(asdict(self._plan)), encoding="utf-8")
        self._launcher = (ForkLauncher if self._forks else Launcher)(
            folder, self._plan, self.python.executable
        )
        cleanup.callback(self._launcher.close)
        cleanup.callback(self._vacate)
        return folder

    def _breach(self, folder: Path) -> str | None:
        try:
            return probe.breach(
                lambda program: self.session(program, Limits(), lambda name: Record()), folder
            )
        except GraderError as error:
            return str(error)

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def session(
        self,
        program: Program,
        limits: Limits,
        given: Callable[[str], Record],
        watched: Sequence[str] = (),
        deadline: float = math.inf,
    ) -> Session:
        """A context manager that runs the program on entry. `given` supplies `work.given.NAME`.

        Earlier values of `watched` names are kept. Nothing runs once `time.monotonic()` passes `deadline`.
        """
        tiers = preload.tiers_used(program)
        return Session(
            program, limits, given, lambda: self._launch(program, limits, tiers), watched, deadline
        )

    def _launch(self, program: Program, limits: Limits, tiers: list[int]) -> Link:
        """A fresh child in a fresh scratch folder. A session that this displaces replays when next used."""
        self._vacate()
        with _our_fault():
            scratch.fill(self._scratch, program.files)
            self._link = Link(self._launcher.launch(tiers), limits)
            try:
                self._link.await_ready(self._scratch, may_fork=self.confinement == confinement.UNCONFINED)
            except Lost:
                raise self._launcher.failure("could not start") from None
        return self._link

    def _vacate(self) -> None:
        with _our_fault():
            if self._link:
                self._link.close()
            self._scratch.mkdir(exist_ok=True)
            scratch.empty(self._scratch)


@contextmanager
def _our_fault() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraderError(f"the sandbox failed: {error}") from error
