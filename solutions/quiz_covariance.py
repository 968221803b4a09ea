"""Keys and known mistakes for `quiz_covariance`."""

import numpy as np

from pcagrade.authoring import Bound, Key, Misconception, Record, Solution
from pcagrade.maths.arrays import Array

from . import misconceptions


def _direction(given: Record) -> Array:
    if given.direction_question == "angle":
        return np.array([np.cos(np.radians(given.degrees)), np.sin(np.radians(given.degrees))])
    first, second = given.v
    return np.array([first, second] if given.direction_question == "along" else [-second, first])


def _variance(given: Record, S: Array) -> float:
    return float(given.u @ S @ given.u / (given.u @ given.u))


def _misscaled(given: Record, power: int) -> float | None:
    """None for an angle, whose vector has length 1 already."""
    if given.direction_question == "angle":
        return None
    return float(_variance(given, given.S) * np.linalg.norm(given.u) ** power)


def _degrees_as_radians(given: Record) -> float | None:
    u = np.array([np.cos(given.degrees), np.sin(given.degrees)])
    return float(u @ given.S @ u) if given.direction_question == "angle" else None


def _extreme(given: Record, smaller: float, larger: float) -> float:
    extremes = {"largest": larger, "smallest": smaller, "deviation": np.sqrt(larger)}
    return float(extremes[given.extreme_question])


def _other_directions(given: Record) -> dict[str, float]:
    x, y = given.u
    others = {
        "the direction at right angles to yours": (-y, x),
        "your direction with its two entries swapped": (y, x),
        "your direction with the sign of one entry changed": (x, -y),
    }
    return {what: _variance(Record(u=np.array(u)), given.S) for what, u in others.items()}


def _about_the_extreme(given: Record, value: float) -> str | None:
    variances = given.S.diagonal()
    if given.extreme_question == "smallest":
        return "One of the features has less variance than this." if value > variances.min() else None
    variance = value * value if given.extreme_question == "deviation" else value
    if variance > variances.sum():
        return "No direction has more variance than the two features have together."
    return "One of the features is more spread out than this." if variance < variances.max() else None


solution = Solution(
    {
        "quiz_direction": Key(
            lambda g: _variance(g, g.S),
            mistakes={
                misconceptions.NOT_UNIT: lambda g: _misscaled(g, 2),
                misconceptions.UNSQUARED_LENGTH: lambda g: _misscaled(g, 1),
                misconceptions.DEGREES_AND_RADIANS: _degrees_as_radians,
                misconceptions.CROSS_TERMS: [
                    lambda g: _variance(g, np.diag(g.S.diagonal())),
                    lambda g: _variance(g, np.triu(g.S)),
                ],
            },
            bounds=[
                Bound(
                    "The variance along any direction lies between the two eigenvalues of S.",
                    least=lambda g: g.eigenvalues[0],
                    most=lambda g: g.eigenvalues[1],
                )
            ],
            others=_other_directions,
        ),
        "quiz_extreme": Key(
            lambda g: _extreme(g, *g.eigenvalues),
            mistakes={
                misconceptions.OTHER_EIGENVALUE: lambda g: _extreme(g, *g.eigenvalues[::-1]),
                misconceptions.DIAGONAL_FOR_EIGENVALUES: lambda g: _extreme(g, *np.sort(g.S.diagonal())),
                Misconception(
                    "variance-for-deviation",
                    "A variance is given where a standard deviation is asked for",
                    "Compare the units of an eigenvalue with the units of a score.",
                    "An eigenvalue is a variance, in the square of the data's units.",
                ): lambda g: g.eigenvalues[1] if g.extreme_question == "deviation" else None,
            },
            remark=_about_the_extreme,
        ),
    },
    working=lambda g: Record(u=_direction(g), eigenvalues=np.linalg.eigvalsh(g.S)),
    edition=2,
)
