"""Kernel PCA: centring in a feature space that is never formed, and projecting new points."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Flaw, Function, Number, Record, Trial, as_array
from pcagrade.exercises import bounds, topics
from pcagrade.maths.arrays import Array

from .libraries import LIBRARY_PCA

TOLERANCE = 1e-3


def judge_scores(trial: Trial) -> None:
    scores, allowed = as_array(trial.got, trial.expected.shape), TOLERANCE * np.abs(trial.expected).max()
    for place, (found, right) in enumerate(zip(scores.T, trial.expected.T, strict=True), 1):
        if min(np.abs(found - right).max(), np.abs(found + right).max()) > allowed:
            raise Flaw(f"The scores on component {place} are not right, with either sign.")


def scores_behaviour(trial: Trial) -> Array:
    return np.abs(as_array(trial.got, trial.expected.shape)).ravel()[:12]


def generate(rng: RandomState) -> Record:
    features = rng.randint(-1, 5, (4, 4))
    n = rng.randint(20, 29)
    angles, radii = rng.uniform(0, 2 * np.pi, n), 1 + 2 * (np.arange(n) % 2) + rng.normal(0, 0.15, n)
    return Record(
        K=features @ features.T,
        entry=np.sort(rng.choice(4, 2, replace=False)) + 1,
        X=np.round(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]), 2),
        gamma=rng.choice([0.2, 0.25, 0.3, 0.35, 0.4]),
        point=np.round(rng.uniform(-2, 2, 2), 1),
    )


exercise = Exercise(
    "Kernel PCA",
    generate,
    [
        Number(
            "centred_kernel_entry",
            hint="Write the mean as a sum over the four points, and multiply out the inner product.",
        ),
        Function(
            "centre_kernel",
            "K, K_new",
            forbidden=("sklearn.preprocessing.KernelCenterer", "sklearn.decomposition.KernelPCA"),
            hint="Test it with plain inner products of small arrays, where you can centre the points "
            "themselves and compare.",
        ),
        Function(
            "kernel_scores",
            "X, X_new, k, gamma",
            judge_scores,
            behaviour=scores_behaviour,
            forbidden=LIBRARY_PCA,
            may_call=("centre_kernel",),
            hint="Swap in the plain inner product as your kernel for a moment. The scores should then be "
            "those of ordinary PCA, for new points too.",
        ),
        Number(
            "kernel_top_variance",
            bounds=[bounds.VARIANCE],
            hint="Take the scores of the training points themselves. They should average 0.",
        ),
        Number(
            "kernel_new_score",
            bounds=[Bound("An absolute value is never negative.", least=0)],
            hint="Fit to your own `X` alone, with your own `gamma`. Pass the point as an array with one row.",
        ),
    ],
    topics=[topics.LIMITS],
)
