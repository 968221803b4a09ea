"""All that marking one student needs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from pcagrade.authoring.cases import Bench
from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.keys import AnswerKey
from pcagrade.authoring.parts import Part
from pcagrade.authoring.solution import Solution
from pcagrade.authoring.verdicts import Misconception


@dataclass(frozen=True)
class Paper:
    """`variants` and `solutions` go by exercise; `benches` and `keys` by part.

    A self-check's paper has only public cases and no solutions, and a value with no key is checked for form.
    """

    assignment: str
    student: str
    variants: Mapping[str, Variant]
    benches: Mapping[str, Bench]
    misconceptions: Mapping[str, Misconception]
    keys: Mapping[str, AnswerKey] = field(default_factory=dict)
    solutions: Mapping[str, Solution] = field(default_factory=dict)
    proof_seed: int = 0

    def each_part(self) -> Iterator[tuple[Variant, Part]]:
        for variant in self.variants.values():
            for part in variant.exercise.parts:
                yield variant, part
