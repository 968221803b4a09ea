"""Probabilistic PCA: the maximum-likelihood fit, and the latent coordinates that it infers."""

import numpy as np
from numpy.random import RandomState

from pcagrade.authoring import Exercise, Flaw, Function, Number, Record, Trial, as_array, as_items
from pcagrade.exercises import bounds, topics
from pcagrade.maths.arrays import Array

from .libraries import LIBRARY_PCA

# Loose enough for EM, and well inside the gap between the two divisors.
TOLERANCE = 5e-3


def _read(trial: Trial) -> tuple[Array, float]:
    """W Wᵀ, which no rotation of the loadings changes, and the noise variance."""
    loadings, noise = as_items(trial.got, "W", "noise_variance")
    W = as_array(loadings, trial.expected[0].shape, "`W`")
    return W @ W.T, float(as_array(noise, (), "`noise_variance`"))


def judge_fit(trial: Trial) -> None:
    (signal, noise), (right_W, right_noise) = _read(trial), trial.expected
    right, n = right_W @ right_W.T, len(trial.args[0])

    def are_right(scale: float) -> tuple[bool, bool]:
        return (
            bool(np.abs(scale * signal - right).max() <= TOLERANCE * np.abs(right).max()),
            bool(abs(scale * noise / right_noise - 1) <= TOLERANCE),
        )

    has_signal, has_noise = are_right(1)
    if has_signal and has_noise:
        return
    if all(are_right((n - 1) / n)):
        earned = "The rest is right, which earns 75% of the points."
        raise Flaw("The variances are all slightly too large to maximise the likelihood.", 0.75, earned)
    if has_noise:
        earned = "The noise variance is right, which earns 25% of the points."
        raise Flaw("`W @ W.T` is not that of the maximum-likelihood fit.", 0.25, earned)
    earned = "The loadings are right, which earns 50% of the points."
    raise Flaw(f"`noise_variance` is off by more than {TOLERANCE:.1%}.", 0.5 * has_signal, earned)


def fit_behaviour(trial: Trial) -> Array:
    (signal, noise), (right_W, right_noise) = _read(trial), trial.expected
    return np.append(np.diag(signal)[:6] / np.sum(right_W**2), noise / right_noise / 4)


def generate(rng: RandomState) -> Record:
    d, k = rng.randint(6, 9), rng.randint(2, 4)
    tail = np.sort(rng.uniform(1, 7, d - k))
    top = tail[-1] * np.cumprod(rng.uniform(1.4, 2.2, k))
    return Record(
        eigenvalues=np.round(np.r_[tail, top][::-1], 1),
        k=k,
        component=rng.randint(1, k + 1),
        score=round(rng.uniform(2, 9), 1),
    )


exercise = Exercise(
    "Probabilistic PCA",
    generate,
    [
        Number(
            "ppca_noise_variance",
            bounds=[bounds.VARIANCE],
            hint="What variance does the model give to a direction outside the span of W, and how many such "
            "directions are there?",
        ),
        Number(
            "ppca_loading_length",
            bounds=[bounds.DISTANCE],
            hint="Write the model's variance along that column, and compare it with the data's.",
        ),
        Number(
            "ppca_denoised_score",
            hint="With perpendicular columns, each component is a problem in one dimension. Check that your "
            "method leaves the score alone when there is no noise.",
        ),
        Function(
            "fit_ppca",
            "X, k",
            judge_fit,
            behaviour=fit_behaviour,
            forbidden=(*LIBRARY_PCA, "sklearn.decomposition.FactorAnalysis"),
            hint="Form your model's covariance, and print its eigenvalues and its trace beside the data's.",
        ),
        Function(
            "latent_means",
            "X, mean, W, noise_variance",
            hint="Write down the covariance of z with x, and that of x with itself, and condition one "
            "Gaussian on the other. More noise should pull your result towards 0.",
        ),
    ],
    topics=[topics.WHITENING],
)
