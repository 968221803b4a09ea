"""From one student's files to a hand-in, and whether they answer this assignment at all."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from pcagrade.course.assignment import Assignment
from pcagrade.errors import InputError
from pcagrade.files import digest_of
from pcagrade.intake.archives import FileLimits, UnreadableSubmission
from pcagrade.intake.folders import Delivery
from pcagrade.intake.submission import Submission
from pcagrade.records.events import (
    Content,
    HandIn,
)
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release

# In a smaller download, a few mishaps can make up all of it.
_FEWEST_FOR_A_VERDICT = 8


def unreadable(problem: str, **facts: Any) -> HandIn:
    return HandIn(files=None, code=digest_of(problem), content=Content.UNREADABLE, problem=problem, **facts)


def facts_of(delivery: Delivery | HandIn) -> dict[str, Any]:
    return {name: getattr(delivery, name) for name in ("student", "submitted_at", "late_flag", "attempt")}


def delivered(release: Release, ledger: Ledger, delivery: Delivery) -> tuple[HandIn, str | None]:
    """Files that are in doubt are kept too, for a person to choose from."""
    handin, other = handin_from(release, ledger, delivery.files, **facts_of(delivery))
    with suppress(UnreadableSubmission):
        if delivery.problem and delivery.members:
            files = replace(delivery, problem=None).files(release.assignment.settings.files)
            return handin.model_copy(update={"files": ledger.archive.keep_files(files)}), other
    return handin, other


def work_among(release: Release, ledger: Ledger, strays: Mapping[str, Delivery]) -> dict[str, HandIn]:
    """Nothing else is kept, since a folder that was given by mistake may hold anything."""
    anyone, kept = next(iter(release.entries.values())), dict[int, HandIn]()
    for key, stray in {id(each): each for each in strays.values()}.items():
        with suppress(UnreadableSubmission):
            files = stray.files(release.assignment.settings.files)
            work = release.scheme.read_work(anyone, files)
            if not isinstance(work, str) and _content_of(work, release.assignment) is Content.WORK:
                name, typed = ledger.archive.keep_files(files), work.typed_start[1]
                kept[key] = HandIn(
                    files=name, code=work.digest, content=Content.WORK, typed_id=typed, **facts_of(stray)
                )
    return {name: kept[id(stray)] for name, stray in sorted(strays.items()) if id(stray) in kept}


def handin_from(
    release: Release, ledger: Ledger, read: Callable[[FileLimits], dict[str, bytes]], **facts: Any
) -> tuple[HandIn, str | None]:
    """The hand-in, and the other assignment whose handout it is, if it is one."""
    handin, student = partial(HandIn, **facts), facts["student"]
    try:
        files = read(release.assignment.settings.files)
    except UnreadableSubmission as reason:
        return unreadable(str(reason), **facts), None
    name = ledger.archive.keep_files(files)
    known = next((old for old in ledger.handins.get(student, ()) if old.files == name), None)
    if known and known.content is Content.WORK:
        return handin(files=name, code=known.code, content=known.content, typed_id=known.typed_id), None
    work = release.scheme.read_work(release.entries[student], files)
    if isinstance(work, str):
        return handin(files=name, code=digest_of(work, name), content=Content.UNREADABLE), None
    other = work.typed_start[0] if work.typed_start[0] != release.assignment.name else None
    content = Content.FOREIGN if other else _content_of(work, release.assignment)
    return handin(files=name, code=work.digest, content=content, typed_id=work.typed_start[1]), other


def _content_of(work: Submission, assignment: Assignment) -> Content:
    code = work.program.code
    words = Counter(re.findall(r"\w+", re.sub(r"(?m)^\s*#.*|\.(check|show)\(.*", "", code)))
    named = [part for part in assignment.parts.values() if words[part.name] and part.starter]
    if any(note.answers and note.text for note in work.notes) or any(
        words[part.name] > 1 or f"{part.starter}\n" not in f"{code}\n" for part in named
    ):
        return Content.WORK
    return Content.BLANK if named or work.typed_start[0] else Content.FOREIGN


def refuse_another_download(
    release: Release, ledger: Ledger, path: Path | str, read: list[tuple[HandIn, str | None]]
) -> None:
    handins, others = zip(*read, strict=True)
    name, count = release.assignment.name, Counter(handin.content for handin in handins)
    answering, foreign = count[Content.WORK], count[Content.FOREIGN]
    standing = (ledger.standing(handin.student) for handin in handins)
    displaced = sum(bool(old and old.content is Content.WORK and not old.by_hand) for old in standing)
    if (
        (foreign >= max(2, len(handins) / 2) and 5 * answering <= len(handins))
        or (len(handins) >= _FEWEST_FOR_A_VERDICT and 10 * answering <= len(handins))
        or (not answering and displaced >= 2)
    ):
        ((other, _),) = Counter(others).most_common(1)
        found = f"The work in {path} is for {other}, not {name}"
        if other is None:
            found = f"Only {answering} of the {len(handins)} hand-ins in {path} answer any part of {name}"
        raise InputError(f"{found}. Check which download it is. Nothing was stored.")
