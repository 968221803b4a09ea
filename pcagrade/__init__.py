"""Per-student exercises on principal component analysis, marked automatically."""

from __future__ import annotations

from typing import Any

__version__ = "0.5.0"

# Imported on first use: the sandbox's worker loads this package and must not load the reference.
_PUBLIC = {"start": "pcagrade.student.work", "grade": "pcagrade.workflow.single"}


def require(version: str) -> None:
    """A handout's first cell calls this, and installs its own wheel if it raises."""
    if [int(number) for number in __version__.split(".")] < [int(number) for number in version.split(".")]:
        raise ImportError(f"pcagrade {version} is needed, and this is {__version__}")


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'pcagrade' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(_PUBLIC[name]), name)
