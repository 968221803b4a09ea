"""Model answers, cases and known mistakes for `svd`. The functions are written as a student would."""

from collections.abc import Callable

import numpy as np

from pcagrade.authoring import Draw, Misconception, Model, Solution
from pcagrade.exercises import common, shapes
from pcagrade.maths import pca, sampling

MISMATCHED_ORDER = Misconception(
    "vectors-not-reordered",
    "The eigenvalues are sorted but their vectors are not",
    "Your variances are in order, but the components no longer belong to them.",
    "Apply one `argsort` to the eigenvalues and to the columns of the eigenvector matrix.",
)
SHARES_FOR_VARIANCES = Misconception(
    "shares-for-variances",
    "Shares of the variance are returned instead of variances",
    "Your values would not change if the data were doubled. Variances would.",
    "Tell `explained_variance_` from `explained_variance_ratio_`.",
)
SCORES_FOR_COMPONENTS = Misconception(
    "scores-for-components",
    "Scores are returned where directions are asked for",
    "A component is a direction among the features, so it has d entries. Yours have one for each row.",
    "In X = UΣVᵀ, U goes with the rows and V with the features.",
)
MEAN_LOST = Misconception(
    "mean-of-centred-data",
    "The mean is taken after the data is centred",
    "Your mean is all zeros. Had the data been changed by the time you took it?",
    "`X -= …` changes the array in place; keep the mean first.",
)
FEATURES_REVERSED = Misconception(
    "features-reversed",
    "Reversing the order of the components reverses the features too",
    "Your components have the right entries, upside down. Which axes does your reversal act on?",
    "`np.flip` with no axis flips every axis.",
)
NOT_MAPPED_BACK = Misconception(
    "not-mapped-back",
    "The scores are returned without being mapped back",
    "Projecting gives k coordinates for a row. The question asks for a point with all d.",
    "Reconstruction is two products: into the subspace, and out of it again.",
)
STRICT_THRESHOLD = Misconception(
    "strictly-above-threshold",
    "A share equal to the threshold is not counted as enough",
    "Read the condition again for the case where a share is exactly the threshold.",
    '"At least" is ≥.',
)
NOT_NORMALISED = Misconception(
    "threshold-on-raw-variance",
    "The threshold is compared with a variance instead of a share",
    "The threshold is a fraction. What is it a fraction of?",
    "Divide the running sum by the total first.",
)


