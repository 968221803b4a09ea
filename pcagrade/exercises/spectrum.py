"""Explained variance, read off a spectrum."""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Boolean, Exercise, Integer, Number, Record, scree_plot
from pcagrade.maths.arrays import to_figures
from pcagrade.maths.sampling import log_uniform


def generate(
    rng: RandomState,
    sizes: Sequence[int] = (9, 10, 11, 12),
    thresholds: Sequence[float] = (0.8, 0.85, 0.9, 0.95),
) -> Record:
    if not all(0 < threshold <= 1 for threshold in thresholds):
        raise ValueError("a threshold is a fraction above 0 and up to 1")
    d = int(rng.choice(sizes))
    if rng.rand() < 0.5:
        shape = np.cumprod(rng.uniform(0.68, 0.95, d))
    else:
        strong = np.cumprod(rng.uniform(0.45, 0.9, d // 3))
        floor = rng.uniform(0.3, 1.0, d - d // 3)
        shape = np.r_[strong, floor / floor.sum() * strong.sum() * rng.uniform(0.02, 0.06)]
    return Record(
        eigenvalues=to_figures(rng.permutation(shape / shape.sum() * log_uniform(rng, 8, 2000)), 3),
        m=rng.randint(2, 4),
        threshold=float(rng.choice(thresholds)),
        k=rng.randint(2, 6),
    )


exercise = Exercise(
    "Reading a spectrum",
    generate,
    [
        Number("total_variance"),
        Number("explained_fraction", share=True),
        Integer("k_needed"),
        Number("reconstruction_error"),
        Boolean("is_low_dimensional"),
    ],
    plot=lambda given: scree_plot(given.eigenvalues),
)
