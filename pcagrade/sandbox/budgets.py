"""How time is shared out among a program's statements and a batch's calls, across replays."""

from __future__ import annotations

from pcagrade.sandbox.meter import TICK, Lost
from pcagrade.sandbox.records import Ending, Limits

Step = tuple[int, int]  # a cell, and a statement in it counted from 1; parsing the cell is step 0

_PAST_THE_END = (1 << 62, 0)
_DEATHS_BEFORE_FRUGAL = 32
_DEATHS_WHILE_FRUGAL = 8


class CellBudget:
    """Which steps the next run leaves out, and how long each of the others may take.

    Past `total_seconds`, each statement gets a tenth of `cell_seconds`. One `cell_seconds` later the run
    turns frugal: only definitions, imports and constants are left, so that functions can still be marked.
    Replays have their own budget: halfway through it they leave out the slow steps.
    """

    def __init__(self, limits: Limits) -> None:
        self.skipped: dict[Step, tuple[str, str]] = {}
        self.frugal_from: Step | None = None
        self.is_exhausted = False
        self.step: Step = (0, -1)
        self._limits = limits
        self._frontier = self.step
        self._first_time = 0.0
        self._replay_time = 0.0
        self._replay_budget = 4 * (limits.total_seconds + limits.cell_seconds)
        self._slow_steps: set[Step] = set()
        self._deaths_left = _DEATHS_BEFORE_FRUGAL
        self._step_began = self._cell_began = 0.0

    def start_run(self) -> None:
        if self._replay_time > self._replay_budget / 2:
            for step in self._slow_steps:
                self.skipped.setdefault(step, (Ending.timeout, "too slow to run again after so many crashes"))
        self.step = (0, -1)
        self._step_began = self._cell_began = 0.0

    def advance(self, step: Step, spent: float) -> float | None:
        """Begin a step at this reading of the meter. Its allowance, or None if the run must start again."""
        limits = self._limits
        self._charge(spent)
        if step[0] != self.step[0]:
            self._cell_began = spent
        self.step = step
        if step < self._frontier:
            # It finished once. Twice the time keeps a borderline step from failing only on replay.
            self.is_exhausted = self._replay_time > self._replay_budget
            return None if self.is_exhausted else 2 * limits.cell_seconds
        self._frontier = step
        overtime = self._first_time - limits.total_seconds
        if self.frugal_from is None and overtime > limits.cell_seconds:
            self._turn_frugal()
            return None
        if self.frugal_from is not None and overtime > 3 * limits.cell_seconds:
            self.is_exhausted = True
            return None
        return max(min(limits.cell_seconds - (spent - self._cell_began), -overtime), limits.cell_seconds / 10)

    def finish(self, spent: float) -> None:
        self._charge(spent)
        self._frontier = _PAST_THE_END

    def lose(self, lost: Lost, spent: float) -> None:
        """Blame the current step for the loss of the child."""
        self._charge(spent)
        self.skipped[self.step] = lost.ending, lost.message
        self._deaths_left -= 1
        if self.frugal_from is not None:
            self.is_exhausted = self._deaths_left <= 0
        elif self._deaths_left <= 0:
            self._turn_frugal()

    def _turn_frugal(self) -> None:
        self.frugal_from = self._frontier
        self._deaths_left = _DEATHS_WHILE_FRUGAL

    def _charge(self, spent: float) -> None:
        seconds, self._step_began = spent - self._step_began, spent
        if self.step < self._frontier:
            self._replay_time += seconds
        else:
            self._first_time += seconds
        if seconds > max(self._limits.cell_seconds / 30, 4 * TICK):
            self._slow_steps.add(self.step)


class BatchBudget:
    """Any one call may use all that is left of `part_seconds`.

    After the first timeout, half as much again is shared among the calls that remain.
    """

    def __init__(self, limits: Limits) -> None:
        self._left = limits.part_seconds
        self._grace = limits.part_seconds / 2
        self._in_grace = False
        self._slowest = 0.0
        self._replays = 0

    @property
    def is_exhausted(self) -> bool:
        return self._left <= 0

    def allowance(self, calls_left: int) -> float:
        if not self._in_grace:
            return self._left
        return min(self._left, max(self._left / calls_left, 2 * self._slowest))

    def finished(self, seconds: float) -> None:
        self._left -= seconds
        self._slowest = max(self._slowest, seconds)

    def lost(self, seconds: float, *, timed_out: bool) -> None:
        self._left -= seconds
        if timed_out and not self._in_grace:
            self._left, self._in_grace = self._grace, True

    def replayed(self, seconds: float) -> None:
        """The first replay is free, so that a slow notebook gets one too."""
        self._left -= seconds if self._replays else 0.0
        self._replays += 1
