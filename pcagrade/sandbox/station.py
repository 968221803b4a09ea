"""Where a worker's children run: a scratch folder and a launcher, under one confinement."""

from __future__ import annotations

import json
import shutil
import signal
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Protocol

from pcagrade.errors import GraderError
from pcagrade.plain import Record
from pcagrade.sandbox import confinement, probe, scratch, server
from pcagrade.sandbox.gauge import Gauge
from pcagrade.sandbox.launchers import ForkLauncher, Launcher
from pcagrade.sandbox.link import Child, Link
from pcagrade.sandbox.meter import TICK, Killed, Lost
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import Ending, Limits
from pcagrade.sandbox.session import Session


class Station(Protocol):
    """On this machine, or in a container."""

    confinement: str
    python: Interpreter

    def launch(self, files: Mapping[str, bytes], tiers: list[int]) -> Child:
        """A fresh child in a fresh scratch folder, once the one before has been ended."""

    def failure(self, what: str) -> GraderError: ...

    def close(self) -> None: ...


class Unconfinable(Exception):
    """Says why each confinement failed. It is empty if there was none to try."""


def link_to(station: Station, files: Mapping[str, bytes], tiers: list[int], limits: Limits) -> Link:
    with our_fault():
        link = Link(station.launch(files, tiers), limits)
        try:
            link.await_ready()
        except BaseException as error:
            link.close()
            if isinstance(error, Lost):
                raise station.failure("could not start") from None
            raise
    return link


def first_that_holds(
    candidates: Iterable[str],
    private: Sequence[Path],
    python: Interpreter,
    *,
    forks: bool,
    user: int = 0,
    meanwhile: Callable[[], object] = lambda: None,
) -> LocalStation:
    """A station under the first of these confinements that passes the probe."""
    reasons = []
    for candidate in candidates:
        with ExitStack() as unless_it_holds:
            with our_fault():
                station = LocalStation(candidate, private, python, forks=forks, user=user)
            unless_it_holds.callback(station.close)
            meanwhile()
            with our_fault():
                reason = candidate != confinement.UNCONFINED and station.breach()
            if not reason:
                unless_it_holds.pop_all()
                return station
            reasons.append(f"under {candidate}, {reason}")
    raise Unconfinable("; ".join(reasons))


class LocalStation:
    def __init__(
        self, candidate: str, private: Sequence[Path], python: Interpreter, *, forks: bool, user: int
    ) -> None:
        self.confinement, self.python = candidate, python
        with ExitStack() as cleanup:
            self._folder = folder = Path(tempfile.mkdtemp(prefix="pcagrade-")).resolve()
            cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
            if user:
                folder.chmod(0o711)
            self._scratch = folder / "root" / "scratch"
            self._scratch.mkdir(parents=True)
            plan = confinement.make_plan(candidate, self._scratch, private, python, user)
            (folder / server.PLAN_FILE).write_text(json.dumps(asdict(plan)), encoding="utf-8")
            self._launcher = (ForkLauncher if forks else Launcher)(folder, plan, python.executable)
            cleanup.callback(self._launcher.close)
            cleanup.callback(self._empty)
            self._cleanup = cleanup.pop_all()

    def breach(self) -> str | None:
        def link() -> Link:
            return link_to(self, {}, [0], Limits())

        try:
            return probe.breach(
                lambda program: Session(program, Limits(), lambda _: Record(), link), self._folder
            )
        except GraderError as error:
            return str(error)

    def launch(self, files: Mapping[str, bytes], tiers: list[int]) -> Child:
        self._empty()
        scratch.fill(self._scratch, files)
        gauge = Gauge(self._scratch, may_fork=self.confinement == confinement.UNCONFINED)
        launched = self._launcher.launch(tiers)

        def end() -> Lost:
            launched.connection.close()
            gauge.kill_descendants()
            return _fate(launched.end())

        launched.connection.settimeout(TICK)
        return Child(launched.connection.send, launched.connection.recv, gauge.read, end)

    def failure(self, what: str) -> GraderError:
        return self._launcher.failure(what)

    def close(self) -> None:
        with our_fault():
            self._cleanup.close()

    def _empty(self) -> None:
        self._scratch.mkdir(exist_ok=True)
        scratch.empty(self._scratch)


def _fate(status: int) -> Lost:
    if status >= 0:
        return Lost(Ending.died, f"ended Python, with exit status {status}")
    if -status == signal.SIGKILL:
        return Killed(Ending.died, "was killed, most likely for want of memory")
    return Lost(Ending.died, f"crashed Python ({signal.strsignal(-status) or f'signal {-status}'})")


@contextmanager
def our_fault() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraderError(f"the sandbox failed: {error}") from error
