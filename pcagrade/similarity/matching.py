"""Which profiles share more than chance explains. An index proposes a few classmates for each, so the
cost grows with the class and not with its pairs.

Evidence is in the manner of a log of odds, but its scale is set by trial: it is no probability.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcagrade.similarity.features import MOST_NUMBERS, Aspect, Profile

Numbers = NDArray[Any]

# Each student is compared with so many classmates, and with the likeliest one for each answer.
CLOSEST = 10
# The index is asked for the rarest features of each answer, and gives a few of the holders of each.
_RAREST, _HOLDERS = 24, 12
# A small class cannot show what is common, so it counts as if it had so many more students.
_UNSEEN = 20
# Hand-ins of this size that share this much of their structure count as one source of a feature.
_FAMILY_SIZE, _FAMILY_SHARE = 120, 0.7
# By aspect: the shares of an answer at which it starts to count and counts fully; the features that are
# free; how many more make a unit of evidence; and the most units.
_SCALES = {
    Aspect.STRUCTURE: (0.1, 1.0, 6, 15, 2),
    Aspect.WORDING: (0.2, 0.7, 10, 10, math.inf),
    Aspect.NUMBERS: (0.0, 1.0, 0, MOST_NUMBERS, 1),
}
_SLIP = 0.25
# The model is the plainest solution, which honest work comes closest to.
_FOR_THE_MODEL = 1.5
_FEATURES_FOR_A_POINT = 12


def threshold(size: int) -> float:
    """It grows with the number of pairs, each of which could be a coincidence."""
    return max(13.0, 0.7 + 1.5 * math.log(max(math.comb(size, 2), 1)))


@dataclass(frozen=True)
class Likeness:
    """Of the profiles with these numbers. `shares` holds, by slot, the share of each answer that counts."""

    one: int
    other: int
    evidence: float
    shares: Mapping[int, float]
    slips: tuple[str, ...] = ()
    is_the_same: bool = False


class Index:
    """`given` holds the features that say nothing: those of the handout and of the model solution."""

    def __init__(self, profiles: Sequence[Profile], given: Numbers, slots: int) -> None:
        self._profiles, self._slot_count, self.size = profiles, slots, len(profiles)
        hashes = np.concatenate([each.hashes for each in profiles])
        owners = np.repeat(np.arange(self.size, dtype=np.int32), [len(each.hashes) for each in profiles])
        known, features = np.unique(hashes, return_inverse=True)
        counts = ~np.isin(known, given)[features]
        features, owners = features[counts], owners[counts]
        bounds = np.searchsorted(owners, np.arange(1, self.size))
        self._features = np.split(features, bounds)
        self._slots = np.split(np.concatenate([each.slots for each in profiles])[counts], bounds)
        # The holders of each feature, one list after another, and each student's own places in those lists.
        order = np.argsort(features, kind="stable")
        self._holders, self._counts = owners[order], np.bincount(features, minlength=len(known))
        self._starts = np.cumsum(self._counts) - self._counts
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        self._places = np.split(places, bounds)
        self._scratch = np.full(len(known), -1)
        self._near = [self._candidates(one) for one in range(self.size)]
        families = self._families()
        self._sources = len(set(families))
        pairs = features[order] * self.size + np.array(families)[self._holders]
        pairs.sort()
        firsts = pairs[np.diff(pairs, prepend=-1) > 0]
        self._weights = rarity(np.bincount(firsts // self.size, minlength=len(known)) - 2, self._sources - 2)

    def _candidates(self, one: int) -> Numbers:
        features, slots = self._features[one], self._slots[one]
        shared = np.flatnonzero(self._counts[features] > 1)
        shared = shared[np.lexsort((self._counts[features[shared]], slots[shared]))]
        asked = shared[np.arange(len(shared)) - np.searchsorted(slots[shared], slots[shared]) < _RAREST]
        counts, starts = self._counts[features[asked], None], self._starts[features[asked], None]
        # Those who follow this student in each list: the members of a big group thus form a chain.
        steps = np.arange(1, _HOLDERS + 1)
        rows, columns = np.nonzero(steps < counts)
        holders = self._holders[starts + (self._places[one][asked, None] - starts + steps) % counts]
        keys, which = np.unique(
            holders[rows, columns] * np.int64(self._slot_count) + slots[asked][rows], return_inverse=True
        )
        votes = np.bincount(which, np.log((self.size + _UNSEEN) / counts[rows, 0]) ** 2)
        others, in_slot = np.divmod(keys, self._slot_count)
        by_votes = np.argsort(-votes, kind="stable")
        best_in_slot = others[by_votes[np.unique(in_slot[by_votes], return_index=True)[1]]]
        names, which = np.unique(others, return_inverse=True)
        return np.union1d(
            names[np.argsort(-np.bincount(which, votes), kind="stable")[:CLOSEST]], best_in_slot
        )

    def _shared(self, one: int, others: Sequence[int]) -> tuple[Numbers, Numbers]:
        """For each feature that one of the others has too: which of them, and which of this one's."""
        own, theirs = self._features[one], [self._features[other] for other in others]
        self._scratch[own] = np.arange(len(own))
        found = self._scratch[np.concatenate([own[:0], *theirs])]
        self._scratch[own] = -1
        shared = np.flatnonzero(found >= 0)
        return np.searchsorted(np.cumsum([len(each) for each in theirs]), shared, "right"), found[shared]

    def _families(self) -> list[int]:
        """Without these, a file that many hand in would make its own features common."""
        sizes = np.array([np.count_nonzero(_is_structure(slots)) for slots in self._slots])
        links = []
        for one in np.flatnonzero(sizes >= _FAMILY_SIZE).tolist():
            near = self._near[one]
            which, features = self._shared(one, near.tolist())
            shared = np.bincount(which[_is_structure(self._slots[one][features])], minlength=len(near))
            is_kin = (shared >= _FAMILY_SHARE * sizes[one]) & (sizes[near] >= _FAMILY_SIZE)
            links += [(one, other) for other in near[is_kin].tolist()]
        return components(self.size, links)

    def _evidence(self, one: int, others: Sequence[int]) -> tuple[Numbers, Numbers]:
        weights, shape = self._weights[self._features[one]], (len(others), self._slot_count)
        return evidence(weights, self._slots[one], *self._shared(one, others), shape)

    def _shortlists(self, least: float) -> list[list[int]]:
        """Each pair is on the lists of both."""
        lists: list[set[int]] = [set() for _ in range(self.size)]
        for one, near in enumerate(self._near):
            totals = self._evidence(one, near.tolist())[0].sum(axis=1)
            best = np.argsort(-totals, kind="stable")[:CLOSEST]
            for other in near[best[totals[best] >= least]].tolist():
                lists[one].add(other)
                lists[other].add(one)
        return [sorted(each) for each in lists]

    def likenesses(self, slips: Sequence[frozenset[str]]) -> list[Likeness]:
        """The flagged pairs. `slips` holds each one's wrong behaviour, which only adds to other evidence."""
        holders = Counter(slip for own in slips for slip in own)
        least, found, halves = threshold(self.size), {}, {}
        # A pair's evidence is the mean of what each has of the other's work.
        for one, others in enumerate(self._shortlists(least / 2)):
            for other, points, shares in zip(others, *self._evidence(one, others), strict=True):
                if one < other:
                    halves[one, other] = points, shares
                    continue
                theirs, same = halves.pop((other, one)), tuple(sorted(slips[one] & slips[other]))
                points, shares = (points + theirs[0]) / 2, (shares + theirs[1]) / 2
                total = points.sum() + sum(_SLIP * rarity(holders[each] - 2, self.size - 2) for each in same)
                if total >= least:
                    found[other, one] = Likeness(other, one, float(total), _counted(points, shares), same)
        for each in self._the_same(least):
            known = found.get((each.one, each.other), each)
            total = max(known.evidence, each.evidence)
            found[each.one, each.other] = replace(known, evidence=total, is_the_same=True)
        return [found[pair] for pair in sorted(found)]

    def _the_same(self, least: float) -> Iterator[Likeness]:
        """A long file that is the same to the letter needs nothing rare in it."""
        alike: dict[str, list[int]] = {}
        for one, profile in enumerate(self._profiles):
            if (points := len(profile.hashes) / _FEATURES_FOR_A_POINT) >= least:
                earlier = alike.setdefault(profile.digest, [])
                yield from (Likeness(other, one, points, {}, (), True) for other in earlier[-CLOSEST:])
                earlier.append(one)


