"""Stored results: one folder for each student, each file written whole."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pcagrade.authoring.verdicts import Verdict
from pcagrade.errors import InputError
from pcagrade.files import read_record, write_record, write_whole
from pcagrade.grading.result import Result


@dataclass(frozen=True)
class ResultStore:
    folder: Path

    def page(self, student: str) -> Path:
        return self.folder / "students" / student / "feedback.html"

    def _record(self, student: str) -> Path:
        return self.page(student).with_name("result.json")

    def read(self, student: str) -> Result | None:
        try:
            return Result.from_json(read_record(self._record(student)))
        except FileNotFoundError:
            return None
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{self._record(student)} is damaged. Delete it and grade again.") from error

    def each(self, students: Iterable[str]) -> Iterator[Result]:
        return filter(None, map(self.read, students))

    def write(self, result: Result, page: str, work: str | None, keep_earlier: bool) -> None:
        """The record goes last: if the run stops before it, the next one does this student again."""
        record = self._record(result.student)
        if keep_earlier:
            history = record.with_name("history")
            number = 1 + max(
                (int(path.stem) for path in history.glob("*.json") if path.stem.isdecimal()), default=0
            )
            write_whole(history / f"{number}.json", record.read_bytes())
        if work is not None:
            # Without the byte-order mark, a browser guesses a text file's encoding.
            write_whole(record.with_name("work.txt"), "\ufeff" + work)
        write_whole(self.page(result.student), page)
        write_record(record, result.to_json())


def summary(result: Result) -> Result:
    """`result` without its feedback, so that a whole class fits in memory."""
    parts = (
        replace(
            p,
            answer="",
            verdict=Verdict(p.verdict.status, credit=p.verdict.credit, mistake=p.verdict.mistake),
        )
        for p in result.parts
    )
    return replace(result, parts=tuple(parts), notices=())
