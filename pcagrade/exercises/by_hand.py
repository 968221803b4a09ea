"""PCA of five points in the plane, on paper."""

from math import isqrt

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Record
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
        Number("covariance_entry_11", typed=True),
        Number("covariance_entry_22", typed=True),
        Number("covariance_entry_12", typed=True),
        Number("larger_eigenvalue", typed=True),
        Number("smaller_eigenvalue", typed=True),
        Number("first_component_slope", typed=True),
        Number("score_of_point", typed=True),
    ],
)
