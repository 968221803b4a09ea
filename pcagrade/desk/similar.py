"""Two similar hand-ins, side by side."""

from collections.abc import Callable, Iterator
from itertools import groupby

from flask import Blueprint, abort, request

from pcagrade.desk.context import Mask, books, page, student_at
from pcagrade.desk.queue import cards
from pcagrade.similarity.findings import MODEL
from pcagrade.similarity.sides import Pieces, side_by_side

screens = Blueprint("similar", __name__)
_MOST_PAIRS_LISTED, _MOST_MASKED = 45, 30


@screens.get("/similar/<handle>")
def show(handle: str) -> str:
    """Beside the `other` student's work, or with none beside the model solution."""
    student, findings = student_at(handle), books().similar()
    other = student_at(request.args["other"]) if "other" in request.args else MODEL
    pairs = ((group, pair) for group in findings.groups for pair in group.pairs)
    group, pair = next(
        (each for each in pairs if (each[1].student, each[1].other) == (student, other)), None
    ) or abort(404, "These two are not flagged any more. Go back to the queue.")
    masks = {each: Mask(each, "names" in request.args) for each in group.students}

    # A copy may hold the name of another in the group.
    named = [masks[each] for each in (student, other, *group.students[:_MOST_MASKED]) if each in masks]

    def masked(text: str) -> str:
        for mask in named:
            text = mask(text)
        return text

    return page(
        "similar",
        group=group,
        pair=pair,
        listed=group.pairs[: None if "all" in request.args else _MOST_PAIRS_LISTED],
        masks=masks,
        rows=[
            (row.place, [_hidden(side, masked) for side in (row.left, row.right)])
            for row in side_by_side(books().comparison, findings, group, pair)
        ],
        cards=cards(each for each in books().concerns() if each.group == group),
    )


def _hidden(pieces: Pieces, masked: Callable[[str], str]) -> Pieces:
    """A name may lie across the edge of a shared passage, so a text that has one is marked by whole lines."""
    whole = "".join(text for text, _ in pieces)
    if masked(whole) == whole:
        return [
            ("".join(text for text, _ in run), kind) for kind, run in groupby(pieces, lambda each: each[1])
        ]
    return [(masked(line), is_shared) for line, is_shared in _lines(pieces)]


def _lines(pieces: Pieces) -> Iterator[tuple[str, bool]]:
    line, has_shared = "", False
    for text, is_shared in pieces:
        for part in text.splitlines(keepends=True):
            line, has_shared = line + part, has_shared or is_shared
            if part.endswith("\n"):
                yield line, has_shared
                line, has_shared = "", False
    yield line, has_shared
