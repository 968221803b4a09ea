"""Reads what a child is using, on the machine where it runs."""

from __future__ import annotations

import math
import sys
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from pcagrade.sandbox import scratch


class Usage(NamedTuple):
    """`awaited` bounds the time since the last reading in which the grader was waiting for the child."""

    cpu: float
    is_running: bool
    tasks: int
    memory: int
    written: int
    awaited: float = math.inf


class Gauge:
    """Made before the child starts, so that the files that it finds do not count as written."""

    def __init__(self, folder: Path, *, may_fork: bool) -> None:
        self._folder = folder
        self._may_fork = may_fork
        self._found = scratch.usage(folder)
        self._descendants: set[psutil.Process] = set()

    def read(self, pid: int) -> Usage | None:
        """None if the child has gone."""
        try:
            child = psutil.Process(pid)
            family = [child, *child.children(recursive=True)] if self._may_fork else [child]
        except psutil.NoSuchProcess:
            return None
        self._descendants.update(family[1:])
        cpu, memory, tasks = 0.0, 0, 0
        running = False
        for process in family:
            with suppress(psutil.Error), process.oneshot():
                cpu += sum(process.cpu_times()[:4])
                # Only Linux tells a process that waits for the processor from one that sleeps.
                running |= sys.platform == "linux" and process.status() == psutil.STATUS_RUNNING
                tasks += process.num_threads()
                memory += process.memory_info().rss
        return Usage(cpu, running, tasks, memory, scratch.usage(self._folder) - self._found)

    def kill_descendants(self) -> None:
        """End those that an unconfined child was seen to start, even if they left its process group."""
        for process in self._descendants:
            with suppress(psutil.Error):
                process.kill()
