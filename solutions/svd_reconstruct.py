"""`reconstruct`: the model answer, the cases and the known mistakes."""

from collections.abc import Callable

import numpy as np

from pcagrade.authoring import Cases, Draw, Misconception, mistakes_in

from . import misconceptions, pca_cases
from .svd_fit_pca import (
    fit_ascending,
    fit_columns_of_vt,
    fit_pca,
    fit_rows_of_eig,
    fit_rows_of_eigh,
    fit_standardised,
    fit_uncentred,
    fit_unsorted,
)


def reconstruct(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean(axis=0)
    V = np.linalg.svd(X_train - mean, full_matrices=False)[2][:k].T
    return np.asarray((X_new - mean) @ V @ V.T + mean)


def _with_new_rows(
    build: Callable[[Draw], tuple[np.ndarray, int]], single: bool = False
) -> Callable[[Draw], tuple[np.ndarray, np.ndarray, int]]:
    def extended(draw: Draw) -> tuple[np.ndarray, np.ndarray, int]:
        X, k = build(draw)
        rows, d = 1 if single else draw.integer(5, 9), X.shape[1]
        return X, np.round(X.mean(axis=0) + draw.rng.normal(0, 2, d) + draw.rng.normal(0, 2, (rows, d)), 2), k

    return extended


RECONSTRUCT_CASES: Cases = {kind: _with_new_rows(build) for kind, build in pca_cases.KINDS.items()} | {
    "a single new row": _with_new_rows(pca_cases.ordinary, single=True)
}


@misconceptions.MEAN_NOT_RESTORED
def _rebuild_without_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(reconstruct(X_train, X_new, k) - X_train.mean(axis=0))


@misconceptions.NEW_NOT_CENTRED
def _rebuild_raw_rows(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_new + X_train.mean(axis=0), k)


@misconceptions.NEW_NOT_CENTRED
def _rebuild_ignoring_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train - X_train.mean(axis=0), X_new, k)


@misconceptions.OWN_MEAN
def _rebuild_around_own_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train - X_train.mean(axis=0) + X_new.mean(axis=0), X_new, k)


@misconceptions.OWN_MEAN
def _rebuild_from_own_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_new - X_new.mean(axis=0) + X_train.mean(axis=0), k)


@misconceptions.OWN_MEAN
def _rebuild_with_new_mean_added(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(_rebuild_without_mean(X_train, X_new, k) + X_new.mean(axis=0))


@misconceptions.NOT_CENTRED
def _rebuild_uncentred(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    components = fit_uncentred(X_train, k)[1]
    return np.asarray(X_new @ components @ components.T)


@misconceptions.NOT_CENTRED
def _rebuild_on_uncentred_fit(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_uncentred(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.SMALLEST_FIRST
def _rebuild_from_weakest(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_ascending(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.UNSORTED
def _rebuild_unsorted(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_unsorted(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.STANDARDISED
def _rebuild_standardised(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    scale = X_train.std(axis=0)
    return np.asarray(reconstruct(X_train / scale, X_new / scale, k) * scale)


@misconceptions.STANDARDISED
def _rebuild_on_standardised_fit(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_standardised(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.STANDARDISED
def _rebuild_left_standardised(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(_rebuild_without_mean(X_train / X_train.std(axis=0), X_new / X_train.std(axis=0), k))


@Misconception(
    "training-rows-rebuilt",
    "The training rows are rebuilt instead of the new ones",
    "`X_train` is only for fitting. Which rows should the result stand for?",
    "Separate fitting from transforming.",
)
def _rebuild_training_rows(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_train, k)


@Misconception(
    "every-component-kept",
    "Every component is kept, whatever k is",
    "Your result is `X_new` itself. Where does `k` come in?",
    "With all d components, projecting is the identity.",
)
def _rebuild_with_everything(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return X_new


@misconceptions.KEPT_FOR_LOST
def _rebuild_residuals(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(X_new - reconstruct(X_train, X_new, k))


@misconceptions.ONE_COMPONENT_ONLY
def _rebuild_kth_alone(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return np.asarray(
        reconstruct(X_train, X_new, k) - _rebuild_one_short(X_train, X_new, k) + X_train.mean(axis=0)
    )


@misconceptions.LEAKAGE
def _rebuild_fitting_both(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(np.vstack([X_train, X_new]), X_new, k)


@misconceptions.LEAKAGE
def _rebuild_fitting_new(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_new, X_new, k)


@misconceptions.LEAKAGE
def _rebuild_with_new_directions(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean(axis=0)
    return np.asarray(_rebuild_uncentred(X_new - mean, X_new - mean, k) + mean)


@misconceptions.LEAKAGE
def _rebuild_along_new_covariance(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_new - X_new.mean(axis=0) + X_train.mean(axis=0), X_new, k)


@Misconception(
    "not-mapped-back",
    "The scores are returned without being mapped back",
    "Projecting gives k coordinates for a row. The question asks for a point with all d.",
    "Reconstruction is two products: into the subspace, and out of it again.",
)
def _rebuild_scores_only(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_pca(X_train, k)
    return np.asarray((X_new - mean) @ components)


@misconceptions.ONE_TOO_FEW
def _rebuild_one_short(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    return reconstruct(X_train, X_new, k - 1)


@misconceptions.VECTORS_BY_ROW
def _rebuild_by_columns_of_vt(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_columns_of_vt(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.VECTORS_BY_ROW
def _rebuild_by_rows_of_eigh(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_rows_of_eigh(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.VECTORS_BY_ROW
def _rebuild_by_rows_of_eig(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components, _ = fit_rows_of_eig(X_train, k)
    return np.asarray((X_new - mean) @ components @ components.T + mean)


@misconceptions.WRONG_AXIS
def _rebuild_on_grand_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean()
    return np.asarray(_rebuild_uncentred(X_train - mean, X_new - mean, k) + mean)


@misconceptions.WRONG_AXIS
def _rebuild_about_grand_mean(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean, components = X_train.mean(), fit_pca(X_train, k)[1]
    return np.asarray((X_new - mean) @ components @ components.T + mean)


RECONSTRUCT_MISTAKES = mistakes_in(globals())
