"""Runs untrusted Python and returns plain data."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from pcagrade.sandbox.records import (
    Answers,
    CallResult,
    Cell,
    CellFailure,
    Confined,
    Ending,
    Limits,
    Overwrite,
    Place,
    Program,
)
from pcagrade.sandbox.statements import split_statements

if TYPE_CHECKING:
    from pcagrade.sandbox.live import LiveSession
    from pcagrade.sandbox.session import Session
    from pcagrade.sandbox.worker import Worker
else:
    # These three bring in NumPy, so they are imported on first use.
    _HOMES = {"LiveSession": "live", "Session": "session", "Worker": "worker"}

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


__all__ = [
    "Answers",
    "CallResult",
    "Cell",
    "CellFailure",
    "Confined",
    "Ending",
    "Limits",
    "LiveSession",
    "Overwrite",
    "Place",
    "Program",
    "Session",
    "Worker",
    "split_statements",
]
