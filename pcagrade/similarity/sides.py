"""A flagged pair's work side by side, with the passages that they share."""

from collections import Counter
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass

import numpy as np

from pcagrade.similarity.comparing import Comparison
from pcagrade.similarity.features import Passage
from pcagrade.similarity.findings import MODEL, Findings, Group, Pair

# What more of the other classmates have than this is not worth pointing out.
_COMMON = 0.1
_MOST_SHOWN = 20_000

# Pieces of a text, each with whether it is shared.
Pieces = list[tuple[str, bool]]


@dataclass(frozen=True)
class Sides:
    place: str
    left: Pieces
    right: Pieces


def side_by_side(comparison: Comparison, findings: Findings, group: Group, pair: Pair) -> list[Sides]:
    """Each answer in which either has something shared, the strongest evidence first."""
    left = comparison.passages(pair.student, findings.works[pair.student])
    is_model = pair.other == MODEL
    right = (
        comparison.model_passages()
        if is_model
        else comparison.passages(pair.other, findings.works[pair.other])
    )
    shared = (_features(left) & _features(right)) - {*comparison.handout_features.tolist()}
    if not pair.is_the_same:
        others = [
            p for student, p in comparison.profiles(findings.works).items() if student not in group.students
        ]
        listed = np.fromiter(shared, np.int64)
        holders = Counter(
            number for each in others for number in each.hashes[np.isin(each.hashes, listed)].tolist()
        )
        shared -= {number for number, count in holders.items() if count > max(_COMMON * len(others), 1)}
        shared -= set() if is_model else {*comparison.model_features.tolist()}
    places = dict.fromkeys([*pair.places, *comparison.layout.places])
    rows = (
        Sides(place, *(_pieces([e for e in side if e.place == place], shared) for side in (left, right)))
        for place in places
    )
    return [row for row in rows if any(is_shared for _, is_shared in (*row.left, *row.right))]


def _features(passages: Iterable[Passage]) -> set[int]:
    return {run[0] for each in passages for run in (*each.structure, *each.wording)}


def _pieces(passages: Sequence[Passage], shared: Set[int]) -> Pieces:
    """A passage with no features, such as an import or a typed value, is left out."""
    pieces: Pieces = []
    room = _MOST_SHOWN
    for passage in (each for each in passages if each.structure or each.wording):
        if room <= 0:
            return [*pieces, ("[The rest is in the whole notebook.]", False)]
        text, free = passage.text[:room], 0
        room -= len(passage.text)
        for start, end in sorted(
            run[1:] for run in (*passage.structure, *passage.wording) if run[0] in shared
        ):
            if end > free:
                pieces += (text[free:start], False), (text[max(start, free) : end], True)
                free = end
        pieces.append((f"{text[free:]}\n\n", False))
    return [piece for piece in pieces if piece[0]]
