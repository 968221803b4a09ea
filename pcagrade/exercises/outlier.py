"""One wild row can take the first component."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Bound, Exercise, Integer, Number, Record, Statements
from pcagrade.exercises import topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling
from pcagrade.maths.arrays import to_figures


def _twins(percent: int) -> Twins:
    own = {
        "own-share": (
            f"With the outlier in, your first component holds <<more|less>> than {percent}% of the variance."
        ),
        "own-part": (
            "The outlier contributes <<more|less>> than 78% of the sum of your rows' squared distances "
            "from their mean."
        ),
        "own-masking": (
            "With the outlier in and $k = 1$, the outlier's squared reconstruction error is "
            "<<above|below>> the mean of that error over all of your rows."
        ),
        "own-clean": (
            "Without the outlier, your first component holds <<more|less>> than 73% of the variance."
        ),
    }
    general = {
        "square": (
            "A row 3 times as far from the mean as another contributes <<9|3>> times as much to the total "
            "variance."
        ),
        "one-row": (
            "Among a thousand rows, the smallest number of far-out ones that can decide the first "
            "component is <<about thirty|one>>."
        ),
        "centring": (
            "After centring, an outlier is <<as far from|nearer to>> the other rows <<as|than>> before."
        ),
        "standardising": (
            "After each feature is standardised, an outlier can <<still|no longer>> turn the first component."
        ),
        "robust": (
            "Penalising distances instead of their squares gives extreme rows <<more|less>> pull on the fit."
        ),
        "masking": (
            "An outlier that has captured the first component stands out most in its "
            "<<distance from|score on>> that component."
        ),
        "route": "PCA by the SVD is <<less|as>> sensitive to outliers <<than|as>> PCA by the covariance.",
    }
    return own, general


def _first_edition(percent: int, factor: int) -> dict[str, str]:
    return {
        "square": (
            f"A row {factor} times as far from the mean as another contributes {factor**2} times as much "
            "to the total variance."
        ),
        "own-share": f"With the outlier in, your first component holds more than {percent}% of the variance.",
        "one-row": (
            "Among a thousand rows, no single row can decide the first component, however far out it is."
        ),
        "centring": "Centring the data removes the influence of an outlier.",
        "standardising": "Standardising each feature makes PCA immune to outliers.",
        "robust": (
            "Robust forms of PCA limit the pull of extreme rows, for instance by penalising distances "
            "instead of their squares."
        ),
        "masking": (
            "An outlier that has captured the first component can have a small reconstruction error at "
            "$k = 1$."
        ),
        "large-share": (
            "A first component with a large share of the variance must describe a pattern common to most "
            "rows."
        ),
        "scores": "A plot of the first scores can reveal that one row is behind the first component.",
        "route": "Computing PCA by the SVD instead of the covariance protects it from outliers.",
    }


def generate(rng: RandomState) -> Record:
    n, d = rng.randint(51, 81), 4
    spreads = sampling.log_uniform(rng, 2, 8) * np.r_[1, rng.uniform(0.2, 0.5, d - 1)]
    scores = rng.standard_normal((n, d))
    turn = np.radians(rng.uniform(55, 82))
    reach = spreads[0] * np.sqrt(n * rng.uniform(2.5, 8))
    rows = scores * spreads
    rows[rng.randint(n)] = reach * np.array([np.cos(turn), np.sin(turn), 0, 0])
    strong = float(to_figures(sampling.log_uniform(rng, 4, 60), 2))
    percent = rng.choice([75, 80, 85])
    return Record(
        X=np.round(rows @ sampling.orthonormal(rng, d, d) + spreads[0] * rng.uniform(-9, 9, d), 2),
        cloud_rows=rng.randint(8, 26),
        cloud_variances=[strong, float(to_figures(strong * rng.uniform(0.2, 0.6), 2))],
        named_percent=percent,
        outlier_claims=draw_claims(rng, _twins(percent), _first_edition(percent, rng.randint(3, 11))),
    )


exercise = Exercise(
    "One outlier",
    generate,
    [
        Integer(
            "outlier_row_index",
            bounds=[
                Bound(
                    "`X` has no row with this index, counting from 0.",
                    least=0,
                    most=lambda given: given.X.shape[0] - 1,
                )
            ],
            hint="Plot each row's distance from the mean of the rows. One should stand far above the rest.",
        ),
        Number(
            "outlier_swing_degrees",
            bounds=[Bound("The angle between two lines lies between 0 and 90 degrees.", least=0, most=90)],
            hint=(
                "Check that the second fit has one row fewer and a mean of its own, and that both components "
                "have length 1 before you compare them."
            ),
        ),
        Number(
            "takeover_distance",
            typed=True,
            bounds=[Bound("The question asks for a positive t.", least=0)],
            hint=(
                "Write the variance along each axis after the point is added, in terms of t. Both the mean "
                "and the number of points change."
            ),
        ),
        Statements("outlier_claims"),
    ],
    topics=[topics.LIMITS],
)
