"""Comparisons that ignore what the mathematics leaves free: sign, scale and choice of basis."""

import numpy as np

from pcagrade.maths.arrays import Array


def subspace_gap(basis: Array, other: Array) -> float:
    """The sine of the largest angle between two column spans; 1 if either is short of full rank."""
    if basis.shape != other.shape:
        return 1.0
    spans = []
    for columns in (basis, other):
        peaks = np.abs(columns).max(axis=0)
        if not peaks.all():
            return 1.0
        span, strengths, _ = np.linalg.svd(columns / peaks, full_matrices=False)
        if len(strengths) < columns.shape[1] or strengths[-1] < 1e-6 * strengths[0]:
            return 1.0
        spans.append(span)
    first, second = spans
    return float(np.linalg.svd(first - second @ (second.T @ first), compute_uv=False)[0])


def direction_gap(vector: Array, other: Array) -> float:
    """The sine of the angle between two lines; 1 if either vector is zero."""
    if not (vector.any() and other.any()):
        return 1.0
    first, second = vector / np.abs(vector).max(), other / np.abs(other).max()
    rejection = first - second * (first @ second) / (second @ second)
    return float(np.sqrt((rejection @ rejection) / (first @ first)))


def tied_groups(variances: Array, tolerance: float = 1e-3) -> list[slice]:
    """The runs of equal values in a descending spectrum."""
    cuts = np.flatnonzero(variances[1:] < variances[:-1] * (1 - tolerance)) + 1
    return [slice(start, stop) for start, stop in zip([0, *cuts], [*cuts, len(variances)], strict=True)]
