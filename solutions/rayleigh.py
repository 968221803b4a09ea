"""Model proofs, keys and known mistakes for `rayleigh`."""

import numpy as np

from pcagrade.authoring import Bound, Key, Misconception, Record, Solution, Truths
from pcagrade.maths.arrays import Array

from . import misconceptions

TRACE_FOR_MAXIMUM = Misconception(
    "trace-for-maximum",
    "One direction is thought to hold all of the variance",
    "The trace is shared among perpendicular directions. When could a single one have all of it?",
    "The Rayleigh quotient is a weighted mean of the eigenvalues, not their sum.",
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
                misconceptions.NOT_UNIT: lambda g: g.v @ g.S @ g.v,
                misconceptions.UNSQUARED_LENGTH: lambda g: g.v @ g.S @ g.v / np.linalg.norm(g.v),
                misconceptions.CROSS_TERMS: [
                    lambda g: _quotient(np.diag(g.S.diagonal()), g.v),
                    lambda g: _quotient(np.triu(g.S), g.v),
                ],
            },
            bounds=[
                Bound(
                    "The variance along any direction lies between the smallest and the largest eigenvalue.",
                    least=lambda g: g.spectrum[-1],
                    most=lambda g: g.spectrum[0],
                )
            ],
        ),
        "rayleigh_proof": Key(lambda g: _RAYLEIGH_PROOF),
        "largest_projected_variance": Key(
            lambda g: g.spectrum[0],
            mistakes={
                misconceptions.NOT_UNIT: lambda g: _unscaled_forms(g).max(),
                misconceptions.DIAGONAL_FOR_EIGENVALUES: lambda g: g.S.diagonal().max(),
                TRACE_FOR_MAXIMUM: lambda g: g.S.trace(),
                misconceptions.OTHER_EIGENVALUE: lambda g: g.spectrum[1],
                misconceptions.SMALLEST_FIRST: lambda g: g.spectrum[-1],
            },
            bounds=[
                Bound(
                    "One of the features has more variance than this, and an axis is a direction too.",
                    least=lambda g: g.S.diagonal().max(),
                ),
                Bound("No direction has more than the total variance.", most=lambda g: g.S.trace()),
            ],
        ),
        "best_unit_direction": Key(
            lambda g: g.components[0],
            follow=_direction_from_variance,
            mistakes={misconceptions.SMALLEST_FIRST: lambda g: g.components[-1]},
            others=lambda g: {"the second largest eigenvalue": g.components[1]},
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
            twins={
                "trace": True,
                "maximisers": False,
                "rescaling": False,
                "diagonal": True,
                "round-cloud": False,
            },
            mistakes={"trace": TRACE_FOR_MAXIMUM, "maximisers": misconceptions.SIGN_MATTERS},
            why={
                "upper-bound": r"The maximum is $\lambda_1$, reached at its eigenvector.",
                "lower-bound": r"The minimum is $\lambda_3$, reached at its eigenvector.",
                "perpendicular": r"With the first component ruled out, the maximum is $\lambda_2$.",
                "target": r"The form takes every value from $\lambda_3$ to $\lambda_1$, and no other.",
                "trace": r"The trace is $\lambda_1 + \lambda_2 + \lambda_3$, which exceeds $\lambda_1$.",
                "maximisers": (
                    "If $u$ is a maximiser, so is $-u$. Your largest eigenvalue is not repeated, so there "
                    "are no others."
                ),
                "rescaling": (
                    r"The numerator grows by the square of the factor, as $u^\top u = \|u\|^2$ does."
                ),
                "diagonal": (
                    "A diagonal entry is the variance along an axis, which is one direction of many. So it "
                    "lies between the smallest eigenvalue and the largest."
                ),
                "round-cloud": (
                    r"For a unit vector, $u^\top (a I) u = a$. Unequal diagonal entries would give the axes "
                    "unequal variances."
                ),
                "choice-of-m": r"At the top eigenvector it is $m - \lambda_1$, which can be negative.",
            },
            hints={
                "upper-bound": "Compare the number with the largest variance along any direction.",
                "lower-bound": "Along which direction is the variance least, and how large is it there?",
                "perpendicular": "Once the best direction is ruled out, which is the best that is left?",
                "target": (
                    "Turn u slowly from the worst direction to the best. Which values does the variance pass "
                    "through?"
                ),
                "trace": (
                    "The trace is shared among three perpendicular directions. When could one have all of it?"
                ),
                "maximisers": "Which change to a unit vector leaves the variance along it the same?",
                "rescaling": "By what factor does the numerator grow, and by what factor the denominator?",
                "diagonal": "A diagonal entry is the variance along which direction?",
                "round-cloud": (
                    "Put a diagonal matrix into the quadratic form, with u of length 1. When does u drop out?"
                ),
                "choice-of-m": "Try m = 0.",
            },
        ),
    },
    working=_working,
    # The eigenvalues are whole numbers and the bounds end in .5, so no statement is on its boundary.
    fair=lambda g: g.spectrum[0] > g.spectrum[1],
    edition=2,
)
