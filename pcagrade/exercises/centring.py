"""What PCA finds when nobody subtracts the mean."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Number, Record, Statements, Vector
from pcagrade.exercises import bounds, topics
from pcagrade.exercises.pools import Twins, draw_claims
from pcagrade.maths import sampling


def _twins(shift: int) -> Twins:
    own = {
        "own-angle": (
            "On your data, the line along $u$ makes an angle of <<more|less>> than 66° with the first "
            "principal component."
        ),
        "own-shifted": (
            f"After {shift} is added to every entry of your $X$, the largest eigenvalue of $S$ is "
            "<<above|below>> 14."
        ),
        "own-trace": "On your data, the trace of $M$ is <<more|less>> than 86 times the trace of $S$.",
        "own-moments": "Adding 1 to every entry of your $X$ <<raises|lowers>> the trace of $M$.",
    }
    general = {
        "shift-covariance": (
            f"Adding {shift} to every entry of your $X$ leaves the eigenvalues of <<$S$|$M$>> as they are."
        ),
        "identity": r"$M = S <<-|+>> m m^\top$.",
        "row-means": "To centre a dataset, subtract from each <<row|column>> the average of its own entries.",
        "any-mean": (
            "The top eigenvector of $M$ is sure to be nearly parallel to $m$ if $m$ is very <<short|long>> "
            "beside the spread of the data."
        ),
        "scores": "The scores of centred data on a principal component have <<mean 0|variance 1>>.",
        "new-rows": (
            "Before they are projected on fitted components, new rows should be centred on "
            "<<their own|the training>> mean."
        ),
        "order": "The largest eigenvalue of $M$ is at <<least|most>> the largest eigenvalue of $S$.",
    }
    return own, general


def _first_edition(shift: int, degrees: int) -> dict[str, str]:
    return {
        "shift-covariance": (
            f"Adding {shift} to every entry of your $X$ leaves the eigenvalues of $S$ as they are."
        ),
        "shift-moments": f"Adding {shift} to every entry of your $X$ leaves the trace of $M$ as it is.",
        "identity": "$M = S + m m^\\top$.",
        "row-means": "Subtracting from each row the average of its own entries centres any dataset.",
        "any-mean": (
            "Whenever $m \\ne 0$, however short it is, the top eigenvector of $M$ is parallel to $m$."
        ),
        "scores": "The scores of centred data have mean zero along every component.",
        "new-rows": (
            "New rows should be centred on their own mean before they are projected on fitted components."
        ),
        "order": "The largest eigenvalue of $M$ is never below the largest eigenvalue of $S$.",
        "own-mean": f"On your data, the line along $u$ lies within {degrees}° of the line along $m$.",
        "own-component": (
            f"On your data, the line along $u$ lies within {degrees}° of the first principal component."
        ),
    }


def generate(rng: RandomState) -> Record:
    n, d = rng.randint(51, 61), 4
    variances = sampling.separated_spectrum(rng, d, smallest=sampling.log_uniform(rng, 0.5, 8))
    # A mean of ten standard deviations is what it takes to capture the first direction every time.
    mean = sampling.orthonormal(rng, d, 1)[:, 0] * rng.uniform(10.5, 16) * np.sqrt(variances[0])
    X = np.round(sampling.data_with_spectrum(rng, n, d, variances, mean_size=0) + mean, 2)
    shift = 10 * rng.randint(5, 20)
    return Record(
        X=X, centring_claims=draw_claims(rng, _twins(shift), _first_edition(shift, rng.randint(3, 16)))
    )


exercise = Exercise(
    "Forgetting to centre",
    generate,
    [
        Vector(
            "uncentred_direction",
            up_to="sign",
            bounds=[bounds.entries(4), bounds.UNIT_LENGTH],
            hint=(
                "Form M yourself, since library routines centre without being asked. Then check that `M @ u` "
                "is a multiple of `u`, and that no eigenvalue is larger than that multiple."
            ),
        ),
        Number(
            "uncentred_direction_variance",
            bounds=[bounds.VARIANCE],
            hint=(
                "Compute the n projections themselves and look at them. Their mean is far from 0, and the "
                "question wants their spread about it."
            ),
        ),
        Number(
            "uncentred_efficiency",
            share=True,
            hint=(
                "Which direction has the largest variance, and does S or M tell you how large? Use the same "
                "divisor above and below."
            ),
        ),
        Statements("centring_claims"),
    ],
    topics=[topics.COVARIANCE],
)
