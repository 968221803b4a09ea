"""Quiz: what PCA does and does not do, as statements drawn from a pool."""

from numpy.random import RandomState

from pcagrade.authoring import Exercise, Record, Statements
from pcagrade.exercises import topics
from pcagrade.exercises.pools import Twins, draw_claims


def _twins(factor: int) -> Twins:
    own = {
        "own-rank": "Your covariance <<can|cannot>> have 35 eigenvalues that are not zero.",
        "own-total": (
            "With every feature standardised to variance 1, your eigenvalues add up to <<more|less>> than "
            "140."
        ),
        "own-gram": (
            r"The matrix $X X^\top$ of your $n \times d$ data has <<more|fewer>> than 6.4% as many entries "
            "as its covariance."
        ),
        "own-divisor": (
            "Dividing by $n - 1$ instead of $n$ raises your largest eigenvalue by <<more|less>> than 3%."
        ),
    }
    general = {
        "common-factor": (
            f"Multiplying all of your data by {factor} multiplies every eigenvalue by "
            f"<<{factor**2}|{factor}>>."
        ),
        "shift": (
            f"Adding {factor} to every entry of your data adds <<{factor**2}|0>> to each feature's variance."
        ),
        "units": "Changing <<every|one>> feature from metres to millimetres can turn the first component.",
        "sign": "Reversing the sign of a component changes the <<scores|reconstruction>> of the data.",
        "rotation": (
            "Rotating the data leaves the <<eigenvectors|eigenvalues>> of its covariance as they were."
        ),
        "labels": (
            "The first component is the direction that best <<spreads the rows out|tells two classes apart>>."
        ),
        "outlier": (
            "A row's part in the total variance is proportional to its <<squared distance|distance>> from "
            "the mean."
        ),
        "curve": "One component reconstructs points exactly if they lie on a <<smooth curve|straight line>>.",
        "held-out": (
            "For an honest test score, PCA is fitted on the training rows <<without|together with>> the "
            "test rows."
        ),
        "more-components": (
            "Keeping one more component can <<raise|lower>> the error on the rows that were fitted."
        ),
    }
    return own, general


def _first_edition(given: Record) -> dict[str, str]:
    return {
        "rank": f"Your covariance can have {given.rank} eigenvalues that are not zero.",
        "standardised-total": (
            f"With every feature standardised to variance 1, your eigenvalues add up to {given.total}."
        ),
        "common-factor": (
            f"Multiplying all of your data by {given.factor} multiplies every eigenvalue by {given.growth}."
        ),
        "shift": f"Adding {given.factor} to every entry of your data leaves the covariance as it was.",
        "units": "Changing one feature from metres to millimetres can change the first component.",
        "divisor": "Dividing by $n - 1$ instead of $n$ changes the share that each component explains.",
        "sign": "Reversing the sign of a component changes the reconstruction of the data.",
        "rotation": "Rotating the data leaves the eigenvalues of its covariance as they were.",
        "labels": "The first component is always the best direction for telling two classes apart.",
        "outlier": "A single extreme row can decide the direction of the first component.",
        "curve": "Points that lie on a curve are always reconstructed exactly from one component.",
        "held-out": "PCA ignores labels, so fitting it on training and test rows together leaks nothing.",
        "more-components": "Keeping one more component never raises the error on the rows that were fitted.",
    }


def generate(rng: RandomState) -> Record:
    n = rng.randint(12, 60)
    d, factor = n + rng.randint(10, 200), rng.randint(2, 10)
    given = Record(
        n=n,
        d=d,
        rank=rng.choice([n - 2, n - 1, n, d]),
        total=rng.choice([n, d]),
        factor=factor,
        growth=factor ** rng.randint(1, 3),
    )
    return Record(given, quiz_claims=draw_claims(rng, _twins(factor), _first_edition(given), 6))


exercise = Exercise(
    "True or false", generate, [Statements("quiz_claims", typed=True)], topics=[topics.LIMITS]
)
