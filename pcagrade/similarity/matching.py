"""Which profiles share more than chance explains. An index proposes a few classmates for each, so the
cost grows with the class and not with its pairs.

Evidence is in the manner of a log of odds, but its scale is set by trial: it is no probability.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pcagrade.similarity.features import Profile

Numbers = NDArray[Any]

# Each student is compared with so many classmates, and with the likeliest one for each answer.
CLOSEST = 10
# The index is asked for the rarest features of each answer, and gives a few of the holders of each.
_RAREST, _HOLDERS = 24, 12
# A small class cannot show what is common, so it counts as if it had so many more students.
_UNSEEN = 20
# Hand-ins of this size that share this much of their structure count as one source of a feature.
_FAMILY_SIZE, _FAMILY_SHARE = 200, 0.7
# By kind, for structure and for wording: the shares of an answer at which it starts to count and counts
# fully; the features that are free; how many more make a unit of evidence; and the most units.
_FROM, _TO = np.array([0.45, 0.25]), np.array([0.9, 0.7])
_FREE, _UNIT, _MOST_UNITS = np.array([6, 10]), np.array([25, 10]), np.array([1.2, np.inf])
_SLIP = 0.5
_FEATURES_FOR_A_POINT = 12


def threshold(size: int) -> float:
    """It grows with the number of pairs, each of which could be a coincidence."""
    return max(12.0, 6 + math.log(max(math.comb(size, 2), 1)))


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

    def _shared(self, one: int) -> tuple[Numbers, Numbers]:
        """For each feature that a candidate has too: which candidate, and which of this one's features."""
        own, theirs = self._features[one], [self._features[other] for other in self._near[one]]
        self._scratch[own] = np.arange(len(own))
        found = self._scratch[np.concatenate([own[:0], *theirs])]
        self._scratch[own] = -1
        shared = np.flatnonzero(found >= 0)
        return np.searchsorted(np.cumsum([len(each) for each in theirs]), shared, "right"), found[shared]

    def _families(self) -> list[int]:
        """Without these, a file that many hand in would make its own features common."""
        sizes = np.array([np.count_nonzero(slots % 2 == 0) for slots in self._slots])
        links = []
        for one in np.flatnonzero(sizes >= _FAMILY_SIZE).tolist():
            near, (which, features) = self._near[one], self._shared(one)
            shared = np.bincount(which[self._slots[one][features] % 2 == 0], minlength=len(near))
            is_kin = shared >= _FAMILY_SHARE * np.maximum(sizes[one], sizes[near])
            links += [(one, other) for other in near[is_kin].tolist()]
        return components(self.size, links)

    def likenesses(self, slips: Sequence[frozenset[str]]) -> list[Likeness]:
        """The flagged pairs. `slips` holds each one's wrong behaviour, which only adds to other evidence."""
        holders = Counter(slip for own in slips for slip in own)
        least, found = threshold(self.size), dict[tuple[int, int], Likeness]()
        for one in range(self.size):
            near, (which, features) = self._near[one].tolist(), self._shared(one)
            weights, slots = self._weights[self._features[one]], self._slots[one]
            points, shares = evidence(weights, slots, which, features, (len(near), self._slot_count))
            totals = points.sum(axis=1)
            for at in np.argsort(-totals, kind="stable")[:CLOSEST].tolist():
                if totals[at] < least / 2:
                    break
                same = tuple(sorted(slips[one] & slips[near[at]]))
                total = totals[at] + sum(_SLIP * rarity(holders[each] - 2, self.size - 2) for each in same)
                pair = min(one, near[at]), max(one, near[at])
                if total >= least and total > (found[pair].evidence if pair in found else 0):
                    found[pair] = Likeness(*pair, float(total), _counted(points[at], shares[at]), same)
        for each in self._the_same(least):
            known = found.get((each.one, each.other), each)
            total = max(known.evidence, each.evidence)
            found[each.one, each.other] = Likeness(
                each.one, each.other, total, known.shares, known.slips, True
            )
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
    structure = model.slots % 2 == 0
    is_apart = has[:, structure].sum(axis=1) < _FAMILY_SHARE * structure.sum()
    weights = rarity(has[is_apart].sum(axis=0) - 1, int(is_apart.sum()) - 1)
    which, features = np.nonzero(has)
    points, shares = evidence(weights, model.slots, which, features, (len(profiles), slots))
    return [
        Likeness(one, one, float(points[one].sum()), _counted(points[one], shares[one]))
        for one in np.flatnonzero(points.sum(axis=1) >= threshold(len(profiles))).tolist()
    ]


def rarity(holders: Any, classmates: int) -> Any:
    """The weight of a feature that so many of so many others have too."""
    return np.log((max(classmates, 0) + _UNSEEN) / (np.maximum(holders, 0) + 1))


def evidence(
    weights: Numbers, slots: Numbers, which: Numbers, features: Numbers, shape: tuple[int, int]
) -> tuple[Numbers, Numbers]:
    """By classmate and slot: the evidence, and the share of the weight there that the classmate has too.

    An answer's features mostly come together, so its structure counts for little more than one of them.
    """
    keys, found = which * shape[1] + slots[features], weights[features]
    count, weight, square = (
        np.bincount(keys, each, shape[0] * shape[1]).reshape(shape) for each in (None, found, found**2)
    )
    kind = np.arange(shape[1]) % 2
    shares = weight / np.maximum(np.bincount(slots, weights, shape[1]), 1e-9)
    closeness = np.clip((shares - _FROM[kind]) / (_TO - _FROM)[kind], 0, 1)
    size = np.clip((count - _FREE[kind]) / _UNIT[kind], 0, _MOST_UNITS[kind])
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
