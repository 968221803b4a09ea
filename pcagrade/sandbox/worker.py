"""A warm, confined place to run submissions, one at a time."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, Self

from pcagrade.errors import InputError
from pcagrade.plain import Record
from pcagrade.sandbox import confinement, preload
from pcagrade.sandbox.link import Link
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import Confined, Limits, Program
from pcagrade.sandbox.session import Session
from pcagrade.sandbox.station import Station, Unconfinable, first_that_holds, link_to, our_fault


class Worker:
    """Use it as a context manager, from one thread.

    Folders in `private` stay unreadable wherever they lie, apart from Python's own libraries inside them.
    Entering takes the first confinement that passes the probe, or else a container, and raises InputError if
    it can have neither. "if possible" does without both. `meanwhile` is called while a sandbox starts.
    """

    def __init__(
        self,
        *,
        confined: Confined | Literal["if possible"] = True,
        private: Sequence[Path] = (),
        launcher: Literal["fork", "spawn"] | None = None,
        python: Interpreter | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        self._meanwhile = meanwhile
        self._python = python or Interpreter()
        self._confined = confined
        self._private = private
        self._forks = launcher == "fork" or (launcher is None and sys.platform == "linux")
        self._link: Link | None = None

    def __enter__(self) -> Self:
        self._station = self._contained("") if self._confined == "container" else self._best()
        return self

    def __exit__(self, *exception: object) -> None:
        try:
            self._vacate()
        finally:
            self._station.close()

    @property
    def confinement(self) -> str:
        return self._station.confinement

    @property
    def python(self) -> Interpreter:
        """The one that runs the code. In a container, it is the image's."""
        return self._station.python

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

    def _best(self) -> Station:
        candidates = confinement.on_offer() if self._confined else []
        candidates += [confinement.UNCONFINED] * (self._confined is not True)
        try:
            return first_that_holds(
                candidates, self._private, self._python, forks=self._forks, meanwhile=self._meanwhile
            )
        except Unconfinable as reasons:
            why = str(reasons) or "that takes Linux with seccomp, and either Landlock or root"
        return self._contained(f"Students' code cannot be confined here without a container: {why}. ")

    def _contained(self, why: str) -> Station:
        from pcagrade.sandbox.container.remote import RemoteStation

        try:
            with our_fault():
                return RemoteStation(self._python)
        except InputError as error:
            way_out = " Or pass --unconfined if you trust the code." if why else ""
            raise InputError(f"{why}{error}{way_out}") from None

    def _launch(self, program: Program, limits: Limits, tiers: list[int]) -> Link:
        """A session that this displaces replays when next used."""
        self._vacate()
        self._link = link_to(self._station, program.files, tiers, limits)
        return self._link

    def _vacate(self) -> None:
        with our_fault():
            if self._link:
                self._link.close()
