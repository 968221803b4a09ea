"""Model answers, cases, keys and known mistakes for `how_many`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pcagrade.authoring import Draw, Key, Misconception, Model, Plot, Record, Solution, series

from . import misconceptions

# The mean of 50,000 tables of 100 × 12. Everyone's table has that shape, so marking simulates nothing.
NOISE = np.array([1.612, 1.438, 1.309, 1.2, 1.102, 1.012, 0.927, 0.845, 0.764, 0.684, 0.601, 0.506])

KAISER = Misconception(
    "noise-eigenvalues-all-one",
    "Every eigenvalue of noise is taken to be 1",
    "That holds for endless rows. Print the eigenvalues of one small table of noise.",
    "Chance correlations spread a sample's eigenvalues, so the rule 'above 1' keeps noise.",
)
NOISE_UNSTANDARDISED = Misconception(
    "noise-not-standardised",
    "The noise's covariance is used instead of its correlation",
    "The columns of a small random table do not have variance exactly 1. Treat it as you treat the data.",
    "A reference distribution has to go through the same steps as the data.",
)
AVERAGED_TOO_SOON = Misconception(
    "matrices-averaged",
    "The matrices are averaged instead of their eigenvalues",
    "Your values are all close to 1. What does averaging do to chance correlations?",
    "The eigenvalues of a mean are not the mean of the eigenvalues.",
)
NO_MARGIN = Misconception(
    "eigenvalues-for-margins",
    "The eigenvalues are plotted, but not their margins over noise",
    "The question asks for a difference, which falls below zero for the later components.",
    "Parallel analysis compares each eigenvalue with that of the same rank in noise.",
)
SIGNED_COSINES = Misconception(
    "signed-cosines-averaged",
    "The cosines are averaged with their signs",
    "A solver may return a component with either sign. Should a flip count as disagreement?",
    "Align signs, or drop them, before averaging over resamples.",
)
STANDARDISED_ONCE = Misconception(
    "standardised-before-resampling",
    "The table is standardised once, and not again in each resample",
    "Do the columns of a resample still have variance 1?",
    "A bootstrap repeats every fitted step, scaling included.",
)
REPEATS_LOST = Misconception(
    "resample-deduplicated",
    "A row that is drawn twice is used once",
    "Count the rows of one of your resampled tables.",
    "The bootstrap draws with replacement, and the repeats are its weights.",
)


def noise_eigenvalues(n: int, d: int, repeats: int, seed: int) -> Any:
    noise = np.random.default_rng(seed).standard_normal((repeats, n, d))
    Z = (noise - noise.mean(axis=1, keepdims=True)) / noise.std(axis=1, keepdims=True)
    correlations = Z.transpose(0, 2, 1) @ Z / n
    return np.linalg.eigvalsh(correlations).mean(axis=0)[::-1]


def _of_covariance(n: int, d: int, repeats: int, seed: int) -> Any:
    noise = np.random.default_rng(seed).standard_normal((repeats, n, d))
    noise -= noise.mean(axis=1, keepdims=True)
    return np.linalg.eigvalsh(noise.transpose(0, 2, 1) @ noise / (n - 1)).mean(axis=0)[::-1]


def _of_mean_matrix(n: int, d: int, repeats: int, seed: int) -> Any:
    noise = np.random.default_rng(seed).standard_normal((repeats * n, d))
    return np.linalg.eigvalsh(np.corrcoef(noise.T))[::-1]


def _shape(rows: tuple[int, int], columns: tuple[int, int]) -> Callable[[Draw], tuple[int, ...]]:
    return lambda draw: (draw.integer(*rows), draw.integer(*columns), 1000, int(draw.rng.randint(10**6)))


def correlation_components(X: np.ndarray) -> Any:
    return np.linalg.eigh(np.corrcoef(X, rowvar=False))[1][:, ::-1]


def component_agreement(X: np.ndarray, resamples: np.ndarray, k: int) -> Any:
    whole = correlation_components(X)
    cosines = [np.sum(whole * correlation_components(X[rows]), axis=0) for rows in resamples]
    return np.abs(cosines).mean(axis=0)[:k]


def _by_covariance(X: np.ndarray, resamples: np.ndarray, k: int) -> Any:
    whole, *others = (np.linalg.eigh(np.cov(rows.T))[1][:, ::-1] for rows in [X, *X[resamples]])
    return np.abs(np.sum(whole * others, axis=1)).mean(axis=0)[:k]


def _standardised_once(X: np.ndarray, resamples: np.ndarray, k: int) -> Any:
    return _by_covariance(X / X.std(axis=0), resamples, k)


def _signed(X: np.ndarray, resamples: np.ndarray, k: int) -> Any:
    whole = correlation_components(X)
    return np.mean([np.sum(whole * correlation_components(X[rows]), axis=0) for rows in resamples], axis=0)[
        :k
    ]


def _without_repeats(X: np.ndarray, resamples: Any, k: int) -> Any:
    return np.mean([component_agreement(X, np.unique(rows)[None], k) for rows in resamples], axis=0)


def _resampled(count: int, every: bool = False) -> Callable[[Draw], tuple[np.ndarray, np.ndarray, int]]:
    def build(draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        n, d = draw.integer(20, 40), draw.integer(5, 7)
        X = draw.tables.tumours.sample(draw.rng, n).X[:, draw.rng.permutation(30)[:d]]
        return X, draw.rng.randint(0, n, (count, n)), d if every else draw.integer(3, 4)

    return build


def _findings(given: Record) -> Record:
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(given.sample.X.T))[::-1]
    margins = eigenvalues - NOISE
    return Record(eigenvalues=eigenvalues, noise=NOISE, margins=margins, k=int(np.argmax(margins <= 0)))


def _fair(given: Record) -> bool:
    """A mean of 200 tables has a standard error of 0.007 at most."""
    return bool(
        # The figure's tolerance is 1% of this.
        given.margins[0] > 3.8 and np.abs(given.margins[: given.k + 1]).min() > 0.08
    )


def _above_one(given: Record) -> int | None:
    count = int(np.sum(given.eigenvalues > 1))
    return count if count != given.k else None


def _agreement_of(given: Record, k_by_parallel_analysis: int) -> float | None:
    k = k_by_parallel_analysis
    return (
        float(component_agreement(given.sample.X, given.resamples, k)[-1]) if 1 <= k <= len(NOISE) else None
    )


def _plot(given: Record) -> Plot:
    lines = (series("your table", "line", given.eigenvalues), series("noise", "dashed", NOISE))
    return Plot("Parallel analysis", "component", "eigenvalue", lines)


solution = Solution(
    {
        "noise_eigenvalues": Model(
            noise_eigenvalues,
            {"a small table": _shape((24, 32), (4, 6)), "more rows and columns": _shape((40, 50), (8, 9))},
            # Standardising with one divisor and taking variances with the other, as scikit-learn does.
            also=[
                lambda n, d, repeats, seed: noise_eigenvalues(n, d, repeats, seed) * n / (n - 1),
                lambda n, d, repeats, seed: noise_eigenvalues(n, d, repeats, seed) * (n - 1) / n,
            ],
            mistakes={
                NOISE_UNSTANDARDISED: _of_covariance,
                misconceptions.SMALLEST_FIRST: lambda n, d, repeats, seed: noise_eigenvalues(
                    n, d, repeats, seed
                )[::-1],
                AVERAGED_TOO_SOON: _of_mean_matrix,
            },
        ),
        "parallel_plot": Key(
            lambda g: g.margins,
            # Mixed divisors rescale either list by about 1%.
            also=[
                lambda g: g.eigenvalues * 100 / 99 - NOISE,
                lambda g: g.eigenvalues * 99 / 100 - NOISE,
                lambda g: g.eigenvalues - NOISE * 100 / 99,
                lambda g: g.eigenvalues - NOISE * 99 / 100,
                lambda g: g.margins * 100 / 99,
                lambda g: g.margins * 99 / 100,
            ],
            mistakes={
                KAISER: lambda g: g.eigenvalues - 1,
                misconceptions.SMALLEST_FIRST: lambda g: g.eigenvalues - NOISE[::-1],
                NO_MARGIN: lambda g: g.eigenvalues,
            },
        ),
        "k_by_parallel_analysis": Key(
            lambda g: g.k,
            mistakes={KAISER: _above_one, misconceptions.COUNTS_FROM_ZERO: lambda g: g.k - 1},
            builds_on=["noise_eigenvalues"],
        ),
        "component_agreement": Model(
            component_agreement,
            {
                "ordinary data": _resampled(6),
                "one resample": _resampled(1),
                "every component": _resampled(4, every=True),
            },
            mistakes={
                SIGNED_COSINES: _signed,
                STANDARDISED_ONCE: _standardised_once,
                misconceptions.UNITS_IGNORED: _by_covariance,
                misconceptions.SMALLEST_FIRST: lambda X, resamples, k: component_agreement(
                    X, resamples, X.shape[1]
                )[::-1][:k],
                REPEATS_LOST: _without_repeats,
            },
        ),
        "last_kept_agreement": Key(
            lambda g: _agreement_of(g, g.k),
            follow=_agreement_of,
            mistakes={misconceptions.CUT_OFF_BY_ONE: lambda g: _agreement_of(g, g.k + 1)},
            builds_on=["component_agreement"],
        ),
    },
    working=_findings,
    fair=_fair,
    plot=_plot,
    keep=lambda g: {2: 0.65, 3: 0.35}.get(g.k, 1),
    edition=2,
)
