"""`results/`: one folder for each student, all of it made from the records."""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from pcagrade.course.folder import keep_out_of_git
from pcagrade.course.stored import DamagedRecord, Fields, Stored
from pcagrade.files import version_of, write_whole
from pcagrade.grading.result import ManualMark, Result
from pcagrade.intake.submission import Submission
from pcagrade.parts.verdicts import Cause, Status


class PublishedPart(Fields):
    model_config = ConfigDict(extra="ignore")

    id: str
    status: Status
    points: float | None
    provisional: float | None = None
    max_points: float
    mistake: str | None
    mistakes: tuple[str, ...] = ()
    message: str
    hint: str = ""
    held_for: tuple[Cause, ...] = ()
    answer: str
    value: Any
    answer_digest: str
    manual: ManualMark | None

    @property
    def is_final(self) -> bool:
        return self.points is not None and self.status is not Status.MANUAL


class Published(Stored):
    """`result.json`. `inputs` holds a digest of each thing that it rests on."""

    model_config = ConfigDict(extra="ignore")

    assignment: str
    student: str
    score: float | None
    provisional: float | None = None
    max_score: float
    parts: tuple[PublishedPart, ...]
    file: str
    confinement: str
    unreadable: str
    notices: tuple[str, ...]
    retried_with: tuple[str, ...] = ()
    late_penalty: float
    late_note: str
    bonus: float = 0.0
    first_score: float = 0.0
    inputs: dict[str, str]

    @classmethod
    def of(cls, result: Result, inputs: Mapping[str, str]) -> "Published":
        parts = [
            {
                **vars(part),
                "status": part.status,
                "points": part.points,
                "provisional": part.provisional if part.is_held else None,
                "mistake": part.verdict.mistake,
                "mistakes": part.verdict.mistakes,
                "message": _in_sentences(part.message, part.own_hint),
                "hint": part.hint,
                "held_for": [hold.cause for hold in part.holds if part.is_held],
            }
            for part in result.parts
        ]
        provisional = result.provisional if result.is_held else None
        totals = {"score": result.score, "provisional": provisional, "max_score": result.max_score}
        return cls.model_validate({**vars(result), **totals, "parts": parts, "inputs": inputs})


@dataclass(frozen=True)
class ResultStore:
    folder: Path

    @property
    def marker(self) -> Path:
        """Tells these results from ones that format 1 left, which are records too."""
        return self.folder / ".derived"

    def make(self) -> None:
        keep_out_of_git(self.folder.parent)
        write_whole(self.marker, "")

    def page(self, student: str) -> Path:
        return self.folder / "students" / student / "feedback.html"

    def _record(self, student: str) -> Path:
        return self.page(student).with_name("result.json")

    def version(self, student: str) -> object:
        """Changes if their result or their page is written, damaged or deleted."""
        return [
            version_of(f"{self.folder}/students/{student}/{name}")
            for name in ("result.json", "feedback.html")
        ]

    def read(self, student: str) -> Published | None:
        """None too if it is damaged, since it can be made again."""
        with suppress(FileNotFoundError, DamagedRecord):
            return Published.read(self._record(student))
        return None

    def write(self, published: Published, page: str, keep_earlier: bool) -> None:
        """The record goes last: if the run stops before it, the next one does this student again."""
        record = self._record(published.student)
        if keep_earlier:
            history = record.with_name("history")
            number = 1 + max(
                (int(path.stem) for path in history.glob("*.json") if path.stem.isdecimal()), default=0
            )
            write_whole(history / f"{number}.json", record.read_bytes())
        write_whole(self.page(published.student), page)
        published.write(record)

    def remove(self, student: str) -> None:
        shutil.rmtree(self.page(student).parent)

    def write_work(self, student: str, listing: str, files: bytes | str | None) -> None:
        # Without the byte-order mark, a browser guesses a text file's encoding.
        write_whole(self.page(student).with_name("work.txt"), f"\ufeff{listing}")
        if isinstance(files, bytes):
            write_whole(self.page(student).with_name("submission.zip"), files)
        else:
            self.page(student).with_name("submission.zip").unlink(missing_ok=True)


def listing_of(work: Submission | str) -> str:
    if isinstance(work, str):
        return work
    program = work.program
    cells = [
        cell.source if program.script else f"# --- {cell.label} ---\n{cell.source}" for cell in program.cells
    ]
    written = [f"# --- {note.label}: {note.answers} ---\n{note.text}" for note in work.notes if note.answers]
    helpers = [f"# --- {name} ---\n{text}" for name, text in program.helpers.items()]
    return "\n\n".join(text.rstrip() for text in [*cells, *written, *helpers]) + "\n"


def _in_sentences(message: str, hint: str) -> str:
    """Python's own messages have no full stop."""
    return f"{message}{'.' * (bool(hint) and message[-1:].isalnum())} {hint}".strip()
