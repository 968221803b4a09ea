"""Answers read from a running notebook, for self-checks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any

from pcagrade.sandbox import wire
from pcagrade.sandbox.answering import Namespace
from pcagrade.sandbox.output import Sink
from pcagrade.sandbox.records import NO_REPLACEMENTS, CallResult, CellFailure, Limits, Overwrite, Replacements
from pcagrade.sandbox.seeding import repeatable


class LiveSession:
    """Reads and calls names in this process, with no confinement. A `Place` is labelled by its function."""

    failures: tuple[CellFailure, ...] = ()
    overwrites: tuple[Overwrite, ...] = ()
    typed_ids: tuple[str, ...] = ()

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = Namespace(
            namespace,
            Limits.value_mb,
            label_of=lambda frame: frame.f_code.co_name if frame.f_globals is namespace else None,
            let_through=(KeyboardInterrupt,),
        )

    def read(self, names: Iterable[str]) -> dict[str, object]:
        with _leaving_no_trace():
            return {name: self._namespace.read(name) for name in names if name in self._namespace.names}

    def call(
        self,
        name: str,
        calls: Sequence[tuple[Any, ...]],
        *,
        forbidden: Sequence[str] = (),
        replace: Replacements = NO_REPLACEMENTS,
    ) -> list[CallResult]:
        with _leaving_no_trace(), self._namespace.replacing(replace):
            return [
                self._namespace.call(name, wire.decode_trusted(wire.encode(arguments)), forbidden)
                for arguments in calls
            ]


@contextmanager
def _leaving_no_trace() -> Iterator[None]:
    nowhere = Sink(None).as_text()
    with repeatable(), redirect_stdout(nowhere), redirect_stderr(nowhere):
        yield
