"""Misconceptions about the functions of `svd`, each with the wrong code that shows it."""

import numpy as np

from pcagrade.authoring import Misconception, Mistakes
from pcagrade.exercises import common

from .svd_models import choose_k, fit_pca, reconstruct

SHARES_FOR_VARIANCES = Misconception(
    "shares-for-variances",
    "Shares of the variance are returned instead of variances",
    "Your values would not change if the data were doubled. Variances would.",
    "Tell `explained_variance_` from `explained_variance_ratio_`.",
)
SCORES_FOR_COMPONENTS = Misconception(
    "scores-for-components",
    "The components have an entry for each row instead of each feature",
    "Check which factor of the SVD you return, or which axis `np.cov` takes for the variables.",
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
WRONG_ROWS = Misconception(
    "training-rows-rebuilt",
    "The training rows are rebuilt instead of the new ones",
    "`X_train` is only for fitting. Which rows should the result stand for?",
    "Separate fitting from transforming.",
)
NOTHING_DROPPED = Misconception(
    "every-component-kept",
    "Every component is kept, whatever k is",
    "Your result is `X_new` itself. Where does `k` come in?",
    "With all d components, projecting is the identity.",
)
THRESHOLD_FIXED = Misconception(
    "threshold-ignored",
    "A fixed threshold is used instead of the argument",
    "Your result does not change with `threshold`.",
    "A function is called with other arguments than those it was tried on.",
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
    "The threshold is compared with a variance or a percentage, not a share",
    "The threshold is a fraction of the total. Print what you compare it with.",
    "Divide the running sum by the total first.",
)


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


def _fit_squared(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances**2


def _fit_squared_unbiased(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances**2 * len(X) / (len(X) - 1)


def _fit_squared_over_n(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances**2 / len(X)


def _fit_reversing_vectors_only(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return *fit_pca(X, k)[:2], _fit_ascending(X, k)[2]


def _fit_unbiased_deviations(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances * (len(X) - 1) / len(X))


def _fit_divided_twice_unbiased(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances / (len(X) - 1)


def _fit_gram(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    centred = X - X.mean(axis=0)
    values, vectors = np.linalg.eigh(centred @ centred.T / len(X))
    return X.mean(axis=0), centred.T @ vectors[:, ::-1][:, :k], values[::-1][:k]


def _fit_loadings(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components * np.sqrt(variances), variances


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


def _rebuild_training_rows(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_train, k)


def _rebuild_with_everything(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return X_new


def _rebuild_residuals(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(X_new - reconstruct(X_train, X_new, k))


def _rebuild_by_rows_of_eig(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_rows_of_eig(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_kth_alone(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(
        reconstruct(X_train, X_new, k) - _rebuild_one_short(X_train, X_new, k) + X_train.mean(axis=0)
    )


def _rebuild_on_standardised_fit(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = _fit_standardised(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_left_standardised(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(_rebuild_without_mean(X_train / X_train.std(axis=0), X_new / X_train.std(axis=0), k))


def _rebuild_about_grand_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components = X_train.mean(), fit_pca(X_train, k)[1]
    return np.asarray((X_new - mean) @ components @ components.T + mean)


def _rebuild_along_new_covariance(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_new - X_new.mean(axis=0) + X_train.mean(axis=0), X_new, k)


def _rebuild_with_new_mean_added(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(_rebuild_without_mean(X_train, X_new, k) + X_new.mean(axis=0))


def _rebuild_standardised(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    scale = X_train.std(axis=0)
    return np.asarray(reconstruct(X_train / scale, X_new / scale, k) * scale)


def _rebuild_fitting_both(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(np.vstack([X_train, X_new]), X_new, k)


def _rebuild_fitting_new(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_new, X_new, k)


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


def _k_reversed(eigenvalues: np.ndarray, threshold: float) -> int:
    return _k_unsorted(eigenvalues[::-1], threshold)


def _k_rooted(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(np.sqrt(eigenvalues), threshold)


def _k_one_more(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold) + 1


def _k_at_95(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, 0.95)


def _k_at_90(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, 0.9)


def _k_of_discarded(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, 1 - threshold)


def _k_raw(eigenvalues: np.ndarray, threshold: float) -> int:
    return choose_k(eigenvalues, threshold / np.sum(eigenvalues))


FIT_PCA_MISTAKES: Mistakes = {
    common.NOT_CENTRED: [_fit_uncentred, _fit_ignoring_mean],
    MEAN_LOST: _fit_losing_mean,
    SCORES_FOR_COMPONENTS: _fit_scores,
    common.K_IGNORED: _fit_untruncated,
    FEATURES_REVERSED: _fit_flipped,
    common.WRONG_AXIS: [_fit_centring_rows, _fit_on_grand_mean],
    common.STANDARDISED: [_fit_standardised, _fit_standardised_unbiased],
    common.SMALLEST_FIRST: [_fit_ascending, _fit_top_reversed],
    common.UNSORTED: _fit_unsorted,
    common.MISMATCHED_ORDER: [
        _fit_sorting_values_only,
        _fit_sorting_eig_values_only,
        _fit_reversing_vectors_only,
    ],
    common.VECTORS_BY_ROW: [_fit_columns_of_vt, _fit_rows_of_eigh, _fit_rows_of_eig],
    common.SIGMA_FOR_LAMBDA: [
        _fit_sigma,
        _fit_sigma_over_n,
        _fit_deviations,
        _fit_unbiased_deviations,
    ],
    common.SQUARED_EIGENVALUES: [_fit_squared, _fit_squared_unbiased, _fit_squared_over_n],
    common.NO_DIVISOR: _fit_undivided,
    common.WRONG_DIVISOR: [_fit_over_d, _fit_over_d_less_one],
    common.DIVISOR_SQUARED: [_fit_divided_twice, _fit_divided_twice_unbiased],
    SHARES_FOR_VARIANCES: _fit_shares,
    common.GRAM_NOT_NORMALISED: [_fit_gram, _fit_loadings],
}


FIT_PCA_STABILITY_MISTAKES: Mistakes = {common.SQUARED_CONDITION: _fit_by_covariance}


RECONSTRUCT_MISTAKES: Mistakes = {
    common.MEAN_NOT_RESTORED: _rebuild_without_mean,
    common.NEW_NOT_CENTRED: [_rebuild_raw_rows, _rebuild_ignoring_mean],
    common.OWN_MEAN: [
        _rebuild_around_own_mean,
        _rebuild_from_own_mean,
        _rebuild_with_new_mean_added,
    ],
    common.NOT_CENTRED: [_rebuild_uncentred, _rebuild_on_uncentred_fit],
    common.SMALLEST_FIRST: _rebuild_from_weakest,
    common.UNSORTED: _rebuild_unsorted,
    common.STANDARDISED: [
        _rebuild_standardised,
        _rebuild_on_standardised_fit,
        _rebuild_left_standardised,
    ],
    WRONG_ROWS: _rebuild_training_rows,
    NOTHING_DROPPED: _rebuild_with_everything,
    common.KEPT_FOR_LOST: _rebuild_residuals,
    common.ONE_COMPONENT_ONLY: _rebuild_kth_alone,
    common.LEAKAGE: [
        _rebuild_fitting_both,
        _rebuild_fitting_new,
        _rebuild_with_new_directions,
        _rebuild_along_new_covariance,
    ],
    NOT_MAPPED_BACK: _rebuild_scores_only,
    common.ONE_TOO_FEW: _rebuild_one_short,
    common.VECTORS_BY_ROW: [
        _rebuild_by_columns_of_vt,
        _rebuild_by_rows_of_eigh,
        _rebuild_by_rows_of_eig,
    ],
    common.WRONG_AXIS: [_rebuild_on_grand_mean, _rebuild_about_grand_mean],
}


CHOOSE_K_MISTAKES: Mistakes = {
    common.COUNTS_FROM_ZERO: _k_from_zero,
    common.UNSORTED: [_k_unsorted, _k_reversed],
    common.ROOTED_EIGENVALUES: _k_rooted,
    common.KEPT_FOR_LOST: _k_of_discarded,
    common.ONE_TOO_MANY: _k_one_more,
    THRESHOLD_FIXED: [_k_at_95, _k_at_90],
    common.SMALLEST_FIRST: _k_ascending,
    STRICT_THRESHOLD: _k_strict,
    common.SQUARED_EIGENVALUES: _k_squared,
    NOT_NORMALISED: _k_raw,
    common.ONE_TOO_FEW: _k_never_all,
}
