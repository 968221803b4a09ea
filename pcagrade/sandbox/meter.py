"""Measures a child from outside, a few times a second."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pcagrade.sandbox.gauge import Usage
from pcagrade.sandbox.records import MEGABYTE, PAST_THE_DEADLINE, Ending, Limits

TICK = 0.05


class Lost(Exception):
    """The child is dead or must be killed, by the student's doing."""

    def __init__(self, ending: Ending, message: str) -> None:
        super().__init__(message)
        self.ending = ending
        self.message = message


class Killed(Lost):
    """The child was killed from outside, perhaps because something else filled the machine's memory."""


def over_limit(what: str, limits: Limits) -> Lost:
    messages = {
        "memory": f"used more than {limits.memory_mb} MB of memory",
        "processes": f"ran more than {limits.processes} threads and processes",
        "scratch": f"wrote more than {limits.scratch_mb} MB of files",
        "value": f"returned more than {limits.value_mb} MB",
    }
    return Lost(Ending.limit, messages[what])


class Meter:
    """`spent` is CPU time, the grader's on the child's behalf included, plus a charge for sitting idle.

    Waiting for a busy processor is free. Steps too quick to meet a tick cost nothing to measure.
    """

    def __init__(self, usage: Callable[[], Usage | None], cpu: float, limits: Limits) -> None:
        self.spent = 0.0
        self.last_moment = math.inf
        self._usage = usage
        self._limits = limits
        self._cpu = cpu
        self._first_memory: int | None = None
        self._was_over = False
        self.resume(limits.cell_seconds)

    def resume(self, budget: float) -> None:
        """Start measuring a request. Idling for `wall_seconds` costs as much as the whole `budget`."""
        self._idle_rate = budget / self._limits.wall_seconds
        self._own_cpu = time.thread_time()
        self._sampled = time.monotonic()
        self.allow(budget)

    def allow(self, seconds: float) -> None:
        """Begin a step that may take this long."""
        self._allowance = seconds
        self._deadline: float | None = None

    @contextmanager
    def excused(self) -> Iterator[None]:
        """The grader's own work, which the student does not pay for."""
        began = time.thread_time()
        yield
        self._own_cpu += time.thread_time() - began

    def check(self) -> None:
        """Raise `Lost` if a limit is passed."""
        now = time.monotonic()
        if now > self.last_moment:
            raise Lost(Ending.timeout, PAST_THE_DEADLINE)
        if now - self._sampled < TICK:
            return
        # A longer gap means that the grader itself was held up.
        elapsed, self._sampled = min(now - self._sampled, 2 * TICK), now
        over = self._sample(elapsed)
        # The first sample may hold earlier steps' time, so a step is never charged for it.
        if self._deadline is None:
            self._deadline = self.spent + self._allowance
        elif self.spent > self._deadline:
            raise Lost(Ending.timeout, "ran out of time")
        # One tick's grace lets the child own up, which places the blame exactly.
        if over and self._was_over:
            raise over_limit(over, self._limits)
        self._was_over = over is not None

    def _sample(self, elapsed: float) -> str | None:
        own_cpu = time.thread_time()
        usage = self._usage()
        if usage is None:
            self.spent += elapsed
            return None
        worked = max(usage.cpu - self._cpu, 0.0)
        idled = 0.0 if usage.is_running else max(min(elapsed, usage.awaited) - worked, 0.0)
        self.spent += worked + idled * self._idle_rate + own_cpu - self._own_cpu
        self._cpu = max(usage.cpu, self._cpu)
        self._first_memory = self._first_memory or usage.memory
        excess = {
            "processes": usage.tasks > self._limits.processes,
            "memory": usage.memory - self._first_memory > self._limits.memory_mb * MEGABYTE,
            "scratch": usage.written > self._limits.scratch_mb * MEGABYTE,
        }
        self._own_cpu = time.thread_time()
        return next((what for what, passed in excess.items() if passed), None)