def fit_pca(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean = X.mean(axis=0)
    # The SVD of the centred data never forms X.T @ X, so weak directions survive.
    _, sigma, Vt = np.linalg.svd(X - mean, full_matrices=False)
    return mean, Vt[:k].T, sigma[:k] ** 2 / len(X)


def _fit_uncentred(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    _, sigma, Vt = np.linalg.svd(X, full_matrices=False)
    return X.mean(axis=0), Vt[:k].T, sigma[:k] ** 2 / len(X)


def _fit_ignoring_mean(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return np.zeros(X.shape[1]), *_fit_uncentred(X, k)[1:]


def _fit_losing_mean(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return fit_pca(X - X.mean(axis=0), k)


def _fit_scores(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, (X - mean) @ components, variances


def _fit_untruncated(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return fit_pca(X, X.shape[1])


def _fit_flipped(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components[::-1], variances


def _fit_centring_rows(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *_fit_uncentred(X - X.mean(axis=1, keepdims=True), k)[1:]


def _fit_on_grand_mean(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *_fit_uncentred(X - X.mean(), k)[1:]


def _fit_standardised(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *fit_pca(X / X.std(axis=0), k)[1:]


def _fit_standardised_unbiased(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *fit_pca(X / X.std(axis=0, ddof=1), k)[1:]


def _fit_by_covariance(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eigh(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[:, ::-1][:, :k], values[::-1][:k]


def _fit_ascending(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eigh(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[:, :k], values[:k]


def _fit_top_reversed(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components[:, ::-1], variances[::-1]


def _fit_unsorted(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eig(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[:, :k].real, values[:k].real


def _fit_sorting_values_only(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return *_fit_ascending(X, k)[:2], fit_pca(X, k)[2]


def _fit_sorting_eig_values_only(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return *_fit_unsorted(X, k)[:2], fit_pca(X, k)[2]


def _fit_columns_of_vt(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    _, sigma, Vt = np.linalg.svd(X - X.mean(axis=0))
    return X.mean(axis=0), Vt[:, :k], sigma[:k] ** 2 / len(X)


def _fit_rows_of_eigh(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eigh(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[::-1][:k].T, values[::-1][:k]


def _fit_rows_of_eig(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eig(np.cov(X.T, ddof=0))
    order = np.argsort(-values.real)[:k]
    return X.mean(axis=0), vectors[order].T.real, values[order].real


def _fit_sigma(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances * len(X))


def _fit_sigma_over_n(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances / len(X))


def _fit_deviations(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances)


def _fit_undivided(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances * len(X)


def _fit_over_d(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances * len(X) / X.shape[1]


def _fit_over_d_less_one(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances * len(X) / (X.shape[1] - 1)


def _fit_divided_twice(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances / len(X)


def _fit_shares(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances / X.var(axis=0).sum()


def _fit_gram(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    centred = X - X.mean(axis=0)
    values, vectors = np.linalg.eigh(centred @ centred.T / len(X))
    return X.mean(axis=0), centred.T @ vectors[:, ::-1][:, :k], values[::-1][:k]


def _fit_loadings(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components * np.sqrt(variances), variances


def reconstruct(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean(axis=0)
    V = np.linalg.svd(X_train - mean, full_matrices=False)[2][:k].T
    return np.asarray((X_new - mean) @ V @ V.T + mean)


def _rebuild_without_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(reconstruct(X_train, X_new, k) - X_train.mean(axis=0))


def _rebuild_raw_rows(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_new + X_train.mean(axis=0), k)


def _rebuild_ignoring_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train - X_train.mean(axis=0), X_new, k)


def _rebuild_around_own_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train - X_train.mean(axis=0) + X_new.mean(axis=0), X_new, k)


def _rebuild_from_own_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_new - X_new.mean(axis=0) + X_train.mean(axis=0), k)


def _rebuild_uncentred(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    components = _fit_uncentred(X_train, k)[1]
    return np.asarray(X_new @ components @ components.T)


def _rebuild_on_uncentred_fit(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_uncentred(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_from_weakest(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_ascending(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_unsorted(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_unsorted(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_scores_only(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_pca(X_train, k)
    return np.asarray((X_new - mean) @ components)


def _rebuild_one_short(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_new, k - 1)


def _rebuild_by_columns_of_vt(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_columns_of_vt(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_by_rows_of_eigh(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_rows_of_eigh(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_on_grand_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean()
    return np.asarray(_rebuild_uncentred(X_train - mean, X_new - mean, k) + mean)


def _rebuild_with_new_directions(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean(axis=0)
    return np.asarray(_rebuild_uncentred(X_new - mean, X_new - mean, k) + mean)


def _rebuild_standardised(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    scale = X_train.std(axis=0)
    return np.asarray(reconstruct(X_train / scale, X_new / scale, k) * scale)


def _rebuild_fitting_both(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(np.vstack([X_train, X_new]), X_new, k)


def _rebuild_fitting_new(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_new, X_new, k)


def choose_k(eigenvalues: np.ndarray, threshold: float) -> int:
    running = np.cumsum(np.sort(eigenvalues)[::-1])
    return int(np.argmax(running / running[-1] >= threshold)) + 1


def _k_from_zero(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold) - 1


def _k_unsorted(eigenvalues: np.ndarray, threshold: float) -> int:
    return int(np.argmax(np.cumsum(eigenvalues) / np.sum(eigenvalues) >= threshold)) + 1


def _k_ascending(eigenvalues: np.ndarray, threshold: float) -> int:
    return _k_unsorted(np.sort(eigenvalues), threshold)


def _k_strict(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold + 1e-12)


def _k_squared(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues**2, threshold)


def _k_never_all(eigenvalues: np.ndarray, threshold: float) -> int | None:
    k = choose_k(eigenvalues, threshold)
    return k if k < len(eigenvalues) else None


def _k_raw(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold / np.sum(eigenvalues))


def _ill_conditioned(draw: Draw) -> tuple[np.ndarray, int]:
    """σ₁/σ_k is 1e10: at 1e8 some covariance code passes, and at 1e14 the SVD fails too."""
    n, k = draw.integer(12, 60), draw.integer(4, 6)
    variances = np.r_[np.geomspace(1, 1e-20, k), 1e-21]
    return sampling.data_with_spectrum(draw.rng, n, k + 1, variances, mean_size=1.0), k


def _far_from_origin(draw: Draw) -> tuple[np.ndarray, int]:
    X, k = shapes.ordinary(draw)
    return X + 1e8, k


def _with_new_rows(
    build: Callable[[Draw], tuple[np.ndarray, int]], single: bool = False
) -> Callable[[Draw], tuple[np.ndarray, np.ndarray, int]]:
    def extended(draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        X, k = build(draw)
        rows, d = 1 if single else draw.integer(5, 9), X.shape[1]
        return X, np.round(X.mean(axis=0) + draw.rng.normal(0, 2, d) + draw.rng.normal(0, 2, (rows, d)), 2), k

    return extended


def _spectrum(draw: Draw, needed: int | None = None) -> tuple[np.ndarray, float]:
    """A shuffled spectrum, and a threshold well between two running shares."""
    d = draw.integer(6, 14)
    eigenvalues = np.round(40 * np.cumprod(draw.rng.uniform(0.65, 0.9, d)) + 0.5, 2)
    shares = np.r_[0, pca.cumulative_shares(eigenvalues)]
    k = draw.rng.randint(3, d - 1) if needed is None else needed % (d + 1)
    return draw.rng.permutation(eigenvalues), round(float(shares[k - 1] + shares[k]) / 2, 4)


def _in_order(draw: Draw, step: int) -> tuple[np.ndarray, float]:
    eigenvalues, threshold = _spectrum(draw)
    return np.sort(eigenvalues)[::step].copy(), threshold


def _on_the_threshold(draw: Draw) -> tuple[np.ndarray, float]:
    """Whole numbers that add up to 128, so that every share is exact in floating point."""
    cuts = np.sort(draw.rng.permutation(127)[: draw.integer(4, 8)] + 1)
    eigenvalues = np.diff(np.r_[0.0, cuts, 128])
    return eigenvalues, float(pca.cumulative_shares(eigenvalues)[draw.integer(1, 3)])


def _with_repeats(draw: Draw) -> tuple[np.ndarray, float]:
    eigenvalues = np.repeat(_spectrum(draw)[0][:4], 2)
    return draw.rng.permutation(eigenvalues), round(float(pca.cumulative_shares(eigenvalues)[3:5].mean()), 4)


solution = Solution(
    {
        "fit_pca": Model(
            fit_pca,
            shapes.KINDS,
            mistakes={
                common.NOT_CENTRED: [_fit_uncentred, _fit_ignoring_mean],
                MEAN_LOST: _fit_losing_mean,
                SCORES_FOR_COMPONENTS: _fit_scores,
                common.K_IGNORED: _fit_untruncated,
                FEATURES_REVERSED: _fit_flipped,
                common.WRONG_AXIS: [_fit_centring_rows, _fit_on_grand_mean],
                common.STANDARDISED: [_fit_standardised, _fit_standardised_unbiased],
                common.SMALLEST_FIRST: [_fit_ascending, _fit_top_reversed],
                common.UNSORTED: _fit_unsorted,
                MISMATCHED_ORDER: [_fit_sorting_values_only, _fit_sorting_eig_values_only],
                common.VECTORS_BY_ROW: [_fit_columns_of_vt, _fit_rows_of_eigh, _fit_rows_of_eig],
                common.SIGMA_FOR_LAMBDA: [_fit_sigma, _fit_sigma_over_n, _fit_deviations],
                common.NO_DIVISOR: _fit_undivided,
                common.WRONG_DIVISOR: [_fit_over_d, _fit_over_d_less_one],
                common.DIVISOR_SQUARED: _fit_divided_twice,
                SHARES_FOR_VARIANCES: _fit_shares,
                common.GRAM_NOT_NORMALISED: [_fit_gram, _fit_loadings],
            },
        ),
        "fit_pca-stability": Model(
            fit_pca,
            {"ill-conditioned data": _ill_conditioned, "a mean far from the origin": _far_from_origin},
            quota=2,
            mistakes={common.SQUARED_CONDITION: _fit_by_covariance},
        ),
        "reconstruct": Model(
            reconstruct,
            {kind: _with_new_rows(build) for kind, build in shapes.KINDS.items()}
            | {"a single new row": _with_new_rows(shapes.ordinary, single=True)},
            quota=2,
            mistakes={
                common.MEAN_NOT_RESTORED: _rebuild_without_mean,
                common.NEW_NOT_CENTRED: [_rebuild_raw_rows, _rebuild_ignoring_mean],
                common.OWN_MEAN: [_rebuild_around_own_mean, _rebuild_from_own_mean],
                common.NOT_CENTRED: [_rebuild_uncentred, _rebuild_on_uncentred_fit],
                common.SMALLEST_FIRST: _rebuild_from_weakest,
                common.UNSORTED: _rebuild_unsorted,
                common.STANDARDISED: _rebuild_standardised,
                common.LEAKAGE: [_rebuild_fitting_both, _rebuild_fitting_new, _rebuild_with_new_directions],
                NOT_MAPPED_BACK: _rebuild_scores_only,
                common.ONE_TOO_FEW: _rebuild_one_short,
                common.VECTORS_BY_ROW: [_rebuild_by_columns_of_vt, _rebuild_by_rows_of_eigh],
                common.WRONG_AXIS: _rebuild_on_grand_mean,
            },
        ),
        "choose_k": Model(
            choose_k,
            {
                "eigenvalues in any order": _spectrum,
                "eigenvalues in descending order": lambda draw: _in_order(draw, -1),
                "eigenvalues in ascending order": lambda draw: _in_order(draw, 1),
                "one component is enough": lambda draw: _spectrum(draw, 1),
                "every component is needed": lambda draw: _spectrum(draw, -1),
                "repeated eigenvalues": _with_repeats,
                "a share exactly at the threshold": _on_the_threshold,
            },
            mistakes={
                common.COUNTS_FROM_ZERO: _k_from_zero,
                common.UNSORTED: _k_unsorted,
                common.SMALLEST_FIRST: _k_ascending,
                STRICT_THRESHOLD: _k_strict,
                common.SQUARED_EIGENVALUES: _k_squared,
                NOT_NORMALISED: _k_raw,
                common.ONE_TOO_FEW: _k_never_all,
            },
        ),
    }
)
