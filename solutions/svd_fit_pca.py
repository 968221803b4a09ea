"""`fit_pca`: the model answer, the cases and the known mistakes."""

import numpy as np

from pcagrade.authoring import Misconception, mistakes_in

from . import misconceptions


def fit_pca(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean = X.mean(axis=0)
    # The SVD of the centred data never forms X.T @ X, so weak directions survive.
    _, sigma, Vt = np.linalg.svd(X - mean, full_matrices=False)
    return mean, Vt[:k].T, sigma[:k] ** 2 / len(X)


@misconceptions.NOT_CENTRED
def fit_uncentred(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    _, sigma, Vt = np.linalg.svd(X, full_matrices=False)
    return X.mean(axis=0), Vt[:k].T, sigma[:k] ** 2 / len(X)


@misconceptions.NOT_CENTRED
def _fit_ignoring_mean(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return np.zeros(X.shape[1]), *fit_uncentred(X, k)[1:]


@Misconception(
    "mean-of-centred-data",
    "The mean is taken after the data is centred",
    "Your mean is all zeros. Had the data been changed by the time you took it?",
    "`X -= …` changes the array in place; keep the mean first.",
)
def _fit_losing_mean(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return fit_pca(X - X.mean(axis=0), k)


@Misconception(
    "scores-for-components",
    "The components have an entry for each row instead of each feature",
    "Check which factor of the SVD you return, or which axis `np.cov` takes for the variables.",
    "In X = UΣVᵀ, U goes with the rows and V with the features.",
)
def _fit_scores(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, (X - mean) @ components, variances


@misconceptions.K_IGNORED
def _fit_untruncated(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return fit_pca(X, X.shape[1])


@Misconception(
    "features-reversed",
    "Reversing the order of the components reverses the features too",
    "Your components have the right entries, upside down. Which axes does your reversal act on?",
    "`np.flip` with no axis flips every axis.",
)
def _fit_flipped(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components[::-1], variances


@misconceptions.WRONG_AXIS
def _fit_centring_rows(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *fit_uncentred(X - X.mean(axis=1, keepdims=True), k)[1:]


@misconceptions.WRONG_AXIS
def _fit_on_grand_mean(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *fit_uncentred(X - X.mean(), k)[1:]


@misconceptions.STANDARDISED
def fit_standardised(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *fit_pca(X / X.std(axis=0), k)[1:]


@misconceptions.STANDARDISED
def _fit_standardised_unbiased(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return X.mean(axis=0), *fit_pca(X / X.std(axis=0, ddof=1), k)[1:]


@misconceptions.SMALLEST_FIRST
def fit_ascending(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eigh(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[:, :k], values[:k]


@misconceptions.SMALLEST_FIRST
def _fit_top_reversed(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components[:, ::-1], variances[::-1]


@misconceptions.UNSORTED
def fit_unsorted(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eig(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[:, :k].real, values[:k].real


@misconceptions.MISMATCHED_ORDER
def _fit_sorting_values_only(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return *fit_ascending(X, k)[:2], fit_pca(X, k)[2]


@misconceptions.MISMATCHED_ORDER
def _fit_sorting_eig_values_only(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return *fit_unsorted(X, k)[:2], fit_pca(X, k)[2]


@misconceptions.MISMATCHED_ORDER
def _fit_reversing_vectors_only(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    return *fit_pca(X, k)[:2], fit_ascending(X, k)[2]


@misconceptions.VECTORS_BY_ROW
def fit_columns_of_vt(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    _, sigma, Vt = np.linalg.svd(X - X.mean(axis=0))
    return X.mean(axis=0), Vt[:, :k], sigma[:k] ** 2 / len(X)


@misconceptions.VECTORS_BY_ROW
def fit_rows_of_eigh(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eigh(np.cov(X.T, ddof=0))
    return X.mean(axis=0), vectors[::-1][:k].T, values[::-1][:k]


@misconceptions.VECTORS_BY_ROW
def fit_rows_of_eig(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    values, vectors = np.linalg.eig(np.cov(X.T, ddof=0))
    order = np.argsort(-values.real)[:k]
    return X.mean(axis=0), vectors[order].T.real, values[order].real


@misconceptions.SIGMA_FOR_LAMBDA
def _fit_sigma(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances * len(X))


@misconceptions.SIGMA_FOR_LAMBDA
def _fit_sigma_over_n(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances / len(X))


@misconceptions.SIGMA_FOR_LAMBDA
def _fit_deviations(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances)


@misconceptions.SIGMA_FOR_LAMBDA
def _fit_unbiased_deviations(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, np.sqrt(variances * (len(X) - 1) / len(X))


@misconceptions.SQUARED_EIGENVALUES
def _fit_squared(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances**2


@misconceptions.SQUARED_EIGENVALUES
def _fit_squared_unbiased(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances**2 * len(X) / (len(X) - 1)


@misconceptions.SQUARED_EIGENVALUES
def _fit_squared_over_n(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances**2 / len(X)


@misconceptions.NO_DIVISOR
def _fit_undivided(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances * len(X)


@misconceptions.WRONG_DIVISOR
def _fit_over_d(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances * len(X) / X.shape[1]


@misconceptions.WRONG_DIVISOR
def _fit_over_d_less_one(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances * len(X) / (X.shape[1] - 1)


@misconceptions.DIVISOR_SQUARED
def _fit_divided_twice(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances / len(X)


@misconceptions.DIVISOR_SQUARED
def _fit_divided_twice_unbiased(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances / (len(X) - 1)


@Misconception(
    "shares-for-variances",
    "Shares of the variance are returned instead of variances",
    "Your values would not change if the data were doubled. Variances would.",
    "Tell `explained_variance_` from `explained_variance_ratio_`.",
)
def _fit_shares(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components, variances / X.var(axis=0).sum()


@misconceptions.GRAM_NOT_NORMALISED
def _fit_gram(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    centred = X - X.mean(axis=0)
    values, vectors = np.linalg.eigh(centred @ centred.T / len(X))
    return X.mean(axis=0), centred.T @ vectors[:, ::-1][:, :k], values[::-1][:k]


@misconceptions.GRAM_NOT_NORMALISED
def _fit_loadings(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean, components, variances = fit_pca(X, k)
    return mean, components * np.sqrt(variances), variances


FIT_PCA_MISTAKES = mistakes_in(globals())
