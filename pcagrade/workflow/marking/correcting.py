"""Trying a correction on the class, and writing it into the assignment's settings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import tomlkit
from tomlkit.items import Array

from pcagrade.course.corrections import Correction
from pcagrade.course.settings import read_text
from pcagrade.files import digest_of, write_whole
from pcagrade.grading.result import Result
from pcagrade.parts.base import Remedy
from pcagrade.release.stored import Release
from pcagrade.workflow.marking.decisions import Conflict
from pcagrade.workflow.marking.live import LiveBooks


@dataclass(frozen=True)
class Shift:
    """One student's result, before and after."""

    before: Result
    after: Result

    @property
    def parts(self) -> list[str]:
        pairs = zip(self.before.parts, self.after.parts, strict=True)
        return [a.id for a, b in pairs if (a.provisional, a.is_final) != (b.provisional, b.is_final)]


@dataclass(frozen=True)
class Choice:
    """Something that a correction may name, and the number of students whom it concerns."""

    name: str
    text: str
    students: int


def choices(books: LiveBooks, part_id: str, remedy: Remedy) -> list[Choice]:
    """The commonest first."""
    release, counts = books.release, Counter[str]()
    assignment, part = release.assignment, release.assignment.parts[part_id]
    texts = dict(part.choices(remedy, assignment.answers[part_id]))
    for result in _automatic(books) if texts else ():
        counts.update(code for each in result.parts if each.id == part_id for code in each.verdict.mistakes)
        if remedy is Remedy.VOID_STATEMENT:
            variant = release.scheme.variant(release.papers[result.variant], assignment.exercise_of(part_id))
            drawn = part.drawn_choices(variant.stated)
            texts |= {name: text for name, text in drawn.items() if texts.get(name) == ""}
            counts.update(drawn.keys())
    return sorted((Choice(n, text, counts[n]) for n, text in texts.items()), key=lambda each: -each.students)


def _automatic(books: LiveBooks) -> Iterator[Result]:
    handins = (standing.handin for standing in books.standings() if standing.handin)
    return filter(None, map(books.automatic_result, handins))


def shifts(books: LiveBooks, corrections: Sequence[Correction]) -> list[Shift]:
    """Whose marks would move if the assignment had these corrections. Nothing is stored."""
    release, found = _with(books.release, corrections), []
    for standing in books.standings():
        handin, before = standing.handin, standing.result
        if handin and before and (automatic := books.automatic_result(handin)):
            shift = Shift(before, books.ruled(release, handin, automatic))
            totals = [(each.provisional, each.max_score) for each in (before, shift.after)]
            found += [shift] * (bool(shift.parts) or totals[0] != totals[1])
    return found


def _with(release: Release, corrections: Sequence[Correction]) -> Release:
    settings = release.assignment.settings.model_copy(update={"corrections": tuple(corrections)})
    changed = replace(release, assignment=replace(release.assignment, settings=settings))
    changed.check_corrections()
    return changed


def version_of(books: LiveBooks) -> str:
    return digest_of(books.release.assignment.settings)


def revised(books: LiveBooks, added: Correction | None, removed: int | None) -> list[Correction]:
    kept = [each for at, each in enumerate(books.release.assignment.corrections) if at != removed]
    return [*kept, *filter(None, [added])]


def apply(books: LiveBooks, seen: str, added: Correction | None, removed: int | None) -> None:
    """Adds one correction, or removes the one in that place. The rest of the file stays as it was written."""
    if seen != version_of(books):
        raise Conflict("The assignment's settings have changed meanwhile. Look again at who would move.")
    _with(books.release, revised(books, added, removed))
    file = books.course.assignment_file(books.name)
    document = tomlkit.parse(read_text(file).rstrip() + "\n\n")
    listed = document.setdefault("corrections", tomlkit.aot())
    if removed is not None:
        del listed[removed]
    if added:
        entry = tomlkit.inline_table() if isinstance(listed, Array) else tomlkit.table()
        entry.update(added.model_dump(mode="json", exclude_defaults=True))
        listed.append(entry)
    if not listed:
        del document["corrections"]
    write_whole(file, tomlkit.dumps(document).rstrip() + "\n", durable=True)
