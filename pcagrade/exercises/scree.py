"""Reading a scree plot, before and after the noise rises."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Integer, Number, Record, Statements
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling
from pcagrade.maths.arrays import to_figures

ROWS, FEATURES = 60, 15


def _twins(percent: int, count: int) -> Twins:
    own = {
        "own-quiet": (
            f"The top {count} components of your quiet recording hold <<more|less>> than {percent}% of its "
            "variance."
        ),
        "own-errors": (
            f"With {count} components kept, the mean squared reconstruction error of your noisy recording "
            "is <<more|less>> than 8.7 times that of your quiet one."
        ),
        "own-lift": (
            "Further independent noise of variance 5 in every sensor would be expected to raise the total "
            "variance of your quiet recording by <<more|less>> than 110%."
        ),
        "own-floor": (
            "The components on the floor of your quiet plot together hold <<more|less>> than 6.3% of that "
            "recording's variance."
        ),
    }
    general = {
        "every-plot": "As the noise rises, the elbow of a scree plot becomes <<harder|easier>> to place.",
        "lift": (
            "Independent noise of variance $s^2$ in each of your sensors adds $s^2$ to "
            "<<each eigenvalue|the trace>> of the population covariance."
        ),
        "more-factors": (
            "With the same hidden factors and more noise, a variance threshold tends to keep "
            "<<just as many|more>> components."
        ),
        "slope": (
            "A sample of pure noise, with equal variance in every feature, gives a <<level|sloping>> scree "
            "plot."
        ),
        "signal": f"A threshold such as {percent}% measures a share of the <<total|signal's>> variance.",
        "validation": (
            "With no elbow in the scree plot, held-out error on a prediction task can <<no longer|still>> "
            "choose $k$."
        ),
    }
    return own, general


def _first_edition(percent: int, count: int) -> dict[str, str]:
    return {
        "every-plot": "Every scree plot has one clear elbow, so the elbow rule needs no judgement.",
        "lift": (
            "Independent noise of variance $s^2$ in every feature adds $s^2$ to every eigenvalue of the "
            "population covariance."
        ),
        "more-factors": (
            "If a variance threshold keeps more components of a second recording, that one must have more "
            "hidden factors."
        ),
        "slope": (
            "A sample of pure noise with equal variance in every feature still gives unequal eigenvalues."
        ),
        "convention": (
            f"A threshold such as {percent}% is a convention, not something that the data determines."
        ),
        "signal": f"Keeping {percent}% of the variance always separates the signal from the noise.",
        "validation": (
            "When the components feed a prediction task, held-out error can choose $k$ even if there is no "
            "elbow."
        ),
        "agreement": "The elbow, a variance threshold and validation always choose the same $k$.",
        "own-quiet": (
            f"The top {count} components of your quiet recording hold at least {percent}% of its variance."
        ),
        "own-error": (
            f"With {count} components kept, your noisy recording has a smaller reconstruction error than "
            "your quiet one."
        ),
    }


def generate(rng: RandomState) -> Record:
    rank, top = rng.randint(2, 8), sampling.log_uniform(rng, 5, 80)
    # The weakest factor stays tall and the steps between factors short, so that there is only one elbow.
    variances = top * np.linspace(1, rng.uniform(0.5, 0.7), rank)
    signal = sampling.data_with_spectrum(rng, ROWS, FEATURES, variances, mean_size=0)
    quiet, noisy = (
        sampling.spectrum_of(signal + np.sqrt(level * top) * rng.standard_normal(signal.shape))
        for level in (rng.uniform(0.02, 0.035), rng.uniform(0.4, 0.7))
    )
    percent, count = rng.choice([80, 85, 90]), rng.randint(2, 7)
    return Record(
        quiet=to_figures(quiet, 3),
        noisy=to_figures(noisy, 3),
        percent=percent,
        named_count=count,
        scree_claims=draw_claims(rng, _twins(percent, count), _first_edition(percent, count)),
    )


exercise = Exercise(
    "A scree plot as the noise rises",
    generate,
    [
        Integer(
            "factors_at_elbow",
            typed=True,
            bounds=[bounds.components(FEATURES)],
            hint="Find the last big drop in the quiet plot, and count the components before it.",
        ),
        Number(
            "noisy_share_at_elbow",
            share=True,
            hint=(
                "The count comes from the quiet plot, but both the part and the whole come from the noisy "
                "recording."
            ),
        ),
        Integer(
            "noisy_k_by_threshold",
            bounds=[bounds.components(FEATURES)],
            hint=(
                "Print the running share of the noisy recording. Your count has to reach the threshold, and "
                "one fewer must not."
            ),
        ),
        Statements("scree_claims"),
    ],
    topics=[topics.EXPLAINED_VARIANCE],
)
