"""An assignment that stays open while people and commands add to it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pcagrade.course.folder import Course
from pcagrade.exams.fitness import unfit_for_paper
from pcagrade.files import digest_of
from pcagrade.grading.result import Result
from pcagrade.records.events import Event, HandIn, OfAStudent
from pcagrade.records.standings import Standing
from pcagrade.reports.review import Concern, concerns
from pcagrade.similarity.findings import MODEL, Findings
from pcagrade.workflow.deciding import Books


@dataclass(frozen=True)
class _Current:
    events: object
    runs: list[str]
    standing: Standing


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
        # Each student whose standing was worked out anew, in turn, and a place for what follows from those.
        self.changes: list[str] = []
        self.derived: dict[str, Any] = {}
        self._bring_up_to_date(self.release.entries)

    def refreshed(self, handles: Sequence[str] = ()) -> "LiveBooks":
        """Given `handles`, and no news in the log, it looks for new runs of those students alone."""
        entries = len(self.ledger.entries)
        if self.course.stamp(self.name) != self._stamp or not self.ledger.catch_up():
            return LiveBooks(self.course.root, self.name, self)
        named = [self.owners[each] for each in handles if each in self.owners]
        self._bring_up_to_date(
            named if named and entries == len(self.ledger.entries) else self.release.entries
        )
        return self

    def record(self, events: Sequence[Event], by: str) -> str:
        """Returns the name of the new entry, once that is on disk."""
        entry = self.ledger.add(events, by)
        students = [each.student for each in events if isinstance(each, OfAStudent)]
        members = [member for student in students for member in self.ledger.members(student)]
        self._bring_up_to_date(members if len(students) == len(events) else self.release.entries)
        return entry

    @cached_property
    def suits_paper(self) -> bool:
        return not unfit_for_paper(self.release)

    def standings(self) -> list[Standing]:
        return [self._current[student].standing for student in self.enrolled]

    def standing_of(self, student: str) -> Standing:
        return self._current[student].standing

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

    def _bring_up_to_date(self, students: Iterable[str]) -> None:
        ledger = self.ledger
        for student in students:
            known, events = self._current.get(student), ledger.version(student)
            runs = ledger.run_names(student)
            if known is None or (known.events, known.runs) != (events, runs):
                standing = self.standing(student, ledger.standing(student), super().stored_result(student))
                self._current[student] = _Current(events, runs, standing)
                self.changes.append(student)
