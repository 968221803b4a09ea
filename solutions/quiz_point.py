"""Keys and known mistakes for `quiz_point`."""

import numpy as np

from pcagrade.authoring import Key, Record, Solution
from pcagrade.maths.arrays import Array

from . import misconceptions


def _answer(given: Record, origin: Array) -> float:
    offset = given.point - origin
    score = offset @ given.component
    answers = {
        "whitened": score / np.sqrt(given.eigenvalue),
        "rebuilt": origin[0] + score * given.component[0],
        "distance": np.linalg.norm(offset - score * given.component),
    }
    return float(answers[given.question])


def _other_readings(given: Record) -> dict[str, float]:
    swapped = Record(given, component=given.component[::-1])
    return {
        "the plain score on the first component": given.score,
        "the second feature of the reconstruction": given.mean[1] + given.score * given.component[1],
        "the distance of x from the mean": float(np.linalg.norm(given.point - given.mean)),
        "the component with its two entries swapped": _answer(swapped, given.mean),
    }


def _about_the_distance(given: Record, value: float) -> str | None:
    if given.question != "distance" or 0 <= value <= np.linalg.norm(given.point - given.mean):
        return None
    return "A distance is not negative, and x is no farther from the line than from the mean, which is on it."


solution = Solution(
    {
        "quiz_new_point": Key(
            lambda g: _answer(g, g.mean),
            mistakes={
                misconceptions.NEW_NOT_CENTRED: lambda g: _answer(g, np.zeros(2)),
                misconceptions.DIVIDES_BY_VARIANCE: lambda g: (
                    g.score / g.eigenvalue if g.question == "whitened" else None
                ),
                misconceptions.MEAN_NOT_RESTORED: lambda g: (
                    g.score * g.component[0] if g.question == "rebuilt" else None
                ),
                misconceptions.KEPT_FOR_LOST: lambda g: abs(g.score) if g.question == "distance" else None,
            },
            others=_other_readings,
            remark=_about_the_distance,
        )
    },
    working=lambda g: Record(score=(g.point - g.mean) @ g.component),
    # Otherwise copying the point's own first feature would pass for reconstructing it.
    fair=lambda g: g.question != "rebuilt" or abs(g.point[0] / _answer(g, g.mean) - 1) > 0.015,
    edition=2,
)
