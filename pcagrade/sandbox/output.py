"""Where a student's prints go."""

from __future__ import annotations

import io
from typing import Any

from pcagrade.sandbox.faults import OverLimit
from pcagrade.sandbox.records import MEGABYTE


class Sink(io.RawIOBase):
    """Discards what is written, and refuses once `written` passes the limit."""

    name = "<stdout>"

    def __init__(self, limit_mb: int | None) -> None:
        self.written = 0
        self._limit_mb = limit_mb

    def as_text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self, encoding="utf-8", errors="replace")

    def write(self, data: Any) -> int:
        self.written += len(data)
        if self._limit_mb is not None and self.written > self._limit_mb * MEGABYTE:
            raise OverLimit(f"printed more than {self._limit_mb} MB")
        return len(data)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """Stays open: closing `sys.stdout` in one cell must not break the prints of the next."""
