"""One student's answers, typed in from paper on a screen that may since have gone out of date."""

from collections.abc import Mapping

from pcagrade.errors import InputError
from pcagrade.exams.fitness import refuse_unless_on_paper
from pcagrade.grading.result import Result
from pcagrade.grading.writing import grade_writing
from pcagrade.records.events import Withdrawn
from pcagrade.workflow.marking.decisions import Conflict
from pcagrade.workflow.marking.live import LiveBooks
from pcagrade.workflow.typing_in import paper_called, typed_answers, typed_handin


def version_of(books: LiveBooks, student: str) -> str:
    return str(len(books.ledger.handins.get(student, ())))


def type_in(
    books: LiveBooks, student: str, paper: str, cells: Mapping[str, str], seen: str, by: str
) -> Result | None:
    """Stores the answers, and gives the result that they will have once `results/` is written.

    With no answers at all, it takes the earlier ones back.
    """
    release, ledger = books.release, books.ledger
    if (sat := paper_called(release, paper.strip() or student)) is None:
        raise InputError(f"No paper has the id {paper!r}. It stands at the top of each page.")
    if not books.suits_paper:
        refuse_unless_on_paper(release)
    if seen != version_of(books, student):
        raise Conflict(f"Someone else has stored answers of {student}'s meanwhile. Look again.")
    if not any(text.strip() for text in cells.values()):
        if not typed_answers(ledger, student):
            raise InputError("There are no answers. For a paper that was handed in blank, type - in one box.")
        books.record([Withdrawn(student=student)], by)
        return None
    handin = typed_handin(release, ledger, student, sat, cells, by_hand=True)
    if handin != ledger.chosen.get(student):
        books.record([handin], by)
    variant = ledger.variant(student)
    result = grade_writing(
        release.scheme.paper(release.papers[variant], student), typed_answers(ledger, student)
    )
    return books.ruled(release, handin, result.on_variant_of(variant))
