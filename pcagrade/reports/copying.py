"""Numbers that are wrong for a student's own variant and right for a classmate's."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from pydantic_core import to_json

from pcagrade.files import digest_of
from pcagrade.grading.result import Result
from pcagrade.parts.base import Telltale
from pcagrade.release.stored import Release

# The expected number of honest students flagged in a whole class is at most this.
FALSE_FLAGS = 0.03
# Keys are sums of rounded numbers, so agreement beyond this relative distance is no further evidence.
_FINEST = 1.5e-4


@dataclass(frozen=True)
class Match:
    """`chance` is how often an honest student's numbers would fit any classmate's this well."""

    student: str
    source: str
    parts: tuple[str, ...]
    chance: float


class _Keys:
    """One part's keys across the class, sorted so that no pair of students is ever compared."""

    def __init__(self, part: Telltale, by_student: Mapping[str, float]) -> None:
        self.part, self.by_student = part, by_student
        self.students = sorted(by_student, key=by_student.__getitem__)
        self.sorted = [by_student[student] for student in self.students]

    def _between(self, value: float, reach: float) -> range:
        return range(bisect_left(self.sorted, value - reach), bisect_right(self.sorted, value + reach))

    def right_for(self, value: float) -> Iterator[str]:
        near = (
            self.students[index]
            for index in self._between(value, 0.06 * abs(value) * 10.0 ** (2 - self.part.figures))
        )
        return (student for student in near if self.part.matches(value, self.by_student[student]))

    def chance(self, value: float, source: str) -> float:
        """The chance that some given variant's key lies as near to `value` as that of `source` does."""
        reach = _rounding_of(value)
        if abs(value - self.by_student[source]) > reach * (1 + 1e-9):
            reach = 5 * 10.0**-self.part.figures * abs(value)
        # The densest of three neighbourhoods, so that clusters and repeated keys are allowed for.
        wide, narrow = max(0.15 * abs(value), reach), max(0.02 * abs(value), reach)
        count = max(
            (len(self._between(value, wide)) + 1) * reach / wide,
            (len(self._between(value, narrow)) - 1) * reach / narrow,
            self._repeats(source),
        )
        return min(count / len(self.sorted), 1.0)

    def _repeats(self, source: str) -> int:
        key = self.by_student[source]
        return len(self._between(key, 1e-9 * abs(key))) - 1


def _rounding_of(value: float) -> float:
    """Half a unit in the last digit that was typed, taking at least three."""
    figures = next((count for count in range(3, 6) if float(f"{value:.{count}g}") == value), 6)
    return max(0.5 * 10.0 ** (math.floor(math.log10(abs(value))) + 1 - figures), _FINEST * abs(value))


def matches(release: Release, results: Sequence[Result]) -> list[Match]:
    given = [(each.student, each.variant, each.numbers) for each in results if not each.out_of_date]
    key = digest_of(to_json([given, release.groups]))
    return release.derived("copied numbers", partial(_matches, release, given), key)


def _matches(release: Release, given: Sequence[tuple[str, str, Mapping[str, float]]]) -> list[Match]:
    keys = _class_keys(release)
    suspects = []
    for student, owner, answers in given:
        numbers = {
            part: value / 100 if keys[part].part.share and value > 1 else value
            for part, value in answers.items()
            if part in keys and value
        }
        wrong = [
            i for i, value in numbers.items() if not keys[i].part.matches(value, keys[i].by_student[owner])
        ]
        if len(wrong) >= 2:
            suspects.append((student, numbers, wrong))
    best = (_best_match(keys, *suspect) for suspect in suspects)
    rare = (match for match in best if match and match.chance * len(suspects) < FALSE_FLAGS)
    return [match for match in rare if match.source not in release.groups.get(match.student, ())]


def _class_keys(release: Release) -> dict[str, _Keys]:
    exercises = release.assignment.exercises.items()
    parts = [
        (name, part.id, part.telltale) for name, each in exercises for part in each.parts if part.telltale
    ]

    def by_student() -> dict[str, list[float]]:
        papers = release.papers.items()
        return {
            s: [entry.variants[name].keys[part]["value"] for name, part, _ in parts] for s, entry in papers
        }

    rows = release.derived("keys", by_student, [part for _, part, _ in parts])
    return {
        part: _Keys(telltale, {student: row[at] for student, row in rows.items()})
        for at, (_, part, telltale) in enumerate(parts)
    }


def _best_match(
    keys: Mapping[str, _Keys], student: str, numbers: Mapping[str, float], wrong: Sequence[str]
) -> Match | None:
    fits = defaultdict(list)
    for part in wrong:
        for source in keys[part].right_for(numbers[part]):
            fits[source].append(part)
    found = []
    for source, parts in fits.items():
        if len(parts) >= 2 and source != student:
            shared = [
                i for i, value in numbers.items() if keys[i].part.matches(value, keys[i].by_student[source])
            ]
            # Any classmate, any such choice of parts, and either degree of closeness would have been noticed.
            tries = (len(keys[parts[0]].students) - 1) * math.comb(len(numbers), len(shared)) * 2
            chance = tries * math.prod(keys[part].chance(numbers[part], source) for part in shared)
            found.append(Match(student, source, tuple(parts), chance))
    return min(found, key=lambda match: match.chance, default=None)
