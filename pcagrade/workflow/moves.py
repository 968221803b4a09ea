"""Marks that are not what they were, and why."""

from dataclasses import dataclass

from pcagrade.records.results import Published, PublishedPart

# What the marks depend on, each with the reason that is given when it has changed.
_CAUSES = {
    "submission": "the submission changed",
    "variant": "the variant was reassigned",
    "exercise": "an exercise or its settings changed",
    "points": "the points changed",
    "corrections": "a correction changed",
    "grader": "the grader changed",
}


@dataclass(frozen=True)
class Move:
    """A student whose marks are not what they were."""

    before: Published
    after: Published

    @property
    def why(self) -> str:
        before, after = self.before, self.after
        if not after.parts:
            return "no work is theirs any more"
        reasons = [
            reason for name, reason in _CAUSES.items() if before.inputs.get(name) != after.inputs.get(name)
        ]
        manual = {part.id: part.manual for part in before.parts}
        if any(manual.get(part.id, part.manual) != part.manual for part in after.parts):
            reasons.append("a manual mark changed")
        if before.late_penalty != after.late_penalty:
            reasons.append("the late penalty changed")
        if before.first_score != after.first_score:
            reasons.append("the first sitting's score changed")
        if len(after.retried_with) > len(before.retried_with):
            reasons.append(f"it ran with {after.retried_with[-1]}")
        holds = [{cause for part in each.parts for cause in part.held_for} for each in (before, after)]
        if holds[1] - holds[0]:
            reasons.append("it is held")
        elif not reasons and holds[0] != holds[1]:
            reasons.append("it is no longer held")
        return ", ".join(reasons) or "it was tried again"

    def __str__(self) -> str:
        before = {part.id: part for part in self.before.parts}
        parts = [
            f"{part.id} {_points(before.get(part.id))} → {_points(part)}"
            for part in self.after.parts
            if _points(before.get(part.id)) != _points(part)
        ]
        detail = f" ({', '.join(parts)})" if 0 < len(parts) < max(len(self.after.parts), 6) else ""
        scores = " → ".join(
            "no score" if e.score is None else f"{e.score:g}" for e in (self.before, self.after)
        )
        scores = "still no score" if self.before.score is None is self.after.score else scores
        return f"{self.after.student}: {scores}, as {self.why}{detail}"


def _points(part: PublishedPart | None) -> str:
    return f"{part.points:g}" if part and part.is_final else "held" if part and part.held_for else "unmarked"


def has_moved(before: Published, after: Published) -> bool:
    return _marks(before) != _marks(after)


def _marks(published: Published) -> tuple[object, ...]:
    return published.score, [(part.id, part.points, part.is_final) for part in published.parts]
