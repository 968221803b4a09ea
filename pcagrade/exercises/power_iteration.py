"""Power iteration with deflation, and how the gap between eigenvalues sets its speed."""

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
from pcagrade.exercises import topics
from pcagrade.maths.arrays import Array
from pcagrade.maths.compare import direction_gap

from .libraries import LIBRARY_PCA

# Loose, so that any sensible stopping rule passes.
TOLERANCE = 0.01
DEGREES = 2

_SOLVERS = (
    *(
        f"{library}.linalg.{name}"
        for library in ("numpy", "scipy")
        for name in ("eig", "eigh", "eigvals", "eigvalsh", "svd")
    ),
    "scipy.linalg.schur",
    *(f"scipy.sparse.linalg.{name}" for name in ("eigs", "eigsh", "svds", "lobpcg")),
    "sklearn.utils.extmath.randomized_svd",
)


def _read(trial: Trial) -> tuple[Array, Array]:
    S, k = trial.args
    variances, directions = as_items(trial.got, "variances", "directions")
    return as_array(variances, (k,), "`variances`"), as_array(directions, (len(S), k), "`directions`")


def judge_components(trial: Trial) -> None:
    (variances, directions), (right_variances, right_directions) = _read(trial), trial.expected
    for j, (found, right) in enumerate(zip(directions.T, right_directions.T, strict=True)):
        if direction_gap(found, right) > np.sin(np.radians(DEGREES)):
            raise Flaw(f"`directions[:, {j}]` is more than {DEGREES}° from eigenvector {j + 1}.")
    earned = "The directions point the right way, which earns 50% of the points."
    if np.abs(np.linalg.norm(directions, axis=0) - 1).max() > TOLERANCE:
        raise Flaw("The columns of `directions` do not all have length 1.", 0.5, earned)
    if (off := np.abs(variances / right_variances - 1) > TOLERANCE).any():
        raise Flaw(f"`variances[{off.argmax()}]` is off by more than {TOLERANCE:.0%}.", 0.5, earned)


def components_behaviour(trial: Trial) -> Array:
    """The variances and lengths, which depend on neither the start nor the signs."""
    variances, directions = _read(trial)
    is_unit = np.abs(np.linalg.norm(directions, axis=0) - 1).max() <= TOLERANCE
    return np.append(variances / np.trace(trial.args[0]), is_unit)


def generate(rng: RandomState) -> Record:
    spectrum = rng.uniform(30, 90) * np.cumprod(np.r_[1, rng.uniform(0.55, 0.92, 4)])
    return Record(
        eigenvalues=np.round(spectrum, 1),
        start=rng.randint(1, 6, 5) * rng.choice([-1, 1], 5),
        steps=rng.randint(3, 6),
        digits=rng.randint(4, 9),
        removed=rng.randint(1, 3),
    )


exercise = Exercise(
    "Power iteration",
    generate,
    [
        Function(
            "power_components",
            "S, k",
            judge_components,
            behaviour=components_behaviour,
            forbidden=(*_SOLVERS, *LIBRARY_PCA),
            hint="For each pair that you return, compare `S @ v` with the variance times `v`. If only the "
            "first pair agrees, print what your deflated matrix does to the first direction.",
        ),
        Number(
            "tangent_after_steps",
            bounds=[Bound("The angle between two lines has a tangent of 0 or more.", least=0)],
            hint="Work in the basis of the eigenvectors. What does one step do to each coordinate?",
        ),
        Integer(
            "power_steps_needed",
            bounds=[Bound("A count of steps is never negative.", least=0)],
            hint="Put your count into the bound, and then one step fewer. Only the first should be enough.",
        ),
        Number(
            "rate_after_deflation",
            bounds=[Bound("An error that shrinks is multiplied by a factor from 0 to 1.", least=0, most=1)],
            hint="List the eigenvalues of the deflated matrix, and treat it as a new problem.",
        ),
    ],
    topics=[topics.COVARIANCE],
)
