"""Whitening blows up faint directions, and a floor under the eigenvalues holds them down."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Number, Record, Statements
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths.arrays import to_figures
from pcagrade.maths.sampling import log_uniform


def _twins(gain: int) -> Twins:
    own = {
        "own-gain": rf"With $\epsilon = 0$, your relative gain is <<above|below>> {gain}.",
        "own-fourth": (
            r"With your $\epsilon$, the fourth component ends with a variance <<above|below>> 0.67."
        ),
        "own-cap": (
            r"With your $\epsilon$, the largest stretch of any of your directions is <<above|below>> 8.9."
        ),
        "own-dropping": (
            r"With your weakest component dropped, and $\epsilon = 0$, the relative gain of the rest is "
            "<<above|below>> 24."
        ),
    }
    general = {
        "equal-noise": (
            r"With $\epsilon = 0$, a direction that holds only faint noise ends with <<as much|less>> "
            "variance <<as|than>> the strongest signal."
        ),
        "identity": (
            r"With $\epsilon > 0$, the covariance of the whitened coordinates is still "
            "<<the identity|diagonal>>."
        ),
        "cap": (
            r"With $\epsilon > 0$, each direction is stretched by at <<most|least>> $1 / \sqrt{\epsilon}$."
        ),
        "units": (
            r"If the data goes from metres to millimetres, $\epsilon$ has to grow by a factor of "
            "$<<10^3|10^6>>$ to give the same relative gain."
        ),
        "cleans": "Stretching a direction <<preserves|improves>> the ratio of signal to noise along it.",
        "strong-most": (
            "In percentage terms, the floor changes the stretch of the <<strongest|weakest>> direction most."
        ),
    }
    return own, general


def _first_edition(gain: int, count: int) -> dict[str, str]:
    return {
        "own-gain": f"With $\\epsilon = 0$, your relative gain is above {gain}.",
        "own-count": (
            f"With your $\\epsilon$, exactly {count} of the whitened coordinates have a variance above 0.9."
        ),
        "equal-noise": (
            "With $\\epsilon = 0$, a direction that holds only faint noise ends with as much variance as "
            "the strongest signal."
        ),
        "identity": "With $\\epsilon > 0$, the whitened coordinates still have identity covariance.",
        "uncorrelated": "With $\\epsilon > 0$, the whitened coordinates are still uncorrelated.",
        "cap": "With $\\epsilon > 0$, no direction is stretched by more than $1 / \\sqrt{\\epsilon}$.",
        "dropping": (
            "Dropping the weakest components before whitening is another way to lower the relative gain."
        ),
        "units": (
            "One value of $\\epsilon$ gives the same relative gain whether the data is in metres or in "
            "millimetres."
        ),
        "cleans": "Stretching a direction improves the ratio of signal to noise along it.",
        "strong-most": (
            "The floor changes the stretch of the strongest direction by a larger percentage than that of "
            "the weakest."
        ),
    }


def generate(rng: RandomState) -> Record:
    steps = np.cumsum(np.r_[0, rng.uniform(0.6, 1.4, 4)])
    top, bottom = log_uniform(rng, 4, 60), log_uniform(rng, 5e-4, 2e-2)
    eigenvalues = to_figures(top * (bottom / top) ** (steps / steps[-1]), 2)
    gain, count = rng.choice([30, 50, 80, 100]), rng.randint(2, 4)
    return Record(
        eigenvalues=eigenvalues,
        epsilon=float(to_figures(bottom * rng.uniform(2, 8), 1)),
        limit=rng.randint(4, 9),
        named_gain=gain,
        named_count=count,
        floor_claims=draw_claims(rng, _twins(gain), _first_edition(gain, count)),
    )


exercise = Exercise(
    "Whitening with a floor",
    generate,
    [
        Number(
            "floored_weakest_variance",
            typed=True,
            bounds=[bounds.VARIANCE],
            hint=(
                "Start from the variance that this direction has before the stretch. What does multiplying a "
                "score by a number do to its variance?"
            ),
        ),
        Number(
            "floored_relative_gain",
            typed=True,
            bounds=[bounds.GAIN],
            hint="Work out the two stretches separately, each with the floor, before you compare them.",
        ),
        Number(
            "smallest_safe_floor",
            typed=True,
            bounds=[Bound("A floor is added to hold the stretch down, so it is not negative.", least=0)],
            hint=(
                "Write the relative gain with ε as the unknown, and set it equal to the limit. Put your ε "
                "back in to check it."
            ),
        ),
        Statements("floor_claims"),
    ],
    topics=[topics.WHITENING],
)
