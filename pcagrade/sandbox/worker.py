"""A warm, confined place to run submissions, one at a time."""

from __future__ import annotations

import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Literal, Self

from pcagrade.errors import GraderError
from pcagrade.plain import Record
from pcagrade.sandbox import confinement, preload, scratch, server
from pcagrade.sandbox.launchers import ForkLauncher, Launcher
from pcagrade.sandbox.link import Link
from pcagrade.sandbox.meter import Lost
from pcagrade.sandbox.records import Limits, Program
from pcagrade.sandbox.session import Session


class Worker:
    """Use it as a context manager, from one thread.

    Folders in `private` stay unreadable wherever they lie, apart from Python's own libraries inside them.
    """

    def __init__(
        self,
        *,
        confined: bool = True,
        private: Sequence[Path] = (),
        launcher: Literal["fork", "spawn"] | None = None,
    ) -> None:
        self.confinement = confinement.choose() if confined else confinement.UNCONFINED
        self._private = private
        self._forks = launcher == "fork" or (launcher is None and sys.platform == "linux")
        self._link: Link | None = None

    def __enter__(self) -> Self:
        with _our_fault(), ExitStack() as cleanup:
            folder = Path(tempfile.mkdtemp(prefix="pcagrade-")).resolve()
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            self._scratch = folder / "root" / "scratch"
            self._scratch.mkdir(parents=True)
            self._plan = confinement.make_plan(self.confinement, self._scratch, self._private)
            (folder / server.PLAN_FILE).write_text(json.dumps(asdict(self._plan)), encoding="utf-8")
            self._launcher = (ForkLauncher if self._forks else Launcher)(folder, self._plan)
            cleanup.callback(self._launcher.close)
            cleanup.callback(self._vacate)
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._cleanup.close()

    def session(self, program: Program, limits: Limits, given: Callable[[str], Record]) -> Session:
        """A context manager that runs the program on entry. `given` supplies `work.given.NAME`."""
        tiers = preload.tiers_used(program)
        return Session(
            program, limits, given, lambda: self._launch(program, limits, tiers), self._plan.import_path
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
