"""Model proofs, keys and known mistakes for `rayleigh`."""

import numpy as np

from pcagrade.authoring import Key, Misconception, Record, Solution, Truths
from pcagrade.exercises import common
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
TRACE_FOR_MAXIMUM = Misconception(
    "trace-for-maximum",
    "One direction is thought to hold all of the variance",
    "The trace is shared among perpendicular directions. When could a single one have all of it?",
    "The Rayleigh quotient is a weighted mean of the eigenvalues, not their sum.",
)
SIGN_IS_FIXED = Misconception(
    "sign-is-determined",
    "A component is thought to have one right sign",
    "Which changes to a unit vector leave the variance along it the same?",
    "A component is a line, and software picks either of its two unit vectors.",
)

_PROJECTED_VARIANCE_PROOF = """z.T @ z / n
= (X @ u).T @ (X @ u) / n
= u.T @ (X.T @ X / n) @ u
= u.T @ S @ u"""

_RAYLEIGH_PROOF = """m - u.T @ S @ u
= m * u.T @ u - u.T @ S @ u
= m * u.T @ u - u.T @ Q @ L @ Q.T @ u
= m * u.T @ Q @ Q.T @ u - u.T @ Q @ L @ Q.T @ u
= m * c.T @ c - c.T @ L @ c
= c.T @ (m * I - L) @ c"""


def _quotient(S: Array, v: Array) -> float:
    return float(v @ S @ v / (v @ v))


def _working(given: Record) -> Record:
    """The eigenvalues, largest first, with their unit vectors as rows."""
    quotients = np.array([_quotient(given.S, vector) for vector in given.eigenvectors])
    units = given.eigenvectors / np.linalg.norm(given.eigenvectors, axis=1, keepdims=True)
    order = np.argsort(-quotients)
    return Record(quotients=quotients, spectrum=quotients[order], components=units[order])


def _unscaled_forms(given: Record) -> Array:
    return np.array([vector @ given.S @ vector for vector in given.eigenvectors])


def _direction_from_variance(given: Record, largest_projected_variance: float) -> Array | None:
    """The eigenvector at which the student found their maximum, whether or not they scaled it first."""
    for variances in (given.quotients, _unscaled_forms(given)):
        for variance, vector in zip(variances, given.eigenvectors, strict=True):
            if abs(variance - largest_projected_variance) <= 0.005 * variance:
                return np.asarray(vector / np.linalg.norm(vector))
    return None


solution = Solution(
    {
        "projected_variance_proof": Key(lambda g: _PROJECTED_VARIANCE_PROOF),
        "variance_along_direction": Key(
            lambda g: _quotient(g.S, g.v),
            mistakes={
                NOT_UNIT: lambda g: g.v @ g.S @ g.v,
                UNSQUARED_LENGTH: lambda g: g.v @ g.S @ g.v / np.linalg.norm(g.v),
                CROSS_TERMS: [
                    lambda g: _quotient(np.diag(g.S.diagonal()), g.v),
                    lambda g: _quotient(np.triu(g.S), g.v),
                ],
            },
        ),
        "rayleigh_proof": Key(lambda g: _RAYLEIGH_PROOF),
        "largest_projected_variance": Key(
            lambda g: g.spectrum[0],
            mistakes={
                NOT_UNIT: lambda g: _unscaled_forms(g).max(),
                DIAGONAL_FOR_EIGENVALUES: lambda g: g.S.diagonal().max(),
                TRACE_FOR_MAXIMUM: lambda g: g.S.trace(),
                OTHER_EIGENVALUE: lambda g: g.spectrum[1],
                common.SMALLEST_FIRST: lambda g: g.spectrum[-1],
            },
        ),
        "best_unit_direction": Key(
            lambda g: g.components[0],
            follow=_direction_from_variance,
            mistakes={common.SMALLEST_FIRST: lambda g: g.components[-1]},
        ),
        "rayleigh_claims": Truths(
            {
                "upper-bound": lambda g: g.spectrum[0] < g.bounds.high,
                "lower-bound": lambda g: g.spectrum[-1] > g.bounds.low,
                "perpendicular": lambda g: g.spectrum[1] > g.bounds.middle,
                "target": lambda g: g.spectrum[-1] < g.bounds.target < g.spectrum[0],
                "trace": False,
                "maximisers": False,
                "rescaling": True,
                "diagonal": True,
                "round-cloud": True,
                "choice-of-m": False,
            },
            mistakes={"trace": TRACE_FOR_MAXIMUM, "maximisers": SIGN_IS_FIXED},
            why={
                "upper-bound": r"The maximum is $\lambda_1$, reached at its eigenvector.",
                "lower-bound": r"The minimum is $\lambda_3$, reached at its eigenvector.",
                "perpendicular": r"With the first component ruled out, the maximum is $\lambda_2$.",
                "target": r"The form takes every value from $\lambda_3$ to $\lambda_1$, and no other.",
                "trace": r"The trace is $\lambda_1 + \lambda_2 + \lambda_3$, which exceeds $\lambda_1$.",
                "maximisers": "If $u$ is a maximiser, so is $-u$.",
                "rescaling": "Numerator and denominator grow by the same factor.",
                "diagonal": "A diagonal entry is the variance along an axis, which is one direction of many.",
                "round-cloud": r"For a unit vector, $u^\top (a I) u = a$.",
                "choice-of-m": r"At the top eigenvector it is $m - \lambda_1$, which can be negative.",
            },
        ),
    },
    working=_working,
    # The eigenvalues are whole numbers and the bounds end in .5, so no statement is on its boundary.
    fair=lambda g: g.spectrum[0] > g.spectrum[1],
)
