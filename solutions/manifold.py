"""Keys and known mistakes for `manifold`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series

from . import misconceptions, reference, spectra

PCA_UNBENDS = Misconception(
    "pca-follows-curves",
    "PCA is taken to find the dimension of a curved shape",
    "A component is a straight line. How many of them does a circle need?",
    "Project a spiral on its first component and colour the points by position.",
)


def _findings(given: Record) -> Record:
    fitted = reference.fit(given.X)
    first_scores = fitted.scores(given.X)[:, 0]
    steps = np.diff(first_scores)
    return Record(
        variances=fitted.variances,
        shares=spectra.cumulative_shares(fitted.variances),
        k=reference.choose_k(fitted.variances, given.percent / 100),
        error=spectra.reconstruction_error(fitted.variances, 1),
        first_scores=first_scores,
        reversals=np.flatnonzero(steps[:-1] * steps[1:] < 0) + 1,
    )


def _fair(given: Record) -> bool:
    legs = np.abs(np.diff(given.first_scores[np.r_[0, given.reversals, -1]]))
    return bool(
        # Every turn shows in a plot of the scores, and none hangs on a tie between neighbours.
        legs.min() > 0.04 * np.ptp(given.first_scores)
        and np.abs(np.diff(given.first_scores)).min() > 1e-5
        and given.variances[0] > 1.01 * given.variances[1]
        and spectra.threshold_margin(given.variances, given.percent / 100) > 0.001
        and abs(given.shares[1] - given.named_percent / 100) > 0.003
    )


def _plot(given: Record) -> Plot:
    rows = np.arange(len(given.X))
    lines = (
        series("first score", "line", given.first_scores, rows),
        series("reversals", "points", given.first_scores[given.reversals], given.reversals),
    )
    return Plot("The first score along your curve", "row", "score", lines)


def _about_the_turns(given: Record, count: int) -> str | None:
    turns = len(given.reversals)
    if count in (turns + 1, turns + 2):
        return "Counting the first or the last row, or the stretches between the turns, would give this."
    is_half = count in (turns // 2, turns - turns // 2)
    return "Counting only the peaks, or only the troughs, would give this." if is_half else None


solution = Solution(
    {
        "components_for_curve": Key(
            lambda g: g.k,
            mistakes={
                PCA_UNBENDS: lambda g: 1,
                misconceptions.COUNTS_FROM_ZERO: lambda g: g.k - 1 if g.k > 2 else None,
            },
            remark=lambda g, k: spectra.against_threshold(k, g.k, g.percent),
        ),
        "best_line_error": Key(
            lambda g: g.error,
            mistakes={
                misconceptions.KEPT_FOR_LOST: lambda g: g.variances[0],
                misconceptions.NO_DIVISOR: lambda g: g.error * len(g.X),
                misconceptions.OTHER_DIVISOR: lambda g: g.error * len(g.X) / (len(g.X) - 1),
                Misconception(
                    "error-per-entry",
                    "Squared errors are averaged over the entries instead of the rows",
                    "A row's squared distance adds up all its features. Check what your mean runs over.",
                    "`np.mean(residuals**2)` is the reconstruction error divided by d.",
                ): lambda g: g.error / g.X.shape[1],
                misconceptions.SHARE_FOR_ERROR: lambda g: 1 - g.shares[0],
                misconceptions.ROOT_ERROR: lambda g: np.sqrt(g.error),
            },
            bounds=[
                Bound(
                    "A projection cannot lose more than the total variance.", most=lambda g: g.variances.sum()
                )
            ],
            others=lambda g: {"the top two components": spectra.reconstruction_error(g.variances, 2)},
        ),
        "first_score_reversals": Key(
            lambda g: len(g.reversals), mistakes={PCA_UNBENDS: lambda g: 0}, remark=_about_the_turns
        ),
        "manifold_claims": Truths(
            {
                "dimension": False,
                "more-rows": False,
                "flat": True,
                "kernel": True,
                "autoencoder": False,
                "embedding": True,
                "collisions": True,
                "standardising": False,
                "dependence": True,
                "own-plane": lambda g: g.shares[1] > g.named_percent / 100,
            },
            twins={
                "own-plane-error": Exceeds(lambda g: g.variances[2:].sum(), 11, 0.03),
                "own-ends": Exceeds(
                    lambda g: 100 * abs(g.first_scores[0] - g.first_scores[-1]) / np.ptp(g.first_scores), 37
                ),
                "own-autoencoder": Exceeds(lambda g: 100 * (1 - g.shares[2]), 15),
                "dimension": False,
                "more-rows": False,
                "flat": True,
                "kernel": False,
                "autoencoder": True,
                "embedding": True,
                "standardising": False,
                "dependence": True,
            },
            mistakes={
                "dimension": PCA_UNBENDS,
                "more-rows": PCA_UNBENDS,
                "dependence": misconceptions.UNCORRELATED_IS_INDEPENDENT,
            },
            why={
                "dimension": "Your curve has one parameter and needs several components.",
                "more-rows": "More rows trace the same bends.",
                "flat": "Each is the mean plus a combination of $k$ fixed directions.",
                "kernel": "A straight direction among nonlinear features is a curved one in the data.",
                "autoencoder": (
                    "With linear layers its outputs lie on a line, and PCA already finds the best line. It "
                    "needs nonlinear ones."
                ),
                "embedding": (
                    "Keeping neighbours together lets them unroll a curve, at the price of distorting long "
                    "distances."
                ),
                "collisions": "After each reversal, the score runs back over values that it has had.",
                "standardising": "Rescaling the axes is linear and invertible, so a bent curve stays bent.",
                "dependence": (
                    "On a parabola, $z$ and $z^2$ are uncorrelated if $z$ is symmetric about 0. PCA "
                    "removes only the correlation."
                ),
                "own-plane": "Read it off the second running share.",
                "own-plane-error": "It is the sum of all the eigenvalues after the second.",
                "own-ends": (
                    "The score turns round on the way, so the two ends of the curve can lie anywhere in "
                    "its range."
                ),
                "own-autoencoder": (
                    "Its outputs lie in a flat subspace of dimension 3, so at best it does what three "
                    "components do."
                ),
            },
            hints={
                "dimension": "Your curve has one parameter. How many components did it need?",
                "more-rows": "Add more and more points to a circle. Does it come any nearer to a line?",
                "flat": "Write a reconstruction as the mean plus something. What can that something be?",
                "kernel": "A straight line in the features (x, x²) is what shape in terms of x?",
                "autoencoder": (
                    "What shape do the outputs of such a network lie on, and which shape of that kind fits "
                    "best?"
                ),
                "embedding": (
                    "What do those methods compare between the data and the picture: spreads, or who is near "
                    "whom?"
                ),
                "collisions": (
                    "Draw a level line across your plot of the first score. How often does it cross?"
                ),
                "standardising": "Stretch the axes of a drawing of a circle. Can that make it straight?",
                "dependence": "Work out the covariance of z and z² when z is −1, 0 and 1.",
                "own-plane": "Print the running share of the variance, and read its second entry.",
                "own-plane-error": "Which components span that plane, and what is left along the others?",
                "own-ends": (
                    "Look at the two ends of your plot of the first score, beside its highest and lowest "
                    "points."
                ),
                "own-autoencoder": (
                    "What shape do the outputs of such a network lie on, and which shape of that kind fits "
                    "best?"
                ),
            },
        ),
    },
    working=_findings,
    fair=_fair,
    keep=lambda g: 0.8 if g.k == 4 else 1,
    plot=_plot,
    edition=2,
)
