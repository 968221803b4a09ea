"""Keys and known mistakes for `scree`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series

from . import misconceptions
from .reference import choose_k
from .spectra import against_threshold, cumulative_shares, threshold_margin

OTHER_SPECTRUM = Misconception(
    "other-spectrum",
    "The other recording's spectrum is used",
    "Check which of the two recordings the question is about.",
    "Noise adds to the total variance, so the same signal holds a smaller share of it.",
)


def _findings(given: Record) -> Record:
    return Record(
        rank=int(np.argmax(given.quiet[:-1] / given.quiet[1:])) + 1,
        quiet_shares=cumulative_shares(given.quiet),
        noisy_shares=cumulative_shares(given.noisy),
        by_threshold=choose_k(given.noisy, given.percent / 100),
    )


def _fair(given: Record) -> bool:
    drops = -np.diff(given.quiet)
    return bool(
        # The elbow has to be plain to the eye, whether it looks for the largest drop or for the floor.
        drops[given.rank - 1] > 1.3 * np.delete(drops, given.rank - 1).max()
        and given.quiet[given.rank] < 0.15 * given.quiet[given.rank - 1]
        and threshold_margin(given.noisy, given.percent / 100) > 0.002
        and abs(given.quiet_shares[given.named_count - 1] - given.percent / 100) > 0.005
    )


def _share_from_elbow(given: Record, factors_at_elbow: int) -> float:
    return float(given.noisy_shares[factors_at_elbow - 1])


def _plot(given: Record) -> Plot:
    lines = (
        series("quiet", "line", given.quiet_shares),
        series("noisy", "line", given.noisy_shares),
        series("threshold", "dashed", np.full(len(given.noisy), given.percent / 100)),
    )
    return Plot("Running share of the variance", "components kept", "share", lines)


def _about_the_elbow(given: Record, count: int) -> str:
    if count < given.rank:
        return f"Component {count + 1} still stands well above the floor."
    return f"Component {count} is part of the floor."


solution = Solution(
    {
        "factors_at_elbow": Key(
            lambda g: g.rank,
            mistakes={misconceptions.CUT_OFF_BY_ONE: [lambda g: g.rank + 1, lambda g: g.rank - 1]},
            remark=_about_the_elbow,
            hints={
                misconceptions.CUT_OFF_BY_ONE: (
                    "Look at the two components on either side of the big drop. Which is the last above the "
                    "floor?"
                )
            },
        ),
        "noisy_share_at_elbow": Key(
            lambda g: g.noisy_shares[g.rank - 1],
            follow=_share_from_elbow,
            mistakes={
                OTHER_SPECTRUM: lambda g: g.quiet_shares[g.rank - 1],
                misconceptions.CUT_OFF_BY_ONE: lambda g: g.noisy_shares[g.rank],
                misconceptions.ONE_COMPONENT_ONLY: lambda g: g.noisy[g.rank - 1] / g.noisy.sum(),
            },
            bounds=[
                Bound(
                    "The top components hold more than they would if all were equal.",
                    least=lambda g: g.rank / len(g.noisy),
                )
            ],
        ),
        "noisy_k_by_threshold": Key(
            lambda g: g.by_threshold,
            mistakes={
                misconceptions.COUNTS_FROM_ZERO: lambda g: g.by_threshold - 1,
                OTHER_SPECTRUM: lambda g: choose_k(g.quiet, g.percent / 100),
            },
            remark=lambda g, k: against_threshold(k, g.by_threshold, g.percent),
        ),
        "scree_claims": Truths(
            {
                "every-plot": False,
                "lift": True,
                "more-factors": False,
                "slope": True,
                "convention": True,
                "signal": False,
                "validation": True,
                "agreement": False,
                "own-quiet": lambda g: g.quiet_shares[g.named_count - 1] >= g.percent / 100,
                "own-error": lambda g: g.noisy[g.named_count :].sum() < g.quiet[g.named_count :].sum(),
            },
            twins={
                "own-errors": Exceeds(
                    lambda g: g.noisy[g.named_count :].sum() / g.quiet[g.named_count :].sum(), 8.7
                ),
                "own-lift": Exceeds(lambda g: 500 * len(g.quiet) / g.quiet.sum(), 110, 0.03),
                "own-floor": Exceeds(lambda g: 100 * (1 - g.quiet_shares[g.rank - 1]), 6.3),
                "every-plot": True,
                "lift": True,
                "more-factors": False,
                "slope": False,
                "signal": True,
                "validation": False,
            },
            mistakes={
                "more-factors": Misconception(
                    "threshold-is-rank",
                    "A variance threshold is taken to count the factors",
                    "Noise has variance too. What does it do to the total that a threshold is measured "
                    "against?",
                    "Raise the noise on fixed factors and watch the 90% rule keep more and more components.",
                ),
                "signal": misconceptions.VARIANCE_IS_SIGNAL,
            },
            why={
                "every-plot": "An elbow needs a gap between signal and noise, and enough noise closes it.",
                "lift": (
                    "The covariance gains $s^2 I$, which moves each eigenvalue and no eigenvector. The "
                    "trace gains $s^2$ for each sensor."
                ),
                "more-factors": (
                    "Your two recordings have the same factors and differ only in noise. The threshold "
                    "keeps more of the noisy one."
                ),
                "slope": "Sample eigenvalues scatter, and sorting them makes a slope.",
                "convention": "Nothing happens to the data at that figure.",
                "signal": (
                    "It counts the variance of noise too. In your noisy recording it keeps components that "
                    "are only noise."
                ),
                "validation": "It measures the task itself and asks nothing of the spectrum's shape.",
                "agreement": "They measure different things: a gap, a share and a prediction error.",
                "own-quiet": "Read it off the running share of the quiet recording.",
                "own-error": "The error is the sum of the dropped eigenvalues, and noise lifts them.",
                "own-errors": "Each error is the sum of that recording's dropped eigenvalues.",
                "own-lift": "The total gains 5 for each of the 15 sensors.",
                "own-floor": "Add up the eigenvalues after the elbow, and divide by the total.",
            },
            hints={
                "every-plot": (
                    "Cover the quiet plot. How sure would you be of the elbow from the noisy one alone?"
                ),
                "lift": "What is the covariance of that noise, and what does adding it do to an eigenvector?",
                "more-factors": (
                    "Your two recordings have the same factors. Does the threshold keep as many components "
                    "of each?"
                ),
                "slope": "Draw 60 rows of pure noise with 15 features, and plot the eigenvalues.",
                "convention": (
                    "Does anything happen in your plots at that share, that does not happen a little above "
                    "or below it?"
                ),
                "signal": (
                    "Compare the number of factors with the number that the threshold keeps in your noisy "
                    "recording."
                ),
                "validation": (
                    "What does held-out error measure, and does it need the spectrum to have any shape?"
                ),
                "agreement": "Compare your own two counts, from the elbow and from the threshold.",
                "own-quiet": "Print the running share of the quiet recording.",
                "own-error": "Add up the dropped eigenvalues of each recording.",
                "own-errors": "Add up the dropped eigenvalues of each recording, and divide.",
                "own-lift": (
                    "What does that noise add to each entry on the covariance's diagonal, and so to the "
                    "trace?"
                ),
                "own-floor": "Each one on the floor is small, but there are many. Add them up.",
            },
        ),
    },
    working=_findings,
    fair=_fair,
    keep=lambda g: 0.65 if 9 <= g.by_threshold <= 11 else 1,
    plot=_plot,
    edition=2,
)
