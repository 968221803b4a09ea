"""Checks what a child says against what the grader knows, so that no checked field can carry a message."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from pcagrade.sandbox.faults import ERROR_TYPES, MAX_MESSAGE, tidy
from pcagrade.sandbox.link import garbled
from pcagrade.sandbox.records import CallResult, CellFailure, Ending, Overwrite, Place, Program, earlier_name
from pcagrade.sandbox.statements import normalise

_MAX_NAMES = 200
_ENDINGS = frozenset(Ending)


class Claims:
    """Turns one program's messages into records. A malformed message raises `Lost`.

    Text is matched as `str("text")`, since an array in its place would compare element by element.
    """

    def __init__(self, program: Program) -> None:
        self._program = program

    def failure(self, message: Any) -> CellFailure:
        match message:
            case str("failed"), int(index), int(line), str(kind), str(text), tuple(names) if kind in _ENDINGS:
                place = self._place_in_a_cell(index, line)
                bound = tuple(name for name in names[:_MAX_NAMES] if _is_name(name))
                return CellFailure(place.label, place.line, Ending(kind), tidy(text), bound)
        raise garbled()

    def overwrite(self, index: int, line: int, name: str, number: int) -> Overwrite:
        return Overwrite(name, earlier_name(name, number), self._place_in_a_cell(index, line))

    def _place_in_a_cell(self, index: int, line: int) -> Place:
        if not 0 <= index < len(self._program.cells):
            raise garbled()
        cell = self._program.cells[index]
        return self._place((f"<{index}>", line)) or Place(cell.label, cell.first_line)

    def result(self, message: Any, forbidden: Sequence[str], sent: bytes) -> CallResult:
        match message:
            case str("result"), value, (str() | None) as used, fault if used is None or used in forbidden:
                match fault:
                    case None:
                        return CallResult(value, forbidden_used=used, sent=sent)
                    case str("error" | "limit") as ending, (str() | None) as error_type, str(text), where:
                        return CallResult(
                            ending=Ending(ending),
                            error_type=error_type if error_type in ERROR_TYPES else None,
                            message=tidy(text),
                            where=self._place(where),
                            forbidden_used=used,
                            sent=sent,
                        )
        raise garbled()

    def _place(self, claim: Any) -> Place | None:
        match claim:
            case str(filename), int(line) if filename in self._sources:
                first, line_count = self._sources[filename]
                if 1 <= line <= line_count:
                    return Place(first.label, first.line + line - 1)
        return None

    @cached_property
    def _sources(self) -> dict[str, tuple[Place, int]]:
        """By the child's name for it: where each source starts, and its number of lines."""
        cells = enumerate(self._program.cells)
        sources = {name: (Place(name, 1), text) for name, text in self._program.helpers.items()}
        sources |= {f"<{index}>": (Place(cell.label, cell.first_line), cell.source) for index, cell in cells}
        return {name: (first, normalise(text).count("\n") + 1) for name, (first, text) in sources.items()}


def _is_name(value: object) -> bool:
    return isinstance(value, str) and len(value) < MAX_MESSAGE and value.isidentifier()
