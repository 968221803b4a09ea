"""Keys and known mistakes for `quiz_svd`."""

import numpy as np

from pcagrade.authoring import Key, Record, Solution

from . import misconceptions


def _working(given: Record) -> Record:
    index = given.component - 1
    return Record(chosen=given.listed[index], entry=given.row_of_u[index], count=given.n - given.ddof)


def _converted(given: Record, divisor: int, power: int = 2) -> float | None:
    """The missing side of λ = σ**power / divisor."""
    if given.question == "variance":
        return float(given.chosen**power / divisor)
    return float((given.chosen * divisor) ** (1 / power)) if given.question == "singular-value" else None


def _score(given: Record, scale: float) -> float | None:
    return given.entry * scale if given.question == "score" else None


def _answer(given: Record) -> float | None:
    return _score(given, given.chosen) if given.question == "score" else _converted(given, given.count)


def _other_components(given: Record) -> dict[str, float | None]:
    places = enumerate(("first", "second", "third"), 1)
    return {
        f"the {place} component": _answer(Record(given, **_working(Record(given, component=component))))
        for component, place in places
    }


solution = Solution(
    {
        "quiz_conversion": Key(
            _answer,
            mistakes={
                misconceptions.OTHER_DIVISOR: lambda g: _converted(g, g.n - 1 + g.ddof),
                misconceptions.NO_DIVISOR: lambda g: _converted(g, 1),
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: _converted(g, g.count, power=1),
                misconceptions.U_FOR_SCORES: [
                    lambda g: _score(g, 1),
                    lambda g: _score(g, g.chosen**2),
                    lambda g: _score(g, g.chosen**2 / g.count),
                    lambda g: _score(g, g.chosen / np.sqrt(g.count)),
                ],
            },
            others=_other_components,
            hints={
                misconceptions.NO_DIVISOR: (
                    "The covariance in the question has a divisor. Where is it in your working?"
                )
            },
        )
    },
    working=_working,
    edition=2,
)
