"""Keys and known mistakes for `spectrum`."""

import numpy as np

from pcagrade.authoring import Bound, Key, Misconception, Plot, Record, Solution, series
from pcagrade.maths.arrays import Array

from . import misconceptions
from .spectra import against_threshold, cumulative_shares, descending, reconstruction_error, threshold_margin

MEAN_FOR_TOTAL = Misconception(
    "mean-for-total",
    "The eigenvalues are averaged instead of added",
    "Each eigenvalue is an average over the samples already. Nothing more needs dividing.",
    "Variances along perpendicular directions add up to the trace.",
)


def _top(given: Record, count: int) -> float:
    return float(descending(given.eigenvalues)[:count].sum())


def _share(values: Array, count: int) -> float:
    return float(values[:count].sum() / values.sum())


def _k_in_order(values: Array, target: float) -> int | None:
    reached = np.cumsum(values) >= target
    return int(reached.argmax()) + 1 if reached.any() else None


def _k_needed(given: Record) -> int:
    return int((cumulative_shares(given.eigenvalues) < given.threshold).sum()) + 1


def _third_share(given: Record) -> float:
    return _share(descending(given.eigenvalues), len(given.eigenvalues) // 3)


def _fair(given: Record) -> bool:
    return (
        len(set(given.eigenvalues)) == len(given.eigenvalues)
        # Wide enough that a total rounded to three figures still gives the same k.
        and threshold_margin(given.eigenvalues, given.threshold) > 0.006
        and _k_needed(given) > 1
        and not 0.78 < _third_share(given) < 0.94
    )


def _keep(given: Record) -> float:
    """Most steep spectra need 3 components. Without those, the flat ones would be the commoner kind."""
    return 0.68 if _third_share(given) < 0.9 else 0.27 if _k_needed(given) == 3 else 1


def _share_from_total(given: Record, total_variance: float) -> float | None:
    return _top(given, given.m) / total_variance if total_variance > 1.01 * _top(given, given.m) else None


def _k_from_total(given: Record, total_variance: float) -> int | None:
    k = _k_in_order(descending(given.eigenvalues), given.threshold * total_variance)
    return None if k == 1 else k


def _error_from_total(given: Record, total_variance: float) -> float | None:
    return total_variance - _top(given, given.k) if total_variance > _top(given, given.k) else None


def _plot(given: Record) -> Plot:
    shares = cumulative_shares(given.eigenvalues)
    lines = (
        series("share", "bars", np.diff(shares, prepend=0)),
        series("running share", "line", shares),
        series("threshold", "dashed", np.full(len(shares), given.threshold)),
    )
    return Plot("Your spectrum, as shares of the total", "component", "share of the variance", lines)


def _other_counts(given: Record, asked: int) -> set[int]:
    """Its neighbours, and the count that the exercise's other question names."""
    return {asked - 1, asked + 1, given.m, given.k} - {asked}


def _about_the_third(given: Record, said_so: bool) -> str:
    count = len(given.eigenvalues) // 3
    return f"Your top {count} components hold {'less' if said_so else 'more'} than 90% of the variance."


solution = Solution(
    {
        "total_variance": Key(
            lambda g: g.eigenvalues.sum(),
            mistakes={
                MEAN_FOR_TOTAL: lambda g: g.eigenvalues.mean(),
                misconceptions.SQUARED_EIGENVALUES: lambda g: (g.eigenvalues**2).sum(),
                misconceptions.ROOTED_EIGENVALUES: lambda g: np.sqrt(g.eigenvalues).sum(),
            },
            bounds=[
                Bound(
                    "The total cannot be less than the variance along one component.",
                    least=lambda g: _top(g, 1),
                )
            ],
        ),
        "explained_fraction": Key(
            lambda g: _share(descending(g.eigenvalues), g.m),
            follow=_share_from_total,
            mistakes={
                misconceptions.UNSORTED: lambda g: _share(g.eigenvalues, g.m),
                misconceptions.SMALLEST_FIRST: lambda g: _share(np.sort(g.eigenvalues), g.m),
                misconceptions.ONE_COMPONENT_ONLY: lambda g: (
                    descending(g.eigenvalues)[g.m - 1] / g.eigenvalues.sum()
                ),
                misconceptions.SQUARED_EIGENVALUES: lambda g: _share(descending(g.eigenvalues) ** 2, g.m),
                misconceptions.ROOTED_EIGENVALUES: lambda g: _share(np.sqrt(descending(g.eigenvalues)), g.m),
                # At a total near 100, this is the right percentage, and `fair_variant` draws again.
                misconceptions.NOT_DIVIDED: lambda g: _top(g, g.m),
            },
            bounds=[
                Bound(
                    "The top components hold more than they would if all were equal.",
                    least=lambda g: g.m / len(g.eigenvalues),
                )
            ],
            others=lambda g: {f"m = {m}": _top(g, m) / g.eigenvalues.sum() for m in _other_counts(g, g.m)},
        ),
        "k_needed": Key(
            lambda g: _k_needed(g),
            follow=_k_from_total,
            mistakes={
                misconceptions.COUNTS_FROM_ZERO: lambda g: _k_needed(g) - 1,
                misconceptions.ONE_TOO_MANY: lambda g: _k_needed(g) + 1,
                misconceptions.UNSORTED: lambda g: _k_in_order(
                    g.eigenvalues, g.threshold * g.eigenvalues.sum()
                ),
            },
            remark=lambda g, k: against_threshold(k, _k_needed(g), 100 * g.threshold),
        ),
        "reconstruction_error": Key(
            lambda g: reconstruction_error(g.eigenvalues, g.k),
            follow=_error_from_total,
            mistakes={
                misconceptions.KEPT_FOR_LOST: lambda g: _top(g, g.k),
                misconceptions.UNSORTED: lambda g: g.eigenvalues[g.k :].sum(),
                misconceptions.SQUARED_EIGENVALUES: lambda g: reconstruction_error(g.eigenvalues**2, g.k),
                misconceptions.SHARE_FOR_ERROR: lambda g: 1 - _share(descending(g.eigenvalues), g.k),
                misconceptions.ROOT_ERROR: lambda g: np.sqrt(reconstruction_error(g.eigenvalues, g.k)),
                MEAN_FOR_TOTAL: lambda g: descending(g.eigenvalues)[g.k :].mean(),
                misconceptions.CUT_OFF_BY_ONE: [
                    lambda g: reconstruction_error(g.eigenvalues, g.k - 1),
                    lambda g: reconstruction_error(g.eigenvalues, g.k + 1),
                ],
            },
            bounds=[
                Bound(
                    "A projection cannot lose more than the total variance.",
                    most=lambda g: g.eigenvalues.sum(),
                )
            ],
            others=lambda g: {
                f"k = {k}": reconstruction_error(g.eigenvalues, k) for k in _other_counts(g, g.k)
            },
            hints={
                MEAN_FOR_TOTAL: (
                    "Each eigenvalue is a mean over the rows already, and a squared distance adds over "
                    "directions."
                )
            },
        ),
        "is_low_dimensional": Key(lambda g: _third_share(g) >= 0.9, remark=_about_the_third),
    },
    fair=_fair,
    plot=_plot,
    keep=_keep,
    edition=2,
)
