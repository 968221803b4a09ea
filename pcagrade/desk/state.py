"""What an open desk keeps between requests."""

import gc
import math
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from pcagrade.course.folder import Course
from pcagrade.errors import GraderError, InputError
from pcagrade.grading.parallel import in_a_fresh_process
from pcagrade.workflow.marking.live import LiveBooks
from pcagrade.workflow.update import Running, publish

Outcome = TypeVar("Outcome")
# In seconds: the lull after which `results/` is written, and how long a silent browser keeps its answer.
_PAUSE, _CLAIM = 2, 15


class Desk:
    """Hold `lock` while you use its books. `problem` says why `results/` is behind, if it is."""

    def __init__(self, root: Path, running: Running) -> None:
        self.root, self.running, self.lock, self.problem = root, running, threading.Lock(), ""
        self._open: dict[str, LiveBooks] = {}
        self._claims: dict[str, tuple[str, float]] = {}
        self._unpublished: dict[str, float] = {}

    def books(self, name: str, handles: Sequence[str] = ()) -> LiveBooks:
        known = self._open.get(name)
        self._open[name] = books = known.refreshed(handles) if known else LiveBooks(self.root, name)
        if books is not known:
            # The settings may have changed, or a desk that was killed have left marks out of `results/`.
            self.changed(name)
            # Otherwise the collector would walk through the whole class in the middle of a save.
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        return books

    def changed(self, name: str) -> None:
        self._unpublished[name] = time.monotonic()

    def run(self, command: Callable[..., Outcome], name: str, *arguments: Any) -> Outcome:
        """A command that runs students' code. The lock is let go meanwhile, so that others can mark."""
        self.lock.release()
        try:
            return in_a_fresh_process(partial(command, Course(self.root), name, self.running, *arguments))
        finally:
            self.lock.acquire()

    def claim(self, browser: str, answer: str) -> None:
        """A page that is loaded afresh names no browser, and might take its own claim for another's."""
        if browser:
            self._claims[browser] = answer, time.monotonic()

    def claimed_by_others(self, browser: str) -> set[str]:
        since = time.monotonic() - _CLAIM
        return {
            answer
            for other, (answer, at) in self._claims.items()
            if browser not in (other, "") and at > since
        }

    @contextmanager
    def publishing(self) -> Iterator[None]:
        """Keeps `results/` up to date with the marks, without a marker ever waiting for that."""
        closing = threading.Event()

        def keep_up() -> None:
            while not closing.wait(_PAUSE / 4):
                self._publish(time.monotonic() - _PAUSE)

        thread = threading.Thread(target=keep_up, daemon=True)
        thread.start()
        try:
            yield
        finally:
            closing.set()
            thread.join()
            self._publish(math.inf)

    def _publish(self, before: float) -> None:
        for name in [name for name, at in self._unpublished.copy().items() if at < before]:
            del self._unpublished[name]
            try:
                in_a_fresh_process(partial(_publish_in_the_background, Course(self.root), name))
                self.problem = ""
            except (InputError, GraderError, OSError) as error:
                self.problem = f"The marks are saved, but results/{name} could not be written: {error}"
            except KeyboardInterrupt:
                # Ctrl+C reaches the other process too. Closing the desk tries again.
                self.changed(name)


def _publish_in_the_background(course: Course, name: str) -> None:
    if sys.platform != "win32":
        # No lower, since commands may be waiting for the course's lock.
        os.nice(5)
    publish(course, name)
