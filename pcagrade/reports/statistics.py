"""What a class's marks say about the parts, the misconceptions and the variants."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from pcagrade.authoring import Misconception
from pcagrade.grading.result import Result
from pcagrade.maths.arrays import Array
from pcagrade.parts.function import LIBRARY_CALL
from pcagrade.release.stored import Release

MIN_GROUP = 10
_MIN_SHORTFALL = 0.15
_FALSE_ALARMS = 0.01


@dataclass(frozen=True)
class PartFigures:
    """`ease` is the mean share earned. `discrimination` is its correlation with the rest of the score."""

    id: str
    points: float
    marked: int
    ease: float | None
    discrimination: float | None


@dataclass(frozen=True)
class SeenMisconception:
    known: Misconception
    students: int
    parts: tuple[str, ...]


@dataclass(frozen=True)
class HardVariants:
    """Students who drew `feature` earned `shortfall` less of `part` than their other marks predict."""

    part: str
    feature: str
    students: int
    shortfall: float


class ShareTable:
    """The class's shares of each part, students by parts, with NaN where there is no mark."""

    def __init__(self, release: Release, results: Sequence[Result]) -> None:
        self.release, self.results = release, results
        self.parts = list(release.assignment.parts.values())
        names = [part.id for part in self.parts]
        self.shares = np.full((len(results), len(self.parts)), np.nan)
        for row, result in zip(self.shares, results, strict=True):
            shares = {part.id: part.share for part in result.parts}
            row[:] = [*map(shares.get, names)]
        self.points = np.nan_to_num(self.shares) * [part.points for part in self.parts]
        self.totals = self.points.sum(axis=1)

    def _column(self, index: int) -> tuple[Array, Array, Array]:
        """Who has a mark for this part, their shares of it, and their points on all the others."""
        marked = ~np.isnan(self.shares[:, index])
        return marked, self.shares[marked, index], (self.totals - self.points[:, index])[marked]

    def part_figures(self) -> Iterator[PartFigures]:
        for index, part in enumerate(self.parts):
            _, shares, rest = self._column(index)
            varied = len(shares) > 2 and shares.std() > 1e-9 and rest.std() > 1e-9
            yield PartFigures(
                part.id,
                part.points,
                len(shares),
                float(shares.mean()) if len(shares) else None,
                float(np.corrcoef(shares, rest)[0, 1]) if varied else None,
            )

    def hard_variants(self) -> list[HardVariants]:
        """No two variants are alike, so they are grouped by each setting or statement that several share."""
        numbers = {paper: number for number, paper in enumerate(self.release.papers)}
        sat = np.array([numbers[result.variant] for result in self.results])
        groups = self.release.derived("features", partial(_groups, self.release))
        tested = []
        for index, part in enumerate(self.parts):
            marked, shares, rest = self._column(index)
            if len(shares) < 2 * MIN_GROUP:
                continue
            design = np.c_[np.ones(len(rest)), rest]
            residuals = shares - design @ np.linalg.lstsq(design, shares, rcond=None)[0]
            features, papers, starts = groups[self.release.assignment.exercise_of(part.id)]
            by_paper = (np.bincount(sat[marked], residuals**power, len(numbers)) for power in range(3))
            by_feature = (np.add.reduceat(each[papers], starts).tolist() for each in by_paper)
            size, total, overall = len(shares), float(residuals.sum()), float(residuals.std())
            for feature, count, summed, squares in zip(features, *by_feature, strict=True):
                if min(count, size - count) >= MIN_GROUP:
                    shortfall = (total - summed) / (size - count) - summed / count
                    inside = math.sqrt(max(squares / count - (summed / count) ** 2, 0))
                    spread = max(inside, overall, 1e-9) * math.sqrt(1 / count + 1 / (size - count))
                    chance = math.erfc(shortfall / spread / math.sqrt(2)) / 2
                    tested.append((chance, HardVariants(part.id, feature, int(count), shortfall)))
        return [
            found
            for chance, found in tested
            if chance * len(tested) < _FALSE_ALARMS and found.shortfall >= _MIN_SHORTFALL
        ]


def _groups(release: Release) -> dict[str, tuple[list[str], Array, Array]]:
    """By exercise: the features that several papers share, their papers in turn, and where each starts."""
    rows: dict[str, dict[str, list[int]]] = {name: defaultdict(list) for name in release.assignment.exercises}
    for row, entry in enumerate(release.papers.values()):
        for name, found in rows.items():
            for feature in _features(entry.variants[name].stated):
                found[feature].append(row)
    groups = {}
    for name, found in rows.items():
        shared = {feature: papers for feature, papers in found.items() if len(papers) >= MIN_GROUP}
        starts = np.cumsum([0, *map(len, shared.values())])[:-1]
        groups[name] = list(shared), np.fromiter(chain.from_iterable(shared.values()), int), starts
    return groups


def _features(stated: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    for name, value in stated.items():
        if isinstance(value, int | float | str):
            yield f"{prefix}{name} = {value}"
        elif isinstance(value, dict) and value.keys() == {"id", "text"}:
            yield f"the statement {prefix}{value['id']}"
        elif isinstance(value, dict) and "$" not in value:
            yield from _features(value, f"{prefix}{name}.")


def seen_misconceptions(release: Release, results: Sequence[Result]) -> list[SeenMisconception]:
    """Commonest first. A student counts once, however many parts show it."""
    students: Counter[str] = Counter()
    parts: dict[str, dict[str, None]] = defaultdict(dict)
    for result in results:
        shown = [
            (code, part.id) for part in result.parts if part.verdict.mistake for code in part.verdict.mistakes
        ]
        for code in result.mistakes:
            students[code] += 1
        for code, part_id in shown:
            parts[code][part_id] = None
    catalogue = release.assignment.misconceptions | {LIBRARY_CALL.code: LIBRARY_CALL}
    return [
        SeenMisconception(catalogue.get(code, Misconception(code, code, "")), count, tuple(parts[code]))
        for code, count in students.most_common()
    ]
