"""Stored results: one folder for each student, each file written whole."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pcagrade.files import DamagedRecord, reading, write_record, write_whole, zipped
from pcagrade.grading.result import Result
from pcagrade.intake.submission import Submission
from pcagrade.parts.verdicts import Verdict
from pcagrade.sandbox import Cell, Program


@dataclass(frozen=True)
class Download:
    """Who had work in the latest class download, and each file in it that matched no one, with the reason."""

    students: tuple[str, ...] = ()
    unmatched: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class ResultStore:
    folder: Path

    def page(self, student: str) -> Path:
        return self.folder / "students" / student / "feedback.html"

    def _record(self, student: str) -> Path:
        return self.page(student).with_name("result.json")

    def read(self, student: str) -> Result | None:
        try:
            with reading(self._record(student)) as stored:
                return Result.from_json(stored)
        except (FileNotFoundError, DamagedRecord):
            # A result can be made again, so a damaged one is as good as none.
            return None

    def each(self, students: Iterable[str]) -> Iterator[Result]:
        return filter(None, map(self.read, students))

    def write(self, result: Result, page: str, work: Submission | str | None, keep_earlier: bool) -> None:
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
            write_whole(record.with_name("work.txt"), "\ufeff" + _listing(work))
        if isinstance(work, Submission):
            write_whole(record.with_name("submission.zip"), _packed(work))
        write_whole(self.page(result.student), page)
        write_record(record, result.to_json())

    def work(self, result: Result) -> Submission | str | None:
        """What `result` was made from, or None if the copy is gone."""
        try:
            work = result.unreadable or _unpacked(self._record(result.student).with_name("submission.zip"))
        except (FileNotFoundError, zipfile.BadZipFile):
            return None
        return work if isinstance(work, str) or work.digest == result.inputs["submission"] else None

    def last_download(self) -> Download:
        try:
            with reading(self.folder / "download.json") as stored:
                return Download(tuple(stored["students"]), tuple(map(tuple, stored["unmatched"])))
        except (FileNotFoundError, DamagedRecord):
            return Download()

    def write_download(self, download: Download) -> None:
        write_record(self.folder / "download.json", vars(download))


def _listing(work: Submission | str) -> str:
    if isinstance(work, str):
        return work
    program = work.program
    cells = [
        cell.source if program.script else f"# --- {cell.label} ---\n{cell.source}" for cell in program.cells
    ]
    helpers = [
        f"# --- {name} ---\n{data.decode(errors='replace')}"
        for name, data in program.files.items()
        if name.endswith(".py")
    ]
    return "\n\n".join(text.rstrip() for text in [*cells, *helpers]) + "\n"


def _packed(work: Submission) -> bytes:
    program = work.program
    main = {"name": work.name, "script": program.script, "cells": [vars(cell) for cell in program.cells]}
    return zipped(
        {"main.json": json.dumps(main), **{f"files/{name}": data for name, data in program.files.items()}}
    )


def _unpacked(path: Path) -> Submission:
    with zipfile.ZipFile(path) as archive:
        main = json.loads(archive.read("main.json"))
        files = {name.removeprefix("files/"): archive.read(name) for name in archive.namelist()[1:]}
    return Submission(
        main["name"], Program(tuple(Cell(**cell) for cell in main["cells"]), files, main["script"])
    )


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
