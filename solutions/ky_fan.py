"""The model proof, keys and known mistakes for `ky_fan`."""

from itertools import combinations

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Record, Solution, Truths
from pcagrade.maths.arrays import Array

from . import misconceptions

_PROOF = """tr(W.T @ S @ W)
= tr(W.T @ Q @ L @ Q.T @ W)
= m * k - m * tr(W.T @ W) + tr(W.T @ Q @ L @ Q.T @ W)
= m * k - m * tr(W.T @ Q @ Q.T @ W) + tr(W.T @ Q @ L @ Q.T @ W)
= m * k - m * tr(C.T @ C) + tr(C.T @ L @ C)
= m * k + tr((L - m * I) @ C @ C.T)"""


def _working(given: Record) -> Record:
    order = np.argsort(-given.eigenvalues)
    spectrum = given.eigenvalues[order]
    return Record(
        spectrum=spectrum,
        components=given.eigenvectors[order],
        most=spectrum[:2].sum(),
        least=spectrum[2:].sum(),
        squares=(given.eigenvectors[:, given.axes - 1] ** 2).sum(axis=1),
    )


def _plane_from_variance(given: Record, captured_at_best: float) -> Array | None:
    """The plane of the two eigenvalues that the student added."""
    for pair in map(list, combinations(range(4), 2)):
        if given.eigenvalues[pair].sum() == captured_at_best:
            return np.asarray(given.eigenvectors[pair].T, dtype=float)
    return None


def _loss_from_variance(given: Record, captured_at_best: float) -> float | None:
    lost = given.eigenvalues.sum() - captured_at_best
    return given.n * lost if lost > 0 else None


def _first_two_if_wrong(given: Record) -> list[int] | None:
    """None where the order of the table happens to put the best or the worst plane first."""
    return None if given.eigenvalues[:2].sum() in (given.most, given.least) else [0, 1]


