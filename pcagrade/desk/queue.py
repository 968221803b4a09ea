"""The one queue of all that needs a person, and the cures that are not marks."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from flask import Blueprint, Response, request

from pcagrade.desk.context import books, desk, marker, page, saved
from pcagrade.desk.work import Files
from pcagrade.errors import InputError
from pcagrade.files import digest_of
from pcagrade.records.events import HandIn
from pcagrade.reports.review import Concern, Kind
from pcagrade.roster.people import Student
from pcagrade.workflow import grading
from pcagrade.workflow.marking import decisions
from pcagrade.workflow.marking.answers import answers_to
from pcagrade.workflow.moves import Move

screens = Blueprint("queue", __name__)
_OF_A_PART = (Kind.TO_MARK, Kind.TWO_MARKS, Kind.ANSWER_CHANGED)
_FOR_THE_GRADER = (Kind.GRADER_ERROR, Kind.NOT_GRADED_YET, Kind.OUT_OF_DATE)
_MOST_CARDS, _MOST_MOVES_SAID = 12, 5


@dataclass(frozen=True)
class Card:
    """A concern about a whole hand-in or a file, with what its cures need."""

    concern: Concern

    @property
    def key(self) -> str:
        return digest_of(self.concern.kind, self.concern.subject, self.concern.about, self.concern.hold)

    @property
    def files(self) -> Files | None:
        ledger, subject = books().ledger, self.concern.subject
        if self.concern.kind is Kind.UNMATCHED:
            handin = ledger.unmatched.kept.get(subject)
        else:
            handin = (
                ledger.handins[subject][-1]
                if self.concern.kind is Kind.PASSED_OVER
                else ledger.standing(subject)
            )
        return Files.of(handin) if handin else None

    @property
    def likely_owner(self) -> Student | None:
        stray = books().ledger.unmatched.kept.get(self.concern.subject)
        return books().release.roster.find(stray.typed_id or "") if stray else None

    @property
    def evidence(self) -> list[tuple[str, float, float, float]]:
        """Each number that fits a classmate: the part, the answer, their own key and the classmate's."""
        match, result = self.concern.match, books().stored_result(self.concern.subject)
        if not (match and result):
            return []
        own, other = (books().release.papers[each].keys() for each in (result.variant, match.source))
        return [(part, result.part(part).value, own[part].value, other[part].value) for part in match.parts]


def cards(concerns: Iterable[Concern]) -> list[Card]:
    """What belongs to one part is cured where that part is marked."""
    return [
        Card(each)
        for each in concerns
        if each.kind not in (*_OF_A_PART, *_FOR_THE_GRADER)
        and not (each.hold and not each.hold.cause.is_of_the_hand_in)
    ]


@screens.get("/")
def show() -> str:
    concerns, standings = books().concerns(), books().standings()
    waiting = {}
    for part in books().release.assignment.parts:
        answers = answers_to(books(), part)
        if why := Counter(
            each.heading if each.waits is Kind.HELD else each.waits for each in answers if each.waits
        ):
            waiting[part] = why
    return page(
        "queue",
        waiting=waiting,
        states=Counter(each.state for each in standings),
        may_retry=sum(bool(each.result and each.result.may_yield_to_retry) for each in standings),
        ungraded=[each for each in concerns if each.kind in _FOR_THE_GRADER],
        sections=[
            (kind, list(group)) for kind, group in groupby(cards(concerns), lambda card: card.concern.kind)
        ],
        most=None if "all" in request.args else _MOST_CARDS,
        standings=standings,
    )


def _concern() -> Concern:
    found = (card.concern for card in cards(books().concerns()) if card.key == request.form["card"])
    if (concern := next(found, None)) is None:
        raise decisions.Conflict("This has changed or been dealt with meanwhile. Look again.")
    return concern


@screens.post("/dismiss")
def dismiss() -> Response:
    return saved(
        "Saved: it has been looked at.",
        decisions.dismiss(books(), _concern(), request.form["note"], marker()),
    )


@screens.post("/settle")
def settle() -> Response:
    return saved("Saved: the provisional marks stand.", decisions.settle_hold(books(), _concern(), marker()))


@screens.post("/assign")
def assign() -> Response:
    student = books().student(request.form["student"].strip())
    files = Card(_concern()).files
    if files is None or not files.data:
        raise InputError("No copy of this file is stored. Upload it on its owner's page.")
    return regraded(student, files.data, files.handin)


@screens.post("/reassign")
def reassign() -> Response:
    if (match := _concern().match) is None:
        raise InputError("These answers fit no classmate's numbers.")
    decisions.reassign(books(), match.student, match.source, marker())
    return grade()


@screens.post("/grade")
def grade() -> Response:
    return saved(_moved("Graded.", desk().run(grading.grade_class, books().name).update.moves))


@screens.post("/retry")
def retry() -> Response:
    extras = request.form["with"].replace(", ", " ").split()
    done = desk().run(grading.retry, books().name, None, extras)
    tried = (
        f"Tried with {'; and with '.join(done.tried)}."
        if done.tried
        else "Nothing is held that this could mend."
    )
    return saved(_moved(" ".join([tried, *done.failures]), done.moves, "names" in request.form))


def regraded(student: str, files: Mapping[str, bytes], like: HandIn | None) -> Response:
    done = desk().run(grading.grade_files, books().name, student, dict(files), like, marker())
    return saved(_moved(f"Saved, and graded as the work of {student}.", done.moves))


def _moved(opening: str, moves: Sequence[Move], by_name: bool = True) -> str:
    if by_name and len(moves) <= _MOST_MOVES_SAID:
        return " ".join([opening, *(f"{move}." for move in moves)])
    return f"{opening} Students whose marks moved: {len({move.after.student for move in moves})}."
