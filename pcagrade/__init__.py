"""Per-student exercises on principal component analysis, marked automatically."""

from __future__ import annotations

from typing import Any

__version__ = "0.1.0"

# Imported on first use: the sandbox's worker loads this package and must not load the reference.
_PUBLIC = {"start": "pcagrade.student.work", "grade": "pcagrade.workflow.single"}


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'pcagrade' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_PUBLIC[name]), name)
