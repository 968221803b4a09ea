"""Whose supervised marks lie further below their take-home ones than chance would put them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from pcagrade.maths.arrays import Array, to_figures

# A student who does as their classmates do is listed about this often: half by a topic, half by all.
FALSE_LISTINGS = 0.02
# As shares of the points: how far below is far, and how near a classmate's take-home mark is alike.
FAR, _ALIKE = 0.35, 0.15
# Credit is counted in these steps.
_STEPS = 10


@dataclass(frozen=True)
class Earned:
    """One finished mark. `credit` is the share of the part's points."""

    student: str
    assignment: str
    part: str
    topics: Sequence[str]
    is_supervised: bool
    points: float
    credit: float


@dataclass(frozen=True)
class Gap:
    """`home` and `room` are shares of the points. `chance` is how often classmates with like take-home marks
    do as badly in the room.
    """

    home: float
    room: float
    parts: int
    chance: float

    @property
    def is_far(self) -> bool:
        return self.home - self.room >= FAR


@dataclass(frozen=True)
class Listing:
    student: str
    topic: str
    gap: Gap
    overall: Gap


@dataclass(frozen=True)
class Comparison:
    """`students` have marks of both kinds. `topics` has those topics that do, each with whom it lists."""

    students: int
    topics: dict[str, list[Listing]]

    @property
    def listed(self) -> set[str]:
        return {each.student for listings in self.topics.values() for each in listings}


def compare(marks: Sequence[Earned]) -> Comparison:
    """A short test says little on each topic, so a student's gap over all topics is evidence too."""
    by_topic = defaultdict(list)
    for mark in marks:
        for topic in mark.topics:
            by_topic[topic].append(mark)
    gaps = {topic: found for topic, own in by_topic.items() if (found := dict(_gaps(own)))}
    overall = dict(_gaps(mark for mark in marks if gaps.keys() & set(mark.topics)))

    def listings(topic: str) -> Iterator[Listing]:
        for student, gap in gaps[topic].items():
            whole = overall[student]
            is_rare = gap.chance <= FALSE_LISTINGS / 2 / len(gaps)
            if gap.is_far and (is_rare or (whole.is_far and whole.chance <= FALSE_LISTINGS / 2)):
                yield Listing(student, topic, gap, whole)

    def by_chance(listing: Listing) -> tuple[float, str]:
        return min(listing.gap.chance, listing.overall.chance), listing.student

    return Comparison(len(overall), {topic: sorted(listings(topic), key=by_chance) for topic in gaps})


def _gaps(marks: Iterable[Earned]) -> Iterator[tuple[str, Gap]]:
    at_home, in_the_room = defaultdict[str, list[Earned]](list), defaultdict[str, list[Earned]](list)
    for mark in marks:
        (in_the_room if mark.is_supervised else at_home)[mark.student].append(mark)
    home = {student: _share(at_home[student]) for student in in_the_room if student in at_home}
    # For each part, how many students got each credit, by their take-home percentage.
    counts: dict[tuple[str, str], Array] = defaultdict(lambda: np.zeros((101, _STEPS + 1)))
    for student, share in home.items():
        for mark in in_the_room[student]:
            counts[mark.assignment, mark.part][round(100 * share), _step(mark)] += 1
    for student, share in home.items():
        alike = slice(max(round(100 * (share - _ALIKE)), 0), round(100 * (share + _ALIKE)) + 1)
        own = in_the_room[student]
        totals = reduce(np.convolve, (_odds(counts[m.assignment, m.part][alike].sum(0), m) for m in own))
        chance = float(totals[: sum(map(_step, own)) + 1].sum())
        yield student, Gap(share, _share(own), len(own), min(chance, 1.0))


def _odds(counts: Array, own: Earned) -> Array:
    """Without the student, and with one more right and one more wrong: few classmates prove little."""
    counts[_step(own)] -= 1
    counts[[0, _STEPS]] += 1
    odds: Array = counts / counts.sum()
    return odds


def _step(mark: Earned) -> int:
    return round(_STEPS * mark.credit)


def _share(marks: Sequence[Earned]) -> float:
    return sum(mark.credit * mark.points for mark in marks) / sum(mark.points for mark in marks)


def in_odds(chance: float) -> str:
    return f"1 in {to_figures(1 / chance, 2):,.0f}" if chance > 1e-6 else "under 1 in a million"
