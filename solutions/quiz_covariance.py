"""Keys and known mistakes for `quiz_covariance`."""

import numpy as np

from pcagrade.authoring import Key, Misconception, Record, Solution
from pcagrade.maths.arrays import Array

NOT_UNIT = Misconception(
    "direction-not-unit",
    "A direction is used without being scaled to length 1",
    "Your answer would change if the same direction were written with a vector twice as long.",
    "uᵀx is a coordinate, and uᵀSu a variance, only when u has length 1.",
)
UNSQUARED_LENGTH = Misconception(
    "length-for-squared-length",
    "A length is used where its square belongs",
    "Check each norm in your working: should it be squared?",
    "Quadratic forms and Pythagoras deal in squared lengths.",
)
CROSS_TERMS = Misconception(
    "cross-terms-miscounted",
    "The covariances between features are left out or counted once",
    "Write the quadratic form out in full. How often does each off-diagonal entry appear?",
    "Expand uᵀSu for a 2×2 matrix, and point to the factor 2.",
)
DIAGONAL_FOR_EIGENVALUES = Misconception(
    "diagonal-for-eigenvalues",
    "The variances of the features are taken for the eigenvalues",
    "The diagonal gives the variance along each axis. Is an axis the best direction for a tilted cloud?",
    "The diagonal holds the eigenvalues only when the features are uncorrelated.",
)
OTHER_EIGENVALUE = Misconception(
    "other-eigenvalue",
    "An eigenvalue is used, but not the one that is asked for",
    "Work out every eigenvalue, and then check which of them the question needs.",
    "The largest and smallest eigenvalues are the extremes of the variance over all directions.",
)
DEGREES_AND_RADIANS = Misconception(
    "degrees-and-radians",
    "Degrees and radians are confused",
    "Check which unit of angle the question uses, and which one your functions work in.",
    "NumPy's trigonometry is in radians; `np.degrees` and `np.radians` convert.",
)
VARIANCE_FOR_DEVIATION = Misconception(
    "variance-for-deviation",
    "A variance is given where a standard deviation is asked for",
    "Compare the units of an eigenvalue with the units of a score.",
    "An eigenvalue is a variance, in the square of the data's units.",
)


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


solution = Solution(
    {
        "quiz_direction": Key(
            lambda g: _variance(g, g.S),
            mistakes={
                NOT_UNIT: lambda g: _misscaled(g, 2),
                UNSQUARED_LENGTH: lambda g: _misscaled(g, 1),
                DEGREES_AND_RADIANS: _degrees_as_radians,
                CROSS_TERMS: [
                    lambda g: _variance(g, np.diag(g.S.diagonal())),
                    lambda g: _variance(g, np.triu(g.S)),
                ],
            },
        ),
        "quiz_extreme": Key(
            lambda g: _extreme(g, *g.eigenvalues),
            mistakes={
                OTHER_EIGENVALUE: lambda g: _extreme(g, *g.eigenvalues[::-1]),
                DIAGONAL_FOR_EIGENVALUES: lambda g: _extreme(g, *np.sort(g.S.diagonal())),
                VARIANCE_FOR_DEVIATION: lambda g: (
                    g.eigenvalues[1] if g.extreme_question == "deviation" else None
                ),
            },
        ),
    },
    working=lambda g: Record(u=_direction(g), eigenvalues=np.linalg.eigvalsh(g.S)),
)
