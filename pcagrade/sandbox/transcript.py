"""What one run of a submission answered and returned, so that it can be marked again with no sandbox."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from pcagrade.files import digest_of
from pcagrade.sandbox import wire
from pcagrade.sandbox.readable import Interpreter
from pcagrade.sandbox.records import (
    MEGABYTE,
    NO_REPLACEMENTS,
    Answers,
    CallResult,
    CellFailure,
    Overwrite,
    Replacements,
)

# What is larger is left out, such as a function's large datasets.
_MOST_IN_ONE, _MOST_IN_ALL = 0.6 * MEGABYTE, 4 * MEGABYTE


class Unrecorded(Exception):
    """The marking asks for something that the run was never asked."""


@dataclass(frozen=True)
class _Batch:
    """`results` are CallResults without their values. `stand_ins` has each question that the code put to a
    function of ours, with a digest of the answer that it got.
    """

    request: str
    results: list[tuple[Any, ...]]
    stand_ins: list[tuple[bytes, str]]


@dataclass
class Transcript:
    """`values` has each name that was read: a list of its value, or an empty one, encoded.

    `left_out` names the functions that returned too much to be kept.
    """

    confinement: str
    python: Interpreter
    failures: tuple[CellFailure, ...]
    typed_ids: tuple[str, ...]
    overwrites: tuple[Overwrite, ...]
    values: dict[str, bytes] = field(default_factory=dict)
    batches: list[_Batch] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)


class Recorder:
    """Passes everything on to `answers`."""

    def __init__(self, answers: Answers, confinement: str, python: Interpreter) -> None:
        told = answers.failures, answers.typed_ids, answers.overwrites
        self.failures, self.typed_ids, self.overwrites = told
        self.transcript = Transcript(confinement, python, *told)
        self._answers, self._room = answers, float(_MOST_IN_ALL)

    def read(self, names: Iterable[str]) -> dict[str, object]:
        found = self._answers.read(wanted := list(names))
        for name in wanted:
            if self._fits(len(value := wire.encode([found[name]] if name in found else []))):
                self.transcript.values[name] = value
        return found

    def call(
        self,
        name: str,
        calls: Sequence[tuple[Any, ...]],
        *,
        forbidden: Sequence[str] = (),
        replace: Replacements = NO_REPLACEMENTS,
    ) -> list[CallResult]:
        batch = _Batch(_request(name, calls, forbidden, replace), [], [])
        asked = 0

        def note(question: bytes, answer: str) -> None:
            nonlocal asked
            if (asked := asked + len(question)) <= _MOST_IN_ONE:
                batch.stand_ins.append((question, answer))

        noting = {other: partial(_noted, note, other, function) for other, function in replace.items()}
        results = self._answers.call(name, calls, forbidden=forbidden, replace=noting)
        if self._fits(asked + sum(len(each.sent) for each in results)):
            batch.results.extend(
                (e.ending, e.error_type, e.message, e.where, e.forbidden_used, e.sent) for e in results
            )
            self.transcript.batches.append(batch)
        else:
            self.transcript.left_out.add(name)
        return results

    def _fits(self, size: int) -> bool:
        fits = size <= min(self._room, _MOST_IN_ONE)
        self._room -= size * fits
        return fits


class Replay:
    """Answers as the run did. Once it `has_gaps`, nothing that was marked from it may be used."""

    has_gaps = False

    def __init__(self, transcript: Transcript) -> None:
        self.failures, self.typed_ids = transcript.failures, transcript.typed_ids
        self.overwrites, self._values = transcript.overwrites, transcript.values
        # In their order, so that a call which was made twice gives each of its results.
        self._batches = iter(transcript.batches)

    def read(self, names: Iterable[str]) -> dict[str, object]:
        values, wanted = self._values, list(names)
        if not values.keys() >= set(wanted):
            raise self._gap()
        return {name: value for name in wanted for value in wire.decode_trusted(values[name])}

    def call(
        self,
        name: str,
        calls: Sequence[tuple[Any, ...]],
        *,
        forbidden: Sequence[str] = (),
        replace: Replacements = NO_REPLACEMENTS,
    ) -> list[CallResult]:
        request = _request(name, calls, forbidden, replace)
        if (batch := next((each for each in self._batches if each.request == request), None)) is None:
            raise self._gap()
        again: list[tuple[bytes, str]] = []
        for question, _ in batch.stand_ins:
            other, arguments, options = wire.decode_trusted(question)
            with suppress(Exception):
                _noted(lambda *noted: again.append(noted), other, replace[other], *arguments, **options)
        if [answer for _, answer in again] != [answer for _, answer in batch.stand_ins]:
            raise self._gap()
        return [CallResult(None if e[0] else wire.decode_trusted(e[-1])[1], *e) for e in batch.results]

    def _gap(self) -> Unrecorded:
        self.has_gaps = True
        return Unrecorded()


def _request(
    name: str, calls: Sequence[tuple[Any, ...]], forbidden: Sequence[str], replaced: Iterable[str]
) -> str:
    return digest_of(wire.encode((name, list(calls), list(forbidden), sorted(replaced))))


def _noted(
    note: Callable[[bytes, str], None],
    name: str,
    function: Callable[..., Any],
    /,
    *arguments: Any,
    **options: Any,
) -> Any:
    question, answer = wire.encode((name, arguments, options)), "an error"
    try:
        answer = digest_of(wire.encode(value := function(*arguments, **options)))
        return value
    finally:
        note(question, answer)
