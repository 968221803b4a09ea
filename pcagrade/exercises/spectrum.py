"""Explained variance, read off a spectrum."""

from collections.abc import Sequence

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Boolean, Exercise, Integer, Number, Record, scree_plot
from pcagrade.exercises import bounds, topics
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
        Number(
            "total_variance",
            bounds=[bounds.VARIANCE],
            hint=(
                "Each eigenvalue is the variance along one component. How do variances along perpendicular "
                "directions combine? Check that you used every one."
            ),
        ),
        Number(
            "explained_fraction",
            share=True,
            hint=(
                "Put the eigenvalues in order first. Then say in words what the part is and what the whole "
                "is, before you divide."
            ),
        ),
        Integer(
            "k_needed",
            bounds=[bounds.components(lambda given: len(given.eigenvalues))],
            hint=(
                "Make a table of the share that 1, 2, 3, … components hold, strongest first. Your count has "
                "to reach the threshold, and one fewer must not."
            ),
        ),
        Number(
            "reconstruction_error",
            bounds=[bounds.SQUARES],
            hint=(
                "Split each row into the part inside the subspace and the part outside it. Along which "
                "components does the second part lie, and what is its mean square along each?"
            ),
        ),
        Boolean(
            "is_low_dimensional",
            hint=(
                "Go by the definition in the question, not by the look of the plot: work out the share that "
                "the strongest third holds."
            ),
        ),
    ],
    plot=lambda given: scree_plot(given.eigenvalues),
    topics=[topics.EXPLAINED_VARIANCE],
)
