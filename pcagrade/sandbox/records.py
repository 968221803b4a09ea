"""What goes into the sandbox and what comes out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from importlib.util import decode_source
from types import MappingProxyType
from typing import Any, Literal, Protocol

from pcagrade.errors import InputError

MEGABYTE = 1 << 20
PAST_THE_DEADLINE = "the grader had used all the time that it is allowed"
MAX_OVERWRITES = 8

# Whether students' code is confined. "container" asks for one even where the machine could do without.
Confined = bool | Literal["container"]
Replacements = Mapping[str, Callable[..., Any]]
NO_REPLACEMENTS: Replacements = MappingProxyType({})


def confined_as(unconfined: bool, container: bool) -> Confined:
    """From a front end's two options."""
    if unconfined and container:
        raise InputError("Code cannot run both unconfined and in a container. Give one of the two options.")
    return "container" if container else not unconfined


@dataclass(frozen=True)
class Limits:
    """What one submission may use. Times are CPU time, except `wall_seconds`."""

    cell_seconds: float = 30.0
    part_seconds: float = 20.0
    total_seconds: float = 120.0
    wall_seconds: float = 60.0
    memory_mb: int = 2048
    processes: int = 64
    output_mb: int = 64
    scratch_mb: int = 256
    file_mb: int = 64
    value_mb: int = 32

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not 0 < value < 1e9:
                raise ValueError(f"{name} must be above zero and below a billion")


@dataclass(frozen=True)
class Cell:
    """Source as typed, magics included. `first_line` is the number of its first line."""

    label: str
    source: str
    first_line: int = 1


@dataclass(frozen=True)
class Program:
    """Cells to run in order, and the files that lie beside them, by relative path."""

    cells: tuple[Cell, ...]
    files: Mapping[str, bytes] = field(default_factory=dict)
    script: bool = False

    @cached_property
    def helpers(self) -> dict[str, str]:
        """The text of each Python file beside it."""
        return {name: module_text(data) for name, data in self.files.items() if name.endswith(".py")}

    @cached_property
    def code(self) -> str:
        """Its cells and its helpers as one text, to search in."""
        return "\n".join([*(cell.source for cell in self.cells), *self.helpers.values()])


def module_text(data: bytes) -> str:
    """A Python file as `import` reads it: by its coding line, or else as UTF-8."""
    # ASCII needs no codec, and those that take only ASCII can be very slow. Others can spell half a pair.
    with suppress(SyntaxError, UnicodeError, LookupError):
        return data.decode() if data.isascii() else decode_source(data).encode().decode()
    return data.decode(errors="replace")


class Ending(StrEnum):
    """How a statement or call ended, when it did not simply finish."""

    error = "error"
    timeout = "timeout"
    died = "died"
    limit = "limit"


@dataclass(frozen=True)
class Place:
    """A line of the student's code, in a cell or a helper file."""

    label: str
    line: int

    def __str__(self) -> str:
        return f"{self.label}, line {self.line}"


@dataclass(frozen=True)
class CellFailure:
    """A top-level statement that failed, and the names that it would have bound."""

    label: str
    line: int
    kind: Ending
    message: str
    names: tuple[str, ...] = ()

    @property
    def place(self) -> Place:
        return Place(self.label, self.line)


@dataclass(frozen=True)
class Overwrite:
    """The statement at `place` gave `name` another value. The one before can be reached as `earlier`."""

    name: str
    earlier: str
    place: Place


def earlier_name(name: str, number: int) -> str:
    """Spelt so that no code can use it."""
    return f"{name} {number}"


@dataclass(frozen=True)
class CallResult:
    """One call. `value` and `message` are the student's own, so either can echo the arguments.

    `sent` is the sandbox's message, if there was one. No judge can change that, as it could the value.
    """

    value: Any = None
    ending: Ending | None = None
    error_type: str | None = None
    message: str = ""
    where: Place | None = None
    forbidden_used: str | None = None
    sent: bytes = field(default=b"", compare=False, repr=False)


class Answers(Protocol):
    """The top-level names that a program has left behind."""

    @property
    def failures(self) -> tuple[CellFailure, ...]: ...

    @property
    def typed_ids(self) -> tuple[str, ...]: ...

    @property
    def overwrites(self) -> tuple[Overwrite, ...]: ...

    def read(self, names: Iterable[str]) -> dict[str, object]: ...

    def call(
        self,
        name: str,
        calls: Sequence[tuple[Any, ...]],
        *,
        forbidden: Sequence[str] = (),
        replace: Replacements = NO_REPLACEMENTS,
    ) -> list[CallResult]: ...
