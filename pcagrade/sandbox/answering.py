"""Reads a name or makes a call, in the process where the student's names live."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import tee
from traceback import walk_tb
from types import FrameType
from typing import Any

from pcagrade.plain import Opaque
from pcagrade.sandbox import faults
from pcagrade.sandbox.calling import invoke
from pcagrade.sandbox.convert import ONE_SHOT, opaque, to_plain
from pcagrade.sandbox.drawings import drawing_of
from pcagrade.sandbox.forbidden import Watcher
from pcagrade.sandbox.records import MEGABYTE, CallResult, Ending, Place, Replacements
from pcagrade.sandbox.seeding import reseed
from pcagrade.sandbox.wire import TooLarge

OVERSIZED = Opaque("value that is too large")


@dataclass(frozen=True)
class Namespace:
    """A student's top-level names. `label_of` names a frame's source if that is the student's own."""

    names: dict[str, Any]
    value_mb: int
    label_of: Callable[[FrameType], str | None]
    let_through: tuple[type[BaseException], ...] = ()

    def read(self, name: str) -> Any:
        value = self.names[name]
        if issubclass(type(value), ONE_SHOT):
            # Reading must not use up the student's iterator.
            self.names[name], value = tee(value)
        try:
            if drawing := drawing_of(value):
                return replace(drawing, panels=self._plain(drawing.panels))
            return self._plain(value)
        except TooLarge:
            return OVERSIZED
        except self.let_through:
            raise
        except BaseException:
            return opaque(value)

    def call(self, name: str, arguments: Sequence[Any], forbidden: Sequence[str]) -> CallResult:
        watcher = Watcher(forbidden)
        used = watcher.used
        reseed()
        try:
            if name not in self.names:
                raise NameError(f"name {name!r} is not defined")
            with warnings.catch_warnings(action="ignore"), watcher:
                value = invoke(self.names[name], arguments, self._plain)
        except TooLarge:
            message = f"returned more than {self.value_mb} MB"
            return CallResult(ending=Ending.limit, message=message, forbidden_used=next(iter(used), None))
        except self.let_through:
            raise
        except BaseException as error:
            return CallResult(
                ending=faults.ending_of(error),
                error_type=faults.error_type_of(error),
                message=faults.message_of(error),
                where=self._place_of(error),
                forbidden_used=next(iter(used), None),
            )
        return CallResult(value, forbidden_used=next(iter(used), None))

    @contextmanager
    def replacing(self, replacements: Replacements) -> Iterator[None]:
        originals = {name: self.names[name] for name in replacements if name in self.names}
        self.names.update(replacements)
        try:
            yield
        finally:
            for name in replacements:
                self.names.pop(name, None)
            self.names.update(originals)

    def _plain(self, value: object) -> Any:
        return to_plain(value, self.value_mb * MEGABYTE)

    def _place_of(self, error: BaseException) -> Place | None:
        for frame, line in reversed(list(walk_tb(error.__traceback__))):
            if (label := self.label_of(frame)) is not None and line:
                return Place(label, line)
        return None
