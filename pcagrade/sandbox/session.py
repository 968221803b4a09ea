"""One submission in the sandbox: the grader's side of the protocol, and the replay of a dead child."""

from __future__ import annotations

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, TypeVar

from pcagrade.plain import Opaque, Record
from pcagrade.sandbox import faults, wire
from pcagrade.sandbox.budgets import BatchBudget, CellBudget
from pcagrade.sandbox.claims import Claims
from pcagrade.sandbox.link import Link, garbled
from pcagrade.sandbox.meter import Killed, Lost, over_limit
from pcagrade.sandbox.records import (
    MAX_OVERWRITES,
    MEGABYTE,
    NO_REPLACEMENTS,
    PAST_THE_DEADLINE,
    CallResult,
    CellFailure,
    Ending,
    Limits,
    Overwrite,
    Program,
    Replacements,
)

Reply = TypeVar("Reply")

_MAX_FAILURES = 1000
_MAX_IDS = 10
_MAX_GIVEN_NAMES = 200
_LARGEST_VALUES_PER_BATCH = 4
_UNREADABLE = Opaque("value that could not be read")


class Session:
    """Made by `Worker.session`. Entering runs the cells; `read` and `call` then reach the names they left."""

    def __init__(
        self,
        program: Program,
        limits: Limits,
        given: Callable[[str], Record],
        launch: Callable[[], Link],
        watched: Sequence[str] = (),
        deadline: float = math.inf,
    ) -> None:
        self.failures: tuple[CellFailure, ...] = ()
        self.typed_ids: tuple[str, ...] = ()
        self.overwrites: tuple[Overwrite, ...] = ()
        self._watched = list(watched)
        self._deadline = deadline
        self._program = program
        self._limits = limits
        self._given = given
        self._launch = launch
        self._claims = Claims(program)
        self._cells = CellBudget(limits)
        self._given_frames: dict[str, bytes] = {}
        self._ids: dict[str, None] = {}
        self._was_killed = False

    def __enter__(self) -> Self:
        self.failures = self._run()
        # Fixed here, so that a call cannot pass its arguments out as an id.
        self.typed_ids = tuple(self._ids)
        return self

    def __exit__(self, *exception: object) -> None:
        self._link.close()

    def read(self, names: Iterable[str]) -> dict[str, object]:
        """The plain value of each name that is defined."""
        wanted = list(names)
        replies = self._batch(wanted, lambda rest: wire.frame("read", rest), _found, NO_REPLACEMENTS)
        if self._cells.is_exhausted:
            replies = [[] if isinstance(reply, Lost) else reply for reply in replies]
        found = [[_UNREADABLE] if isinstance(reply, Lost) else reply for reply in replies]
        return {name: values[0] for name, values in zip(wanted, found, strict=True) if values}

    def call(
        self,
        name: str,
        calls: Sequence[tuple[Any, ...]],
        *,
        forbidden: Sequence[str] = (),
        replace: Replacements = NO_REPLACEMENTS,
    ) -> list[CallResult]:
        """Call a function once for each tuple of arguments.

        The functions in `replace` run in this process, on arguments that the student's code chooses.
        """
        replies = self._batch(
            calls,
            lambda rest: wire.frame("call", name, rest, list(forbidden), list(replace)),
            lambda message: self._claims.result(message, forbidden, self._link.last_message),
            replace,
        )
        return [
            CallResult(ending=reply.ending, message=reply.message) if isinstance(reply, Lost) else reply
            for reply in replies
        ]

    def _run(self) -> tuple[CellFailure, ...]:
        """Start a child and run the cells, again and again without what kills it."""
        failures: list[CellFailure] = []
        while not self._cells.is_exhausted:
            self._link = link = self._launch()
            link.meter.last_moment = self._deadline
            self.overwrites = ()
            failures.clear()
            finished = False
            try:
                finished = self._follow_cells(failures)
            except Lost as lost:
                if self._is_late:
                    self._cells.is_exhausted = True
                elif not self._pardons(lost):
                    self._cells.lose(lost, link.meter.spent)
            finally:
                if not finished:
                    link.close()
            if finished:
                return tuple(failures)
        last = self._program.cells[self._cells.step[0]]
        gave_up = (
            PAST_THE_DEADLINE
            if self._is_late
            else "the code crashed or ran out of time too often to be marked"
        )
        return (*failures, CellFailure(last.label, last.first_line, Ending.limit, gave_up))

    def _follow_cells(self, failures: list[CellFailure]) -> bool:
        budget, meter = self._cells, self._link.meter
        sources = [cell.source for cell in self._program.cells]
        budget.start_run()
        how = self._program.script, budget.skipped, budget.frugal_from, self._watched
        self._link.send(wire.frame("run", sources, *how))
        while True:
            match self._receive(NO_REPLACEMENTS):
                case "step", int(cell), int(index) if (
                    (cell, index) > budget.step and cell < len(sources) and 0 <= index <= len(sources[cell])
                ):
                    allowance = budget.advance((cell, index), meter.spent)
                    if allowance is None:
                        return False
                    meter.allow(allowance)
                case "overwrote", int(cell), int(line), str(name) if name in self._watched:
                    number = sum(each.name == name for each in self.overwrites)
                    if number >= MAX_OVERWRITES:
                        raise garbled()
                    self.overwrites += (self._claims.overwrite(cell, line, name, number),)
                case ("done",):
                    budget.finish(meter.spent)
                    return True
                case message:
                    failure = self._claims.failure(message)
                    if len(failures) < _MAX_FAILURES:
                        failures.append(failure)

    def _batch(
        self,
        items: Sequence[Any],
        request: Callable[[list[Any]], bytes],
        interpret: Callable[[Any], Reply],
        replace: Replacements,
    ) -> list[Reply | Lost]:
        """Send all the items at once and gather a reply to each. A loss costs the item that was under way."""
        budget = BatchBudget(self._limits)
        pending = deque(range(len(items)))
        replies: dict[int, Reply | Lost] = {}
        room = _LARGEST_VALUES_PER_BATCH * self._limits.value_mb * MEGABYTE
        loss = Lost(Ending.died, "crashed or ran out of time too often")
        while pending and room > 0 and not budget.is_exhausted and not self._is_late:
            if not self._link.is_open:
                self._run()
                if self._cells.is_exhausted:
                    break
                if replies:
                    budget.replayed(max(self._link.meter.spent, self._limits.part_seconds / 200))
            link, meter = self._link, self._link.meter
            frame = request([items[index] for index in pending])
            meter.resume(self._limits.part_seconds)
            began = meter.spent
            try:
                link.send(frame)
                while pending:
                    began, weight = meter.spent, link.weight_received
                    meter.allow(budget.allowance(len(pending)))
                    reply = interpret(self._receive(replace))
                    room -= link.weight_received - weight
                    if room <= 0:
                        raise over_limit("value", self._limits)
                    replies[pending.popleft()] = reply
                    budget.finished(meter.spent - began)
            except Lost as lost:
                link.close()
                if self._pardons(lost):
                    continue
                budget.lost(meter.spent - began, timed_out=lost.ending is Ending.timeout)
                loss = replies[pending.popleft()] = lost
                # Like cases lie together, so go on from the far end, where the next loss is least likely.
                pending.reverse()
            except BaseException:
                link.close()
                raise
        if self._is_late:
            loss = Lost(Ending.timeout, PAST_THE_DEADLINE)
        return [replies.get(index, loss) for index in range(len(items))]

    @property
    def _is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def _pardons(self, lost: Lost) -> bool:
        """The first killing may be none of the student's doing, so what it interrupted is tried again."""
        first = isinstance(lost, Killed) and not self._was_killed
        self._was_killed |= first
        return first

    def _receive(self, replace: Replacements) -> Any:
        """The next message that is not a question from the child."""
        link = self._link
        while True:
            weight = link.weight_received
            match link.receive():
                case (str(), *_) as message:
                    pass
                case _:
                    raise garbled()
            match message:
                case "given", str(name):
                    link.send(self._given_frame(faults.tidy(name)))
                case "id", str(typed):
                    if typed.strip() and len(self._ids) < _MAX_IDS:
                        self._ids[faults.tidy(typed)] = None
                case "proxy", str(name), tuple(arguments), dict(options) if name in replace:
                    link.send(_outcome_frame(replace[name], arguments, options))
                case "proxy", str(), _, _:
                    link.send(wire.frame("NameError", "this stand-in is no longer available"))
                case ("waiting",):
                    pass
                case "over", str(what) if what in ("processes", "scratch"):
                    raise over_limit(what, self._limits)
                case _:
                    return message
            link.weight_received = weight  # a question is not kept, so it takes no room

    def _given_frame(self, name: str) -> bytes:
        if name not in self._given_frames:
            absent = wire.frame("AttributeError", f"nothing called {name!r} is given")
            if len(self._given_frames) >= _MAX_GIVEN_NAMES:
                return absent
            with self._link.meter.excused():
                try:
                    self._given_frames[name] = wire.frame(None, self._given(name))
                except KeyError:
                    self._given_frames[name] = absent
        return self._given_frames[name]


def _found(message: Any) -> list[object]:
    match message:
        case "value", *values if len(values) <= 1:
            return values
    raise garbled()


def _outcome_frame(
    function: Callable[..., Any], arguments: tuple[Any, ...], options: dict[Any, Any]
) -> bytes:
    try:
        return wire.frame(None, function(*arguments, **options))
    except Exception as error:
        return wire.frame(faults.error_type_of(error), faults.tidy(str(error)))