solution = Solution(
    {
        "ky_fan_proof": Key(lambda g: _PROOF),
        "captured_by_axes": Key(
            lambda g: g.eigenvalues @ g.squares / g.length**2,
            mistakes={
                misconceptions.NOT_UNIT: lambda g: g.eigenvalues @ g.squares,
                Misconception(
                    "axes-for-eigenvectors",
                    "An eigenvalue is taken for the variance of a feature",
                    "Each eigenvalue belongs to an eigenvector, and an axis has a part along several of "
                    "those.",
                    "A feature's variance is a mean of all the eigenvalues, weighted by its squared "
                    "loadings.",
                ): lambda g: g.eigenvalues[g.axes - 1].sum(),
            },
            bounds=[
                Bound("No plane captures more than the best one does.", most=lambda g: g.most),
                Bound(
                    "No plane captures less than that of the two weakest eigenvectors.",
                    least=lambda g: g.least,
                ),
            ],
            others=lambda g: {"the other two axes": g.eigenvalues @ (1 - g.squares / g.length**2)},
            hints={
                misconceptions.NOT_UNIT: (
                    "Each eigenvector in the table comes with a divisor. Did it get into your squares?"
                )
            },
        ),
        "captured_at_best": Key(
            lambda g: g.most,
            mistakes={
                misconceptions.SMALLEST_FIRST: lambda g: g.least,
                misconceptions.UNSORTED: lambda g: (
                    (rows := _first_two_if_wrong(g)) and g.eigenvalues[rows].sum()
                ),
            },
            bounds=[
                Bound("No plane captures more than the total variance.", most=lambda g: g.eigenvalues.sum())
            ],
            others=lambda g: {"a line": g.spectrum[0], "a subspace of dimension 3": g.spectrum[:3].sum()},
        ),
        "best_plane_basis": Key(
            lambda g: g.components[:2].T,
            follow=_plane_from_variance,
            mistakes={
                misconceptions.SMALLEST_FIRST: lambda g: g.components[2:].T,
                misconceptions.UNSORTED: lambda g: (
                    (rows := _first_two_if_wrong(g)) and g.eigenvectors[rows].T
                ),
            },
        ),
        "least_frobenius_loss": Key(
            lambda g: g.n * g.least,
            follow=_loss_from_variance,
            mistakes={
                misconceptions.MEAN_FOR_SUM: lambda g: g.least,
                misconceptions.KEPT_FOR_LOST: lambda g: g.n * g.most,
            },
            bounds=[
                Bound(
                    "A projection cannot lose more than the sum of the squares of all the entries of X.",
                    most=lambda g: g.n * g.eigenvalues.sum(),
                )
            ],
            others=lambda g: {
                "a line": g.n * g.spectrum[1:].sum(),
                "a subspace of dimension 3": g.n * g.spectrum[3],
            },
        ),
        "ky_fan_claims": Truths(
            {
                "upper-bound": lambda g: g.most < g.bounds.high,
                "lower-bound": lambda g: g.least < g.bounds.low,
                "basis": True,
                "columns": False,
                "nesting": True,
                "features": False,
                "unit-columns": False,
                "weights": True,
            },
            twins={
                "own-three": Exceeds(lambda g: 100 * g.spectrum[:3].sum() / g.spectrum.sum(), 90, 0.003),
                "own-perpendicular": Exceeds(lambda g: g.spectrum[1:3].sum(), 35, 0.01),
                "basis": True,
                "columns": False,
                "nesting": False,
                "features": True,
                "unit-columns": False,
            },
            mistakes={
                "columns": Misconception(
                    "best-basis-unique",
                    "The best subspace is thought to have only one best basis",
                    "Turn the two columns of W inside their plane. What happens to the projector?",
                    "The trace depends on W only through WWᵀ, so any rotation inside the subspace does as "
                    "well.",
                )
            },
            why={
                "upper-bound": r"The maximum is $\lambda_1 + \lambda_2$, at the top two eigenvectors.",
                "lower-bound": r"The minimum is $\lambda_3 + \lambda_4$, at the last two eigenvectors.",
                "basis": r"The trace depends on $W$ only through the plane's projector, $W W^\top$.",
                "columns": "Any orthonormal basis of the best plane attains it.",
                "nesting": "The top eigenvector spans the best line, and lies in the best plane.",
                "features": (
                    "With correlated features, the top eigenvectors are tilted away from the axes. With "
                    "uncorrelated ones, the axes are eigenvectors."
                ),
                "unit-columns": r"The top eigenvector taken twice would give $2 \lambda_1$.",
                "weights": "Each is the squared length of a unit eigenvector's projection on the subspace.",
                "own-three": "It captures the three largest eigenvalues.",
                "own-perpendicular": (
                    r"With the top eigenvector ruled out, the maximum is $\lambda_2 + \lambda_3$."
                ),
            },
            hints={
                "upper-bound": "Compare the number with the most that a plane captures.",
                "lower-bound": "Which plane is the worst, and how much does it capture?",
                "basis": "Turn the two columns of W inside their plane. Do the projected points move?",
                "columns": (
                    "Take the best W, and turn its two columns inside their plane. What happens to the trace?"
                ),
                "nesting": (
                    "Write down the vectors that span the best line, and those that span the best plane."
                ),
                "features": "Picture a thin cloud along a diagonal. How much does it lose on the axes?",
                "unit-columns": "If the columns need not be perpendicular, may they be the same vector?",
                "weights": "Each such entry is the squared length of a projection. Of how long a vector?",
                "own-three": "Sort the table. Which one eigenvector does that subspace leave out?",
                "own-perpendicular": (
                    "Once the top eigenvector is ruled out, which two are the best that are left?"
                ),
            },
        ),
    },
    working=_working,
    # Each pair of eigenvalues then has its own sum, which tells which plane a student had in mind.
    fair=lambda g: g.spectrum[0] + g.spectrum[3] != g.spectrum[1] + g.spectrum[2],
    edition=2,
)
