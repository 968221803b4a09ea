"""The most variance that a subspace can capture."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Proof, Record, Statements, Subspace
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths.arrays import Array
from pcagrade.proofs.theorems import KY_FAN_IDENTITY

# Whole numbers whose squares add up to a square, with its root.
_QUADRUPLES = (((0, 1, 2, 2), 3), ((1, 2, 2, 4), 5), ((0, 2, 3, 6), 7))


def _perpendicular_rows(a: int, b: int, c: int, d: int) -> Array:
    """The matrix of multiplication by a quaternion."""
    return np.array([[a, b, c, d], [-b, a, -d, c], [-c, d, a, -b], [-d, -c, b, a]])


def _twins(low: float, high: float) -> Twins:
    own = {
        "upper-bound": f"For your $S$, <<no|some>> plane captures more than {high:g}.",
        "lower-bound": f"For your $S$, <<some|no>> plane captures less than {low:g}.",
        "own-three": (
            "For your $S$, the best subspace of dimension 3 captures <<more|less>> than 90% of the total "
            "variance."
        ),
        "own-perpendicular": (
            "For your $S$, the best of the planes that are perpendicular to the best line captures "
            "<<more|less>> than 35."
        ),
    }
    general = {
        "basis": (
            "Two matrices $W$ with orthonormal columns are sure to capture the same variance if they have "
            "the same <<span|shape>>."
        ),
        "columns": (
            "For your $S$, the maximum over planes is attained by <<finitely|infinitely>> many matrices $W$."
        ),
        "nesting": "For your $S$, the best plane <<is perpendicular to|contains>> the best line.",
        "features": (
            "The axes of the two features with the largest variances span a best plane if all the features "
            "<<are uncorrelated|have mean zero>>."
        ),
        "unit-columns": (
            r"For your $S$, the maximum of $\operatorname{tr}(W^\top S W)$ <<stays the same|rises>> if the "
            "two columns need only have length 1, and need not be perpendicular."
        ),
    }
    return own, general


def _first_edition(low: float, high: float) -> dict[str, str]:
    return {
        "upper-bound": f"For your $S$, no plane captures more than {high:g}.",
        "lower-bound": f"For your $S$, some plane captures less than {low:g}.",
        "basis": "Two orthonormal bases of the same plane always capture the same variance.",
        "columns": r"For your $S$, the columns of every $W$ that attains the maximum are eigenvectors.",
        "nesting": "For your $S$, the best plane contains the best line.",
        "features": "The axes of the two features with the largest variances always span the best plane.",
        "unit-columns": (
            r"For your $S$, the maximum of $\operatorname{tr}(W^\top S W)$ stays the same if the two columns "
            "need only have length 1, and need not be perpendicular."
        ),
        "weights": r"In the identity above, every diagonal entry of $C C^\top$ lies in $[0, 1]$.",
    }


def generate(rng: RandomState) -> Record:
    entries, length = _QUADRUPLES[rng.randint(len(_QUADRUPLES))]
    spectrum = np.cumsum(rng.randint(2, 13, 4))
    # Near an extreme, on either side of it: a false bound fails only close to a plane of eigenvectors.
    low, high = np.floor(spectrum.reshape(2, 2).sum(axis=1) * rng.uniform(0.85, 1.15, 2)) + 0.5
    return Record(
        n=10 * rng.randint(3, 21),
        eigenvalues=rng.permutation(spectrum),
        eigenvectors=_perpendicular_rows(*rng.permutation(entries) * rng.choice([-1, 1], 4)),
        length=length,
        axes=np.sort(rng.permutation(4)[:2]) + 1,
        bounds=Record(low=low, high=high),
        ky_fan_claims=draw_claims(rng, _twins(low, high), _first_edition(low, high), 6),
    )


exercise = Exercise(
    "The best subspace",
    generate,
    [
        Proof(
            "ky_fan_proof",
            KY_FAN_IDENTITY,
            hint="Split the trace on the right into two. What is the trace of C C^T?",
        ),
        Number(
            "captured_by_axes",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Write down W for these two axes. Which entries of S does the trace pick out, and how do you "
                "get those from the table?"
            ),
        ),
        Number(
            "captured_at_best",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Think of the best line first, and then of the best direction perpendicular to it. The table "
                "is not in order."
            ),
        ),
        Subspace(
            "best_plane_basis",
            typed=True,
            hint=(
                "Work out the variance that your plane captures. It should equal the most that any plane "
                "does."
            ),
        ),
        Number(
            "least_frobenius_loss",
            typed=True,
            bounds=[bounds.SQUARES],
            hint=(
                "Find what one row loses on average, and then check whether the norm averages over the rows "
                "or adds."
            ),
        ),
        Statements("ky_fan_claims", typed=True),
    ],
    topics=[topics.COVARIANCE],
)
