"""Keys and known mistakes for `floor`."""

import numpy as np

from pcagrade.authoring import Bound, Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series

from . import misconceptions

FLOOR_IGNORED = Misconception(
    "floor-ignored",
    "The floor is taken to change nothing",
    "Compare ε with the smallest eigenvalue. Is it negligible there?",
    "A floored direction ends with variance λ/(λ + ε), not 1.",
)
FLOOR_AS_CLIP = Misconception(
    "floor-as-clip",
    "The floor replaces a small eigenvalue instead of being added to it",
    "Read the formula for the stretch again: what stands under the root?",
    "Contrast λ + ε with max(λ, ε).",
)


def _findings(given: Record) -> Record:
    top, bottom = given.eigenvalues[0], given.eigenvalues[-1]
    return Record(
        top=top,
        bottom=bottom,
        after=given.eigenvalues / (given.eigenvalues + given.epsilon),
        gain=np.sqrt((top + given.epsilon) / (bottom + given.epsilon)),
        plain_gain=np.sqrt(top / bottom),
    )


def _floor_for(given: Record, variance_ratio: float) -> float:
    return float((given.top - variance_ratio * given.bottom) / (variance_ratio - 1))


def _plot(given: Record) -> Plot:
    lines = (
        series("your floor", "bars", given.after),
        series("no floor", "dashed", np.ones(len(given.after))),
    )
    return Plot("Variances after whitening", "component", "variance", lines)


def _about_the_floor(given: Record, floor: float) -> str:
    gain = np.sqrt((given.top + floor) / (given.bottom + floor))
    verdict = "is above the limit" if gain > given.limit else "leaves room for a smaller one"
    return f"With this floor the relative gain is {gain:.3g}, which {verdict}."


