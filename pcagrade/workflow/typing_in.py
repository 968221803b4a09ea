"""From answers that were typed in from paper to hand-ins."""

import re
from collections.abc import Mapping
from pathlib import Path

from pcagrade.errors import InputError
from pcagrade.exams.answers import answers_in, as_files, typed_rows
from pcagrade.exams.fitness import refuse_unless_on_paper
from pcagrade.files import digest_of, unzipped
from pcagrade.ids import match_key
from pcagrade.records.events import Content, HandIn
from pcagrade.records.ledger import Ledger
from pcagrade.release.stored import Release


def typed_handin(
    release: Release, ledger: Ledger, student: str, paper: str, answers: Mapping[str, str], by_hand: bool
) -> HandIn:
    files = as_files(release.assignment, paper, answers)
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


def typed_table(
    release: Release, ledger: Ledger, path: Path, only: str | None
) -> tuple[list[HandIn], list[tuple[str, str]]]:
    """The hand-ins, or `only` this student's, and each row that is nobody's with the reason."""
    refuse_unless_on_paper(release)
    handins, lines, unmatched = dict[str, HandIn](), dict[str, int](), []
    for row in typed_rows(path, release.assignment):
        found = _sitter(release, row.who)
        if isinstance(found, str):
            unmatched.append((f"{path.name}, line {row.line}", found))
        elif only in (None, student := found[0]):
            handin = typed_handin(release, ledger, *found, row.answers, by_hand=only is not None)
            if handins.setdefault(student, handin) != handin:
                raise InputError(
                    f"{path}, lines {lines[student]} and {row.line} both hold answers of {student}. Keep one."
                )
            lines[student] = row.line
    if not handins:
        why = f" As for {unmatched[0][0]}: {unmatched[0][1]}." if unmatched and not only else ""
        raise InputError(f"{path} has no answers of {only or 'anyone on the roster'}.{why}")
    return list(handins.values()), unmatched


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
