"""Notices when a forbidden class or function runs."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Sequence
from functools import cache
from types import FrameType

_METHODS = frozenset({"__init__", "transform", "inverse_transform"})


class Watcher:
    """Gathers in `used` those of the dotted names whose code runs inside a `with` block.

    It watches frames start, so aliases make no difference, and no library is altered. That slows all code,
    so it waits until one of the names' modules is imported.
    """

    def __init__(self, forbidden: Sequence[str]) -> None:
        self.used: list[str] = []
        self._forbidden = forbidden
        self._modules, self._suspects = _modules_and_suspects(tuple(forbidden))

    def __enter__(self) -> None:
        self._tracers = sys.gettrace(), threading.gettrace()
        self._finders = sys.meta_path
        self._finders.insert(0, self)
        self._is_on = False
        if any(map(sys.modules.__contains__, self._modules)):
            self._start()

    def __exit__(self, *exception: object) -> None:
        if self in self._finders:
            self._finders.remove(self)
        if self._is_on:
            sys.settrace(self._tracers[0])
            threading.settrace(self._tracers[1])

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in self._modules:
            self._start()

    def _start(self) -> None:
        self._is_on = True
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> None:
        name = frame.f_code.co_name
        if (name in self._suspects or name.startswith("fit")) and not self.used and not _is_numpys_own(frame):
            self.used.extend(dotted for dotted in self._forbidden if _runs(frame, dotted))


@cache
def _modules_and_suspects(forbidden: tuple[str, ...]) -> tuple[set[str], frozenset[str]]:
    split = [dotted.rpartition(".") for dotted in forbidden]
    return {module for module, _, _ in split}, _METHODS | {name for _, _, name in split}


def _is_numpys_own(frame: FrameType) -> bool:
    """`norm` and `matrix_rank` take an SVD, and keep its vectors to themselves."""
    return frame.f_back is not None and str(frame.f_back.f_globals.get("__name__")).startswith("numpy.linalg")


def _runs(frame: FrameType, dotted: str) -> bool:
    module, _, name = dotted.rpartition(".")
    target = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    if target is None:
        return False
    code = frame.f_code
    if isinstance(target, type):
        return code.co_argcount > 0 and target in type(frame.f_locals.get(code.co_varnames[0])).__mro__
    return getattr(inspect.unwrap(target), "__code__", None) is code
