"""PCA of five points in the plane, on paper."""

from math import isqrt

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Record
from pcagrade.exercises import bounds, topics
from pcagrade.maths.arrays import Array


def _suits_paper(offsets: Array) -> bool:
    """Small distinct points in a tilted cloud, whose characteristic equation has rational roots."""
    (xx, xy), (_, yy) = offsets.T @ offsets
    discriminant = (xx - yy) ** 2 + 4 * xy**2
    return bool(
        isqrt(discriminant) ** 2 == discriminant
        and xx != yy
        and 0.1 < xy**2 / max(xx * yy, 1) < 0.8
        and np.abs(offsets).max() <= 6
        and len(np.unique(offsets, axis=0)) == len(offsets)
    )


def generate(rng: RandomState) -> Record:
    while True:
        offsets = rng.randint(-5, 6, (5, 2))
        offsets[-1] -= offsets.sum(axis=0)
        if _suits_paper(offsets):
            points = offsets + rng.randint(2, 10, 2)
            return Record(points=points, point=points[(offsets**2).sum(axis=1).argmax()])


exercise = Exercise(
    "PCA by hand",
    generate,
    [
        Number(
            "covariance_entry_11",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Write out the five deviations of x₁ from its mean, and check that they add up to 0 before "
                "you go on."
            ),
        ),
        Number(
            "covariance_entry_22",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Write out the five deviations of x₂ from its own mean, and check that they add up to 0 "
                "before you go on."
            ),
        ),
        Number(
            "covariance_entry_12",
            typed=True,
            hint=(
                "Keep each point's two deviations together, with their signs. A sketch of the points shows "
                "which sign the result should have."
            ),
        ),
        Number(
            "larger_eigenvalue",
            typed=True,
            bounds=[bounds.EIGENVALUE],
            hint=(
                "An eigenvalue makes S − λI singular. Put your value back in, and see whether the "
                "determinant is 0."
            ),
        ),
        Number(
            "smaller_eigenvalue",
            typed=True,
            bounds=[bounds.EIGENVALUE],
            hint="Check your two eigenvalues together against the trace and the determinant of S.",
        ),
        Number(
            "first_component_slope",
            typed=True,
            hint=(
                "Multiply S by your (1, s). The result should be the same vector, stretched by the larger "
                "eigenvalue."
            ),
        ),
        Number(
            "score_of_point",
            typed=True,
            hint=(
                "Sketch the mean, the component and the point. Check where your distance starts, and the "
                "length of the vector that you measure along."
            ),
        ),
    ],
    topics=[topics.COVARIANCE],
)
