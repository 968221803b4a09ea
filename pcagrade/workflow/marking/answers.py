"""One part across the class, with the answers that are the same in kind side by side."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

from pcagrade.feedback.markup import STATUS_WORDS
from pcagrade.grading.result import PartResult
from pcagrade.parts.verdicts import Cause, Hold, Status
from pcagrade.records.standings import Standing
from pcagrade.reports.review import Kind
from pcagrade.workflow.marking.live import LiveBooks

_PLACE = re.compile(r"\S+\.(?:py|ipynb)\b|\b(?:cell|line) \d+")
_FOR_A_PERSON = (Status.MANUAL, Status.GRADER_ERROR)


@dataclass(frozen=True, eq=False)
class Answer:
    """`waits` says why it needs a person now. One that `was_for_a_person` keeps its place once it is marked.

    Answers of one `kind` can be given one mark. Several kinds may stand under one `heading`.
    """

    student: str
    mark: PartResult
    waits: Kind | None
    was_for_a_person: bool
    heading: str
    kind: str
    rank: int


@dataclass
class _Line:
    """A part's answers in order, as of so many of the books' `changes`."""

    answers: list[Answer]
    places: dict[str, int]
    changes: int


def answers_to(books: LiveBooks, part: str) -> list[Answer]:
    """Those for a person come first, then the wrong ones, each with the commonest kinds ahead."""
    line: _Line = books.derived.setdefault(part, _Line([], {}, 0))
    news = {
        each: _answer_of(books, books.standing_of(each), part) for each in {*books.changes[line.changes :]}
    }
    line.changes = len(books.changes)
    # A mark moves no answer, so a save need not sort the class.
    old = {each: line.answers[line.places[each]] for each in news if each in line.places}
    if all(_place(new) == _place(old.get(each)) for each, new in news.items()):
        for new in filter(None, news.values()):
            line.answers[line.places[new.student]] = new
    else:
        kept = (each for each in line.answers if each.student not in news)
        line.answers = _in_order(
            sorted([*kept, *filter(None, news.values())], key=lambda e: books.handles[e.student])
        )
        line.places = {each.student: at for at, each in enumerate(line.answers)}
    return line.answers


def _place(answer: Answer | None) -> object:
    return answer and (answer.rank, answer.heading, answer.kind)


def _in_order(answers: list[Answer]) -> list[Answer]:
    headings, kinds = Counter(each.heading for each in answers), Counter(each.kind for each in answers)
    first = {kind: at for at, kind in enumerate(kinds)}

    def place(each: Answer) -> tuple[object, ...]:
        return each.rank, -headings[each.heading], each.heading, -kinds[each.kind], first[each.kind]

    return sorted(answers, key=place)


def _answer_of(books: LiveBooks, standing: Standing, part: str) -> Answer | None:
    """None where there is nothing to look at."""
    result, student = standing.result, standing.student.id
    if result is None or (mark := next((each for each in result.parts if each.id == part), None)) is None:
        return None
    revisions, holds, verdict = books.ledger.decisions[student].get(part), _holds(mark), mark.verdict
    if result.unreadable and not (revisions and revisions.all):
        return None
    waits = None
    if revisions and revisions.clashing:
        waits = Kind.TWO_MARKS
    elif standing.lateness.excused or result.out_of_date:
        waits = None
    elif mark.manual:
        waits = Kind.ANSWER_CHANGED if mark.manual_is_stale else None
    elif holds or verdict.status is Status.MANUAL:
        waits = Kind.HELD if holds else Kind.TO_MARK
    was_for_a_person = bool(waits or holds or mark.manual or verdict.status is Status.MANUAL)
    rank = 0 if holds or verdict.status in _FOR_A_PERSON else 1 if verdict.credit < 1 else 2
    kind = repr(_kind(books, student, mark))
    return Answer(student, mark, waits, was_for_a_person, _heading(books, mark), kind, rank)


def _holds(mark: PartResult) -> list[Hold]:
    return [hold for hold in mark.holds if not hold.cause.is_of_the_hand_in]


def _heading(books: LiveBooks, mark: PartResult) -> str:
    if holds := _holds(mark):
        return f"Held: {holds[0].cause}"
    known = books.release.assignment.misconceptions
    titles = (known[code].title if code in known else code for code in mark.verdict.mistakes)
    plain = "Written answers" if mark.verdict.status is Status.MANUAL else STATUS_WORDS[mark.verdict.status]
    return "; ".join(titles) or plain


def _kind(books: LiveBooks, student: str, mark: PartResult) -> object:
    part, verdict, holds = books.release.assignment.parts[mark.id], mark.verdict, _holds(mark)
    is_unread = any(hold.cause in (Cause.MISPLACED, Cause.NOTATION, Cause.FIGURE) for hold in holds)
    # Only a person can tell what these say. Even the same essay may be right for one student's numbers alone.
    if is_unread or verdict.status in _FOR_A_PERSON or (part.by_hand and mark.answer):
        return student
    reasons = [_placeless(hold.message) for hold in holds]
    if verdict.credit == 1:
        return reasons
    behaviour = verdict.mistakes or (_placeless(verdict.message), verdict.kinds, verdict.example)
    return reasons, verdict.status, verdict.credit, behaviour, mark.answer.split() if part.is_written else ()


@lru_cache(maxsize=4096)
def _placeless(message: str) -> str:
    return _PLACE.sub("", message)
