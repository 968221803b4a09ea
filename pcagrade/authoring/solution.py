"""An exercise's private half: keys, model answers, known mistakes and test cases."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from random import Random
from typing import Any

from pcagrade.authoring.exercise import Exercise, checked_record
from pcagrade.errors import AuthorError
from pcagrade.parts.plots import Plot
from pcagrade.parts.statements import Truths
from pcagrade.parts.verdicts import Misconception
from pcagrade.plain import Record


@dataclass(frozen=True)
class Solution:
    """`answers` maps each part's id to its Key, Truths or Model.

    `working(given)` returns values that several keys need; every function here finds them among the given
    ones. `fair(given)` is false for a variant to draw again, such as one with a discrete answer near its
    boundary. `plot(given)` illustrates the worked solution.

    `keep(given)` is the chance that a fair variant is kept, below 1 for one whose answer is too common.
    New releases draw in `edition`, which `generate` reads with `edition_of`. It stands here because this half
    has to be able to mark what is drawn, and a course may have an older copy of it.
    """

    answers: Mapping[str, Any]
    _: KW_ONLY
    working: Callable[[Record], Mapping[str, Any]] | None = None
    fair: Callable[[Record], Any] | None = None
    plot: Callable[[Record], Plot] | None = None
    keep: Callable[[Record], float] | None = None
    edition: int = 1

    def in_edition(self, edition: int) -> "Solution":
        """For more variants like those of a class that has them already."""
        return self if edition >= self.edition else replace(self, edition=edition, keep=None)

    def rejection(self, exercise: Exercise, working: Record, seed: int) -> str | None:
        if self.fair is not None and not self.fair(working):
            return "the solution's `fair` check rejects it"
        if self.keep is not None and Random(f"keep {seed}").random() >= self.keep(working):
            return "the solution's `keep` passes it over"
        for part in exercise.parts:
            truths = self.answers[part.id]
            if isinstance(truths, Truths) and truths.has_a_close_call(working[part.id], working):
                return f"a statement in {part.id} is too close to call"
        return None

    def with_working(self, given: Record) -> Record:
        return given if self.working is None else checked_record({**given, **self.working(given)})

    def check_fits(self, exercise: Exercise) -> None:
        for part in exercise.parts:
            if not isinstance(self.answers.get(part.id), part.private_half):
                raise AuthorError(
                    f"The solution of {exercise.name!r} needs a {part.private_half.__name__} for {part.id!r}."
                )
            rubric = getattr(self.answers[part.id], "rubric", ())
            if len({item.id for item in rubric if -1 <= item.share <= 1}) < len(rubric):
                raise AuthorError(
                    f"Each item in the rubric of {part.id!r} needs its own id, and a share from -1 to 1."
                )

    def misconceptions(self) -> dict[str, Misconception]:
        return {known.code: known for answer in self.answers.values() for known in answer.misconceptions}
