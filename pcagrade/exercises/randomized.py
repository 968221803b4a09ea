"""The randomized SVD in its two stages.

Each stage is given its random input. A function that drew its own could not be told from a full SVD.
"""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import (
    Bound,
    Exercise,
    Flaw,
    Function,
    Integer,
    Number,
    Record,
    Trial,
    as_array,
    as_items,
)
from pcagrade.exercises import bounds, topics
from pcagrade.maths import sampling
from pcagrade.maths.arrays import Array
from pcagrade.maths.compare import subspace_gap

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3
MANY_PASSES = 6

_LIBRARIES = (
    "sklearn.utils.extmath.randomized_svd",
    "sklearn.utils.extmath.randomized_range_finder",
    *LIBRARY_PCA,
)


def _is_orthonormal(columns: Array) -> bool:
    return bool(np.abs(columns.T @ columns - np.eye(columns.shape[1])).max() <= TOLERANCE)


def judge_basis(trial: Trial) -> None:
    basis = as_array(trial.got, trial.expected.shape)
    if subspace_gap(basis, trial.expected) > TOLERANCE:
        raise Flaw("The columns do not span the space that is asked for.")
    if not _is_orthonormal(basis):
        earned = "They do span the right space, which earns 50% of the points."
        raise Flaw("The columns are not orthonormal.", 0.5, earned)


def basis_behaviour(trial: Trial) -> Array:
    """The diagonal of the projector, which every basis of a span shares."""
    (A, _, passes), basis = trial.args, as_array(trial.got, trial.expected.shape)
    span = np.linalg.svd(basis, full_matrices=False)[0]
    strongest = np.linalg.svd(A)[0][:, 0]
    has_strongest = np.linalg.norm(strongest - span @ (span.T @ strongest)) < 1e-9
    if passes >= MANY_PASSES and has_strongest and subspace_gap(span, trial.expected) > 0.05:
        # The weak directions are rounding noise, which no two programs share.
        return np.array([0.5, _is_orthonormal(basis)])
    return np.append(np.sum(span**2, axis=1)[:8], _is_orthonormal(basis))


def _read(trial: Trial) -> tuple[Array, ...]:
    names = ("U", "s", "Vt")
    found = zip(as_items(trial.got, *names), trial.expected, names, strict=True)
    return tuple(as_array(got, right.shape, f"`{name}`") for got, right, name in found)


def judge_factors(trial: Trial) -> None:
    (U, s, Vt), (right_U, right_s, right_Vt) = _read(trial), trial.expected
    if (off := np.abs(s / right_s - 1) > TOLERANCE).any():
        raise Flaw(f"`s[{off.argmax()}]` is off by more than {TOLERANCE:.1%}.")
    earned = "The singular values are right, which earns 25% of the points."
    if not (_is_orthonormal(U) and _is_orthonormal(Vt.T)):
        raise Flaw("The columns of `U`, or the rows of `Vt`, are not orthonormal.", 0.25, earned)
    if np.linalg.norm((U * s) @ Vt - (right_U * right_s) @ right_Vt) > TOLERANCE * np.linalg.norm(right_s):
        raise Flaw("`U @ np.diag(s) @ Vt` is not the approximation that is asked for.", 0.25, earned)


def factors_behaviour(trial: Trial) -> Array:
    U, s, _ = _read(trial)
    return np.append(s / trial.expected[1][0], np.abs(U[:3, -1]))


def generate(rng: RandomState) -> Record:
    n, d = rng.randint(30, 41), rng.randint(14, 19)
    k, extra = rng.randint(3, 6), rng.randint(2, 4)
    strengths = rng.uniform(40, 90) * np.cumprod(rng.uniform(0.8, 0.95, d))
    A = (sampling.orthonormal(rng, n, d) * strengths) @ sampling.orthonormal(rng, d, d).T
    return Record(
        A=np.round(A, 2),
        Omega=np.round(rng.standard_normal((d, k + extra)), 2),
        k=k,
        digits=rng.randint(3, 7),
        large=Record(
            n=100_000 * rng.randint(2, 10),
            d=1000 * rng.randint(3, 10),
            k=10 * rng.randint(2, 7),
            p=rng.choice([5, 10, 15]),
            q=rng.randint(1, 5),
        ),
    )


exercise = Exercise(
    "The randomized SVD",
    generate,
    [
        Function(
            "sketch_basis",
            "A, Omega, q",
            judge_basis,
            behaviour=basis_behaviour,
            forbidden=_LIBRARIES,
            hint="For a small q, form the matrix in the question directly. Projecting it onto your columns "
            "should leave it unchanged. For a large q, print the angles between the columns after each pass.",
        ),
        Function(
            "svd_from_basis",
            "A, Q, k",
            judge_factors,
            behaviour=factors_behaviour,
            forbidden=_LIBRARIES,
            hint="On a small case, take the SVD of `Q @ Q.T @ A` directly, and compare each factor with "
            "yours. Write down the shape of every matrix on the way.",
        ),
        Number(
            "sketch_error",
            bounds=[bounds.DISTANCE],
            hint="Multiply your three factors together, and compare with `A`. The error cannot be below "
            "that of the exact SVD cut to the same rank.",
        ),
        Integer(
            "sketch_passes_needed",
            bounds=[Bound("A count of passes is never negative.", least=0)],
            hint="Put the SVD of A into the formula for Y, and see what becomes of each singular value.",
        ),
        Number(
            "sketch_cost_ratio",
            bounds=[Bound("A ratio of two counts is never negative.", least=0)],
            hint="List every product with A or its transpose in both stages, with the shapes of its factors.",
        ),
    ],
    topics=[topics.SVD],
)
