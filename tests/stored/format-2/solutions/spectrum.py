"""Keys and known mistakes for `spectrum`."""

import numpy as np

from pcagrade.authoring import Key, Misconception, Plot, Record, Solution, series
from pcagrade.solutions import misconceptions as common
from pcagrade.maths.arrays import Array
from pcagrade.solutions.reference import choose_k
from pcagrade.solutions.reference import cumulative_shares
from pcagrade.solutions.reference import descending
from pcagrade.solutions.reference import reconstruction_error
from pcagrade.solutions.reference import threshold_margin

MEAN_FOR_TOTAL = Misconception(
    "mean-for-total",
    "The eigenvalues are averaged instead of added",
    "Each eigenvalue is an average over the samples already. See week 3's notes.",
    "Variances along perpendicular directions add up to the trace.",
)


def _top(given: Record, count: int) -> float:
    return float(descending(given.eigenvalues)[:count].sum())


def _share(values: Array, count: int) -> float:
    return float(values[:count].sum() / values.sum())


def _k_in_order(values: Array, target: float) -> int | None:
    reached = np.cumsum(values) >= target
    return int(reached.argmax()) + 1 if reached.any() else None


def _third_share(given: Record) -> float:
    return _share(descending(given.eigenvalues), len(given.eigenvalues) // 3)


def _fair(given: Record) -> bool:
    return (
        len(set(given.eigenvalues)) == len(given.eigenvalues)
        # Wide enough that a total rounded to three figures still gives the same k.
        and threshold_margin(given.eigenvalues, given.threshold) > 0.006
        and choose_k(given.eigenvalues, given.threshold) > 1
        and not 0.78 < _third_share(given) < 0.94
    )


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


solution = Solution(
    {
        "total_variance": Key(
            lambda g: g.eigenvalues.sum(),
            mistakes={
                MEAN_FOR_TOTAL: lambda g: g.eigenvalues.mean(),
                common.SQUARED_EIGENVALUES: lambda g: (g.eigenvalues**2).sum(),
                common.ROOTED_EIGENVALUES: lambda g: np.sqrt(g.eigenvalues).sum(),
            },
        ),
        "explained_fraction": Key(
            lambda g: _share(descending(g.eigenvalues), g.m),
            follow=_share_from_total,
            mistakes={
                common.UNSORTED: lambda g: _share(g.eigenvalues, g.m),
                common.SMALLEST_FIRST: lambda g: _share(np.sort(g.eigenvalues), g.m),
                common.ONE_COMPONENT_ONLY: lambda g: descending(g.eigenvalues)[g.m - 1] / g.eigenvalues.sum(),
                common.SQUARED_EIGENVALUES: lambda g: _share(descending(g.eigenvalues) ** 2, g.m),
                common.ROOTED_EIGENVALUES: lambda g: _share(np.sqrt(descending(g.eigenvalues)), g.m),
                # At a total near 100, this is the right percentage, and `fair_variant` draws again.
                common.NOT_DIVIDED: lambda g: _top(g, g.m),
            },
        ),
        "k_needed": Key(
            lambda g: choose_k(g.eigenvalues, g.threshold),
            follow=_k_from_total,
            mistakes={
                common.COUNTS_FROM_ZERO: lambda g: choose_k(g.eigenvalues, g.threshold) - 1,
                common.ONE_TOO_MANY: lambda g: choose_k(g.eigenvalues, g.threshold) + 1,
                common.UNSORTED: lambda g: _k_in_order(g.eigenvalues, g.threshold * g.eigenvalues.sum()),
            },
        ),
        "reconstruction_error": Key(
            lambda g: reconstruction_error(g.eigenvalues, g.k),
            follow=_error_from_total,
            mistakes={
                common.KEPT_FOR_LOST: lambda g: _top(g, g.k),
                common.UNSORTED: lambda g: g.eigenvalues[g.k :].sum(),
                common.SQUARED_EIGENVALUES: lambda g: reconstruction_error(g.eigenvalues**2, g.k),
                common.SHARE_FOR_ERROR: lambda g: 1 - _share(descending(g.eigenvalues), g.k),
                common.ROOT_ERROR: lambda g: np.sqrt(reconstruction_error(g.eigenvalues, g.k)),
                MEAN_FOR_TOTAL: lambda g: descending(g.eigenvalues)[g.k :].mean(),
                common.CUT_OFF_BY_ONE: [
                    lambda g: reconstruction_error(g.eigenvalues, g.k - 1),
                    lambda g: reconstruction_error(g.eigenvalues, g.k + 1),
                ],
            },
        ),
        "is_low_dimensional": Key(lambda g: _third_share(g) >= 0.9),
    },
    fair=_fair,
    plot=_plot,
)
