"""An assignment that stays open while people and commands add to it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcagrade.course.folder import Course
from pcagrade.exams.fitness import unfit_for_paper
from pcagrade.files import digest_of
from pcagrade.grading.result import Result
from pcagrade.records.events import Event, HandIn
from pcagrade.records.standings import Standing
from pcagrade.reports.review import Concern, concerns
from pcagrade.similarity.findings import MODEL, Findings
from pcagrade.workflow.deciding import Books


@dataclass(frozen=True)
class _Current:
    events: object
    runs: list[str]
    standing: Standing
    derived: dict[str, Any]


class LiveBooks(Books):
    """Keeps each student's standing until what it rests on changes. Call `refreshed` before each use.

    It only adds to the log, which needs no lock, so a long `grade` keeps no marker waiting.
    """

    def __init__(self, root: Path, name: str, earlier: "LiveBooks | None" = None) -> None:
        self.course, self.name = Course(root), name
        self._stamp = self.course.stamp(name)
        super().__init__(self.course, name)
        seed = self.release.stored.proof_seed
        # What stands for each student in an address, and on a screen that hides names.
        self.handles = {student: digest_of(seed, student)[:10] for student in self.release.entries}
        self.owners = {handle: student for student, handle in self.handles.items()}
        self._automatic: dict[str, tuple[object, Result | None]] = earlier._automatic if earlier else {}
        self._current: dict[str, _Current] = {}
        self._bring_up_to_date()

    def refreshed(self) -> "LiveBooks":
        if self.course.stamp(self.name) != self._stamp or not self.ledger.catch_up():
            return LiveBooks(self.course.root, self.name, self)
        self._bring_up_to_date()
        return self

    def record(self, events: Sequence[Event], by: str) -> str:
        """Returns the name of the new entry, once that is on disk."""
        entry = self.ledger.add(events, by)
        self._bring_up_to_date(with_runs=False)
        return entry

    @cached_property
    def suits_paper(self) -> bool:
        return not unfit_for_paper(self.release)

    def standings(self) -> list[Standing]:
        return [self._current[student].standing for student in self.enrolled]

    def standing_of(self, student: str) -> Standing:
        return self._current[student].standing

    def derived(self, student: str) -> dict[str, Any]:
        """A place for what is worked out from the student's standing. It is emptied when that changes."""
        return self._current[student].derived

    def stored_result(self, student: str) -> Result | None:
        return self.standing_of(student).result

    def automatic_result(self, handin: HandIn) -> Result | None:
        student, exercises = handin.student, self.release.assignment.marking_digest
        version = handin.work, exercises, self.ledger.variant(student), self.ledger.run_names(student)
        if self._automatic.get(student, (None,))[0] != version:
            self._automatic[student] = version, super().automatic_result(handin)
        return self._automatic[student][1]

    def concerns(self) -> list[Concern]:
        return concerns(self.release, self.ledger, self.standings(), self.ledger.unused, self.similar())

    def similar(self) -> Findings:
        """What the last command found in the work that still stands, so that no marker waits for more."""
        findings = self.comparison.latest() or self.comparison.findings(self.standings())
        now = {each.student.id: each.handin.work for each in self.standings() if each.handin}
        standing = {MODEL, *(student for student, work in findings.works.items() if now.get(student) == work)}
        return findings.only(lambda pair: pair.student in standing and pair.other in standing)

    def _bring_up_to_date(self, with_runs: bool = True) -> None:
        ledger = self.ledger
        for student in self.release.entries:
            known, events = self._current.get(student), ledger.version(student)
            runs = known.runs if known and not with_runs else ledger.run_names(student)
            if known is None or (known.events, known.runs) != (events, runs):
                standing = self.standing(student, ledger.standing(student), super().stored_result(student))
                self._current[student] = _Current(events, runs, standing, {})
