"""All that marking one student needs."""

from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field
from functools import cache, cached_property

from pcagrade.authoring.exercise import Variant
from pcagrade.authoring.solution import Solution
from pcagrade.parts.base import Question
from pcagrade.parts.cases import Suite
from pcagrade.parts.keys import AnswerKey
from pcagrade.parts.verdicts import Misconception
from pcagrade.plain import Record


@dataclass(frozen=True)
class Paper:
    """`variants` and `solutions` go by exercise; `suites` and `keys` by part.

    A self-check's paper has only public cases and no solutions, and a value with no key is checked for form.
    """

    assignment: str
    student: str
    variants: Mapping[str, Variant]
    suites: Mapping[str, Suite]
    misconceptions: Mapping[str, Misconception]
    keys: Mapping[str, AnswerKey] = field(default_factory=dict)
    solutions: Mapping[str, Solution] = field(default_factory=dict)
    proof_seed: int = 0
    # The questions, as the student was handed them.
    handout: Callable[[], str] = str

    @cached_property
    def questions(self) -> dict[str, Question]:
        """By part, in the handout's order."""
        return {question.part.id: question for name in self.variants for question in self.questions_of(name)}

    def with_related(self, parts: Set[str]) -> set[str]:
        """And those that rely on one of them, or that one of them relies on, and so on."""
        related = set(parts)
        links = [
            {part, *each.part.relies_on} & self.questions.keys() for part, each in self.questions.items()
        ]
        while joining := [each for each in links if each & related and each - related]:
            related.update(*joining)
        return related

    def questions_of(self, exercise: str) -> list[Question]:
        variant, solution = self.variants[exercise], self.solutions.get(exercise)

        @cache
        def working() -> Record:
            return solution.with_working(variant.given) if solution else variant.given

        return [
            Question(
                part,
                variant.stated,
                working,
                self.keys.get(part.id),
                self.suites.get(part.id),
                solution and solution.answers[part.id],
                self.misconceptions,
                variant.exercise.answer_names,
                self.proof_seed,
            )
            for part in variant.exercise.parts
        ]
