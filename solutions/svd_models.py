"""Model answers for `svd`, written as a student would."""

import numpy as np


def fit_pca(X: np.ndarray, k: int) -> tuple[np.ndarray, ...]:
    mean = X.mean(axis=0)
    # The SVD of the centred data never forms X.T @ X, so weak directions survive.
    _, sigma, Vt = np.linalg.svd(X - mean, full_matrices=False)
    return mean, Vt[:k].T, sigma[:k] ** 2 / len(X)


def reconstruct(X_train: np.ndarray, X_new: np.ndarray, k: int) -> np.ndarray:
    mean = X_train.mean(axis=0)
    V = np.linalg.svd(X_train - mean, full_matrices=False)[2][:k].T
    return np.asarray((X_new - mean) @ V @ V.T + mean)


def choose_k(eigenvalues: np.ndarray, threshold: float) -> int:
    running = np.cumsum(np.sort(eigenvalues)[::-1])
    return int(np.argmax(running / running[-1] >= threshold)) + 1
