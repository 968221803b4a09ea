"""An exercise's public half, and one student's variant of it."""

import hashlib
import keyword
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from pcagrade.authoring.data import Data, Dataset
from pcagrade.errors import AuthorError, InputError
from pcagrade.parts.base import Part
from pcagrade.parts.dealing import Dealer
from pcagrade.parts.plots import Plot
from pcagrade.plain import Record, Table

# A prompt can state an array of up to this many numbers; a larger one is a dataset.
MAX_STATED = 200


@dataclass(frozen=True)
class Exercise:
    """`generate(rng, **settings)` returns the given values. `plot(given)` illustrates the feedback.

    `generate` also gets the public rows of each of `data`, as a Table under its name. `topics` says what
    it is about; by default, that is its title.
    """

    title: str
    generate: Callable[..., Mapping[str, Any]]
    parts: Sequence[Part]
    _: KW_ONLY
    plot: Callable[[Record], Plot] | None = None
    data: Mapping[str, Data] = field(default_factory=dict)
    topics: Sequence[str] = ()
    # The course sets the rest.
    name: str = ""
    prompt: str = ""
    load: Callable[[Data], Dataset] | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        topics = [self.topics] if isinstance(self.topics, str) else self.topics
        object.__setattr__(self, "topics", tuple(topics) or (self.title,))
        ids = [part.id for part in self.parts]
        if not ids or len(set(ids)) < len(ids):
            raise AuthorError(f"{self.title!r} needs at least one part, each with an id of its own.")
        for part in self.parts:
            if not re.fullmatch(r"[A-Za-z]\w*(-\w+)?", part.id, re.ASCII) or keyword.iskeyword(part.name):
                raise AuthorError(f"{self.title!r}: the part id {part.id!r} must be a Python name.")

    def tables(self, held_out: bool = False) -> Record:
        """With `held_out`, those rows of each set that has any."""
        sets = {name: self.load(data) for name, data in self.data.items() if self.load}
        return Record(
            {n: e.held_out if held_out and len(e.held_out.X) else e.public for n, e in sets.items()}
        )

    @property
    def answer_names(self) -> tuple[str, ...]:
        return tuple(part.name for part in self.parts)


class Variant:
    """What one seed gives. A released variant knows its digest, and refuses to come out differently.

    `dealt` holds the statements that were drawn, so that a pool can change without changing the variant.
    """

    def __init__(
        self,
        exercise: Exercise,
        seed: int,
        digest: str | None = None,
        dealt: Sequence[Record] = (),
        stated: Record | None = None,
    ) -> None:
        self.exercise = exercise
        self.seed = seed
        self.dealt = list(dealt)
        self._digest = digest
        self._stated = stated

    @cached_property
    def given(self) -> Record:
        given, dealt = self._generated(reword=False)
        if self._digest is not None and _digest_of(given) != self._digest:
            raise VariantDrift(
                f"Exercise {self.exercise.name!r} no longer gives the values that were released: its "
                "generator, its settings or the version of pcagrade has changed."
            )
        self.dealt = dealt
        return given

    def _generated(self, reword: bool) -> tuple[Record, list[Record]]:
        dealer = Dealer(self.seed, self.dealt, reword)
        return _plain(
            self.exercise.generate(dealer, **self.exercise.tables(), **self.exercise.settings)
        ), dealer.dealt

    def reworded(self) -> "Variant":
        """The same numbers and statements, in the words that the pools have now."""
        if not self.dealt:
            return self
        given, dealt = self._generated(reword=True)
        return Variant(self.exercise, self.seed, _digest_of(given), dealt, _without_datasets(given))

    def narrowed(self, parts: Sequence[Part]) -> "Variant":
        return Variant(replace(self.exercise, parts=parts), self.seed, self._digest, self.dealt, self._stated)

    @property
    def digest(self) -> str:
        return self._digest or _digest_of(self.given)

    @property
    def stated(self) -> Record:
        """The given values without the datasets: what a prompt can show."""
        if self._stated is None:
            self._stated = _without_datasets(self.given)
        return self._stated


class VariantDrift(InputError):
    """A released seed no longer gives the released values."""


def checked_record(values: Mapping[str, Any]) -> Record:
    """Refuses a name such as `items`, for which `record.items` would silently give dict's method."""
    if hidden := [name for name in values if hasattr(dict, name)]:
        raise AuthorError(f"A value cannot be called {hidden[0]!r}. Choose another name.")
    return Record(values)


def _plain(value: Any) -> Any:
    match value:
        case Table():
            return Table(_plain(dict(value)))
        case Mapping():
            return checked_record({name: _plain(item) for name, item in value.items()})
        case list() | tuple():
            return [_plain(item) for item in value]
        case np.generic():
            return value.item()
        case np.ndarray() if value.dtype.kind in "biuf":
            return value
        case None | int() | float() | str():
            return value
    raise AuthorError(
        "A given value must be a number, text, a list, a dict, a numeric array or a table, but `generate` "
        f"returns one of type {type(value).__name__}."
        + " Return the table itself: students can call its `frame()`."
        * hasattr(value, "iloc")
    )


def _without_datasets(value: Any) -> Any:
    match value:
        case Record():
            return Record({name: _without_datasets(item) for name, item in value.items()})
        case list():
            return [_without_datasets(item) for item in value]
        case np.ndarray() if value.size > MAX_STATED:
            return Record(shape=list(value.shape))
    return value


def _digest_of(given: Record) -> str:
    digest = hashlib.sha256()
    for chunk in _chunks(given):
        digest.update(chunk)
    return digest.hexdigest()[:20]


def _chunks(value: Any) -> Iterator[bytes]:
    match value:
        case Record():
            for name in sorted(value):
                yield f"{name}=".encode()
                yield from _chunks(value[name])
        case list():
            yield b"["
            for item in value:
                yield from _chunks(item)
            yield b"]"
        case np.ndarray() | float():
            # Single precision, so that a last-digit difference between machines is not a change.
            yield f"{np.shape(value)}".encode() + (np.asarray(value, "<f4") + np.float32(0)).tobytes()
        case _:
            yield f"{value!r},".encode()
