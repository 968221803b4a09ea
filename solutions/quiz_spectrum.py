"""Keys and known mistakes for `quiz_spectrum`."""

import numpy as np

from pcagrade.authoring import Bound, Key, Misconception, Record, Solution
from pcagrade.maths.arrays import Array

from . import misconceptions
from .spectra import descending


def _share(given: Record, spectrum: Array) -> float:
    m = given.m
    if given.share_question == "remaining":
        return float(spectrum[m - 1] / spectrum[m - 1 :].sum())
    return float((spectrum[:m] if given.share_question == "kept" else spectrum[m:]).sum() / spectrum.sum())


def _error(given: Record, dropped: Array) -> float:
    per_row = dropped.sum()
    measures = {"summed": given.n * per_row, "per-entry": per_row / 5, "root": np.sqrt(per_row)}
    return float(measures[given.error_question])


def _unsorted_share(given: Record) -> float | None:
    """None where the order of the list happens to do no harm, or to swap kept and lost."""
    share, right = _share(given, given.eigenvalues), _share(given, given.spectrum)
    return None if np.isclose(share, [right, 1 - right]).any() else share


def _unsorted_error(given: Record) -> float | None:
    dropped = given.eigenvalues[given.k :]
    return None if set(dropped) == set(given.spectrum[given.k :]) else _error(given, dropped)


def _other_shares(given: Record) -> dict[str, float]:
    cuts = {"one component earlier": given.m - 1, "one component later": given.m + 1}
    return {f"a cut {where}": _share(Record(given, m=m), given.spectrum) for where, m in cuts.items()}


solution = Solution(
    {
        "quiz_share": Key(
            lambda g: _share(g, g.spectrum),
            mistakes={
                misconceptions.UNSORTED: _unsorted_share,
                misconceptions.SQUARED_EIGENVALUES: lambda g: _share(g, g.spectrum**2),
                misconceptions.KEPT_FOR_LOST: lambda g: (
                    None if g.share_question == "remaining" else 1 - _share(g, g.spectrum)
                ),
                misconceptions.PARTIAL_TOTAL: lambda g: (
                    g.spectrum[g.m - 1] / g.spectrum.sum() if g.share_question == "remaining" else None
                ),
            },
            others=_other_shares,
        ),
        "quiz_error": Key(
            lambda g: _error(g, g.spectrum[g.k :]),
            mistakes={
                misconceptions.UNSORTED: _unsorted_error,
                misconceptions.KEPT_FOR_LOST: lambda g: _error(g, g.spectrum[: g.k]),
                misconceptions.MEAN_FOR_SUM: lambda g: (
                    g.spectrum[g.k :].sum() if g.error_question == "summed" else None
                ),
                Misconception(
                    "other-measure-of-error",
                    "The mean squared distance is given where another measure of error is asked for",
                    "That is a step on the way. Read again what is averaged, and whether it is squared.",
                    "Errors are quoted per row, per entry, summed or rooted; the dropped eigenvalues give "
                    "the first.",
                ): lambda g: None if g.error_question == "summed" else g.spectrum[g.k :].sum(),
            },
            bounds=[
                Bound(
                    "This is more than the error of keeping no component at all.",
                    most=lambda g: _error(g, g.spectrum),
                )
            ],
            others=lambda g: {
                f"keeping {k} of the components": _error(g, g.spectrum[k:]) for k in (g.k - 1, g.k + 1)
            },
            hints={
                misconceptions.MEAN_FOR_SUM: (
                    "This is what one row loses on average. The question adds over all of the rows."
                )
            },
        ),
    },
    working=lambda g: Record(spectrum=descending(g.eigenvalues)),
    edition=2,
)
