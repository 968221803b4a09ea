"""Lets `multiprocessing.pool.ThreadPool` work where there is no shared memory to keep its locks in."""

from __future__ import annotations

import _multiprocessing
import os
import threading

_RECURSIVE = 0
# A pool starts a thread for each, and a large machine would pass the limit on threads.
_PROCESSORS = 2


class _ThreadSemaphore:
    """What `multiprocessing.synchronize` asks of a semaphore, among the threads of one process."""

    SEM_VALUE_MAX = 2**31 - 1
    handle, name = 0, None

    def __init__(self, kind: int, value: int, maxvalue: int, *unused: object) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._value, self._held, self._holder = value, 0, 0
        self._changed = threading.Condition()

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == _RECURSIVE and self._is_mine()):
                if not self._changed.wait_for(lambda: self._value > 0, timeout if block else 0):
                    return False
                self._value -= 1
            self._held, self._holder = self._held + 1, threading.get_ident()
            return True

    def release(self, *exception: object) -> None:
        with self._changed:
            self._held -= 1
            if self.kind != _RECURSIVE or not self._held:
                self._value += 1
                self._changed.notify()

    __enter__, __exit__ = acquire, release

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == threading.get_ident()

    def _count(self) -> int:
        return self._held

    def _get_value(self) -> int:
        return self._value

    def _is_zero(self) -> bool:
        return not self._value

    def _after_fork(self) -> None:
        self._held = 0


def install() -> None:
    vars(_multiprocessing).update(SemLock=_ThreadSemaphore)
    vars(os).update(cpu_count=lambda: _PROCESSORS, process_cpu_count=lambda: _PROCESSORS)
