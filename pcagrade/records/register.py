"""Each student's result as the records have it, with no code run."""

from dataclasses import replace

from pcagrade.grading.result import Result
from pcagrade.records.archive import Run
from pcagrade.records.events import HandIn
from pcagrade.records.ledger import Ledger
from pcagrade.records.standings import Ruling, Standing, lateness_of
from pcagrade.release.stored import Release


class Register:
    def __init__(self, release: Release, ledger: Ledger) -> None:
        self.release, self.ledger = release, ledger

    def stored_result(self, student: str) -> Result | None:
        handin = self.ledger.standing(student)
        automatic = handin and self.automatic_result(handin)
        return self.ruled(self.release, handin, automatic) if handin and automatic else None

    def stored_standing(self, student: str) -> Standing:
        return self.standing(student, self.ledger.standing(student), self.stored_result(student))

    def automatic_result(self, handin: HandIn) -> Result | None:
        run, is_current = self.latest_run(handin)
        return replace(run.result, out_of_date=not is_current) if run else None

    def ruled(self, release: Release, handin: HandIn, automatic: Result) -> Result:
        return Ruling.of(release, self.ledger, handin).applied_to(release.corrected(automatic))

    def standing(self, student: str, handin: HandIn | None, result: Result | None) -> Standing:
        person = self.release.entries[student].student
        return Standing(person, handin, result, lateness_of(self.release, self.ledger, person, handin))

    def latest_run(self, handin: HandIn) -> tuple[Run | None, bool]:
        """The newest run of this work under today's exercises and variant; failing that, any run of it."""
        variant, other = self.ledger.variant(handin.student), None
        for run in self.ledger.runs(handin.student):
            if run.work == handin.work:
                if (run.exercises, run.result.variant) == (self.release.assignment.marking_digest, variant):
                    return run, True
                other = other or run
        return other, False