def like_the_model(profiles: Sequence[Profile], model: Profile, slots: int) -> list[Likeness]:
    """Those who have much of the model that their other classmates have not. `other` means nothing."""
    has = np.array([np.isin(model.hashes, each.hashes, assume_unique=True) for each in profiles])
    structure = _is_structure(model.slots)
    is_apart = has[:, structure].sum(axis=1) < _FAMILY_SHARE * structure.sum()
    weights = rarity(has[is_apart].sum(axis=0) - 1, int(is_apart.sum()) - 1)
    which, features = np.nonzero(has)
    points, shares = evidence(weights, model.slots, which, features, (len(profiles), slots))
    return [
        Likeness(one, one, float(points[one].sum()), _counted(points[one], shares[one]))
        for one in np.flatnonzero(points.sum(axis=1) >= _FOR_THE_MODEL * threshold(len(profiles))).tolist()
    ]


def _is_structure(slots: Numbers) -> Numbers:
    return np.asarray(slots % len(Aspect) == 0)


def rarity(holders: Any, classmates: int) -> Any:
    """The weight of a feature that so many of so many others have too."""
    return np.log((max(classmates, 0) + _UNSEEN) / (np.maximum(holders, 0) + 1))


def evidence(
    weights: Numbers, slots: Numbers, which: Numbers, features: Numbers, shape: tuple[int, int]
) -> tuple[Numbers, Numbers]:
    """By classmate and slot: the evidence, and the share of the weight there that the classmate has too.

    An answer's features mostly come together, so its structure counts for no more than two of them.
    """
    keys, found = which * shape[1] + slots[features], weights[features]
    count, weight, square = (
        np.bincount(keys, each, shape[0] * shape[1]).reshape(shape) for each in (None, found, found**2)
    )
    start, full, free, unit, most = np.tile(np.array([_SCALES[e] for e in Aspect]).T, shape[1] // len(Aspect))
    shares = weight / np.maximum(np.bincount(slots, weights, shape[1]), 1e-9)
    closeness = np.clip((shares - start) / (full - start), 0, 1)
    size = np.clip((count - free) / unit, 0, most)
    return closeness * size * square / np.maximum(weight, 1e-9), shares


def _counted(points: Numbers, shares: Numbers) -> dict[int, float]:
    """The strongest first."""
    return {slot: float(shares[slot]) for slot in np.argsort(-points).tolist() if points[slot] >= 0.5}


def components(size: int, links: Sequence[tuple[int, int]]) -> list[int]:
    """For each number, the lowest that it is linked with, however indirectly."""
    lowest = list(range(size))

    def root(number: int) -> int:
        while lowest[number] != number:
            lowest[number] = number = lowest[lowest[number]]
        return number

    for link in links:
        first, second = sorted(map(root, link))
        lowest[second] = first
    return [root(number) for number in range(size)]
