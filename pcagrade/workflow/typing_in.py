"""From answers that were typed in from paper to hand-ins."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.exams.answers import answers_in, as_files, tidied, typed_rows
from pcagrade.exams.fitness import refuse_unless_on_paper
from pcagrade.files import digest_of, unzipped
from pcagrade.ids import match_key
from pcagrade.records.events import Content, HandIn
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release


def typed_handin(
    release: Release, ledger: Ledger, student: str, paper: str, cells: Mapping[str, str], by_hand: bool
) -> HandIn:
    files = as_files(paper, tidied(release.assignment, cells, typed_answers(ledger, student)))
    name, code = ledger.archive.keep_files(files), digest_of(*files.values())
    return HandIn(student=student, files=name, code=code, content=Content.WORK, paper=paper, by_hand=by_hand)


def typed_answers(ledger: Ledger, student: str) -> dict[str, str]:
    """Those that stand, by the answer's name."""
    handin = ledger.standing(student)
    stored = ledger.archive.files(handin.work) if handin and handin.paper else None
    return answers_in(unzipped(stored)) if stored else {}


def paper_called(release: Release, text: str) -> str | None:
    if student := release.roster.find(text):
        return student.id
    spare = re.sub(r"[\W_]*(\d+)$", r"-\1", match_key(text))
    return spare if spare in release.papers else None


@dataclass
class TypedTable:
    """`emptied` names those whose row had answers and now has none. `unmatched` has rows and reasons."""

    handins: list[HandIn] = field(default_factory=list)
    emptied: list[str] = field(default_factory=list)
    unmatched: list[tuple[str, str]] = field(default_factory=list)


def typed_table(release: Release, ledger: Ledger, path: Path, only: str | None) -> TypedTable:
    """Of the whole class, or `only` of this student."""
    refuse_unless_on_paper(release)
    table, handins, lines, empty = TypedTable(), dict[str, HandIn](), dict[str, int](), set[str]()
    for row in typed_rows(path, release.assignment):
        found, has_answers = _sitter(release, row.who), any(row.cells.values())
        if isinstance(found, str):
            table.unmatched += [(f"{path.name}, line {row.line}", found)] * has_answers
        elif only in (None, student := found[0]) and not has_answers:
            empty.add(student)
        elif only in (None, student):
            try:
                handin = typed_handin(release, ledger, *found, row.cells, by_hand=only is not None)
            except InputError as error:
                raise InputError(f"{path}, line {row.line}: {error}") from error
            if handins.setdefault(student, handin) != handin:
                raise InputError(
                    f"{path}, lines {lines[student]} and {row.line} both hold answers of {student}. Keep one."
                )
            lines[student] = row.line
    table.handins += handins.values()
    # A table that shares no row with what is stored is another typist's share of the class.
    if only or any(handin in ledger.handins.get(student, ()) for student, handin in handins.items()):
        typed = (ledger.standing(student) for student in sorted(empty - handins.keys()))
        table.emptied += [
            each.student for each in typed if each and each.paper and (only or not each.by_hand)
        ]
    if not (handins or table.emptied):
        why = f" As for {': '.join(table.unmatched[0])}." if table.unmatched and not only else ""
        raise InputError(f"{path} has no answers of {only or 'anyone on the roster'}.{why}")
    return table


def _sitter(release: Release, text: str) -> tuple[str, str] | str:
    """The student and the id on the paper that they sat, or why that is not known."""
    if student := release.roster.find(text):
        return student.id, student.id
    if paper := paper_called(release, text):
        return f"nobody is named for this spare paper. Write “ID on {paper}” there"
    who, *rest = re.split(r"\s+on\s+", text, maxsplit=1, flags=re.IGNORECASE)
    if (student := release.roster.find(who)) is None:
        return f"{who!r} is not on the roster. Mend the id, or add the student and release again"
    paper = paper_called(release, rest[0])
    return (student.id, paper) if paper else f"no paper has the id {rest[0]!r}"
