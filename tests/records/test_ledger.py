"""Which hand-in stands, over every short history of one student's."""

from datetime import datetime
from itertools import product
from pathlib import Path

import pytest

from pcagrade.records.archive import Archive
from pcagrade.records.events import Content, HandIn
from pcagrade.records.ledger import Carried, Ledger
from pcagrade.roster.people import Roster, Student
from pcagrade.workflow.receiving import Receipt

ROSTER = Roster("id", (Student("ada", "", {}),))


def handin(name, content=Content.WORK, day=None, by_hand=False):
    at = day and datetime(2026, 10, day)
    return HandIn(student="ada", files=name, code=name, content=content, submitted_at=at, by_hand=by_hand)


def downloads(timed):
    kinds = (Content.WORK, Content.UNREADABLE, Content.WORK, Content.FOREIGN, Content.BLANK)
    return [handin(f"day {day}", kind, day if timed else None) for day, kind in enumerate(kinds, 1)]


MENDED = handin("mended", by_hand=True)


def standing_after(history):
    receipt = Receipt(
        Ledger(Archive(Path("/nonexistent/records/pca")), ROSTER, lambda part: (), {}, Carried())
    )
    for each in history:
        receipt.take(each)
    return receipt.ledger.standing("ada")


def names(history):
    return [each.code for each in history]


def histories(timed):
    return (
        history for length in range(1, 5) for history in product([*downloads(timed), MENDED], repeat=length)
    )


@pytest.mark.parametrize("timed", [True, False])
def test_grading_an_earlier_download_again_changes_nothing(timed):
    for history in histories(timed):
        before = standing_after(history)
        for again in set(history) - {MENDED}:
            # With no times, readable work may come back in place of a file that could not be read.
            may_move = not timed and (before.content, again.content) == (Content.UNREADABLE, Content.WORK)
            assert may_move or standing_after([*history, again]) == before, names([*history, again])


@pytest.mark.parametrize("timed", [True, False])
def test_a_file_that_answers_nothing_never_hides_work(timed):
    for history in histories(timed):
        if any(each.content is Content.WORK for each in history):
            assert standing_after(history).content in (Content.WORK, Content.UNREADABLE), names(history)


def test_with_times_the_order_of_the_downloads_does_not_matter():
    for history in histories(timed=True):
        if MENDED not in history:
            in_order = sorted(history, key=lambda each: each.submitted_at)
            assert standing_after(history) == standing_after(in_order), names(history)