solution = Solution(
    {
        "floored_weakest_variance": Key(
            lambda g: g.after[-1],
            mistakes={
                FLOOR_IGNORED: lambda g: 1,
                FLOOR_AS_CLIP: lambda g: g.bottom / g.epsilon,
                Misconception(
                    "deviation-for-variance",
                    "A standard deviation is given where a variance is asked for",
                    "Check whether your number measures a length or a squared length.",
                    "Multiplying a score by s multiplies its variance by s².",
                ): lambda g: np.sqrt(g.after[-1]),
                misconceptions.DIVIDES_BY_VARIANCE: lambda g: g.bottom / (g.bottom + g.epsilon) ** 2,
            },
            bounds=[Bound("With a floor, every direction ends with a variance below 1.", most=1)],
            others=lambda g: {
                "the strongest direction": g.after[0],
                "the second weakest direction": g.after[-2],
            },
        ),
        "floored_relative_gain": Key(
            lambda g: g.gain,
            mistakes={
                FLOOR_IGNORED: lambda g: g.plain_gain,
                FLOOR_AS_CLIP: lambda g: np.sqrt(g.top / g.epsilon),
                misconceptions.DIVIDES_BY_VARIANCE: lambda g: g.gain**2,
                misconceptions.INVERTED: lambda g: 1 / g.gain,
                misconceptions.ABSOLUTE_GAIN: lambda g: 1 / np.sqrt(g.bottom + g.epsilon),
            },
            bounds=[
                Bound("The weakest direction is stretched most, so the gain is at least 1.", least=1),
                Bound(
                    "A floor can only lower the gain that plain whitening has.", most=lambda g: g.plain_gain
                ),
            ],
        ),
        "smallest_safe_floor": Key(
            lambda g: _floor_for(g, g.limit**2),
            mistakes={
                misconceptions.DIVIDES_BY_VARIANCE: lambda g: _floor_for(g, g.limit),
                Misconception(
                    "floor-on-weakest-only",
                    "The floor is added to the weakest eigenvalue alone",
                    "Which directions does the formula for the stretch apply to?",
                    "Λ + εI lifts every eigenvalue.",
                ): lambda g: g.top / g.limit**2 - g.bottom,
            },
            remark=_about_the_floor,
            hints={
                misconceptions.DIVIDES_BY_VARIANCE: (
                    "The limit is on a ratio of stretches, and each stretch has a square root in it."
                )
            },
        ),
        "floor_claims": Truths(
            {
                "own-gain": lambda g: g.plain_gain > g.named_gain,
                "own-count": lambda g: (g.after > 0.9).sum() == g.named_count,
                "equal-noise": True,
                "identity": False,
                "uncorrelated": True,
                "cap": True,
                "dropping": True,
                "units": False,
                "cleans": False,
                "strong-most": False,
            },
            twins={
                "own-fourth": Exceeds(lambda g: g.after[3], 0.67),
                "own-cap": Exceeds(lambda g: (g.bottom + g.epsilon) ** -0.5, 8.9),
                "own-dropping": Exceeds(lambda g: np.sqrt(g.top / g.eigenvalues[-2]), 24),
                "equal-noise": True,
                "identity": False,
                "cap": True,
                "units": False,
                "cleans": True,
                "strong-most": False,
            },
            mistakes={"identity": FLOOR_IGNORED},
            why={
                "own-gain": (
                    "Without a floor the gain is the root of the largest eigenvalue over the smallest."
                ),
                "own-count": "$\\lambda / (\\lambda + \\epsilon) > 0.9$ needs $\\lambda > 9 \\epsilon$.",
                "equal-noise": "Both end at variance 1, which is the danger.",
                "identity": (
                    r"Each variance is $\lambda / (\lambda + \epsilon)$, which is below 1. Rescaling does "
                    "keep the scores uncorrelated."
                ),
                "uncorrelated": "Rescaling uncorrelated scores keeps their covariance diagonal.",
                "cap": "No eigenvalue is negative, so $\\lambda + \\epsilon \\ge \\epsilon$.",
                "dropping": "The directions that would be stretched most are then gone.",
                "units": (
                    r"$\epsilon$ is a variance, so it has to be rescaled by the square of the data's "
                    "factor."
                ),
                "cleans": "Signal and noise along one direction are multiplied alike.",
                "strong-most": "The floor matters where it is large beside the eigenvalue.",
                "own-fourth": r"It ends with $\lambda_4 / (\lambda_4 + \epsilon)$.",
                "own-cap": r"The weakest direction has it: $1 / \sqrt{\lambda_5 + \epsilon}$.",
                "own-dropping": r"It is then $\sqrt{\lambda_1 / \lambda_4}$.",
            },
            hints={
                "own-gain": (
                    "Work out the stretches of your weakest and strongest directions with ε = 0, and divide."
                ),
                "own-count": "Work out each of the five variances after its stretch.",
                "equal-noise": (
                    "What variance does plain whitening give a direction? Does that depend on what the "
                    "direction holds?"
                ),
                "identity": (
                    "Work out the variance of your weakest direction after its stretch. Can a stretch "
                    "correlate two scores?"
                ),
                "uncorrelated": (
                    "If two scores have covariance 0, what is it after each is multiplied by a number?"
                ),
                "cap": "How small can the number under the root get?",
                "dropping": "Which direction is the weakest once the last ones are gone?",
                "units": (
                    "In millimetres every eigenvalue is a million times as large. How much does the same ε "
                    "matter then?"
                ),
                "cleans": "Can a multiplication tell the signal in a score from the noise in it?",
                "strong-most": "Compare ε with your largest eigenvalue, and then with your smallest.",
                "own-fourth": "What does multiplying a score by its stretch do to its variance?",
                "own-cap": "For which direction is the number under the root smallest?",
                "own-dropping": "Which direction is the weakest once the last one is gone?",
            },
        ),
    },
    working=_findings,
    fair=lambda g: abs(g.plain_gain / g.named_gain - 1) > 0.03 and np.abs(g.after - 0.9).min() > 0.005,
    plot=_plot,
    edition=2,
)
