"""Model answers for `signal`, written as a student would."""

import numpy as np

PLOT = """\
import matplotlib.pyplot as plt

for name in "AB":
    data = work.given.signal[name]
    curve = accuracy_curve(data.X_train, data.y_train, data.X_test, data.y_test)
    plt.plot(range(1, len(curve) + 1), curve, label=name)
plt.xlabel("components kept")
plt.ylabel("test accuracy")
plt.legend()
plt.show()"""


def make_dataset(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    y = rng.permutation(np.arange(n) % 2)
    X = rng.standard_normal((n, d)) * np.linspace(2, 1, d)
    # The classes sit 2 deviations either side of 0, so this column's variance is 5 * scale**2.
    scale = 2.0 if kind == "high" else 0.05
    X[:, 0] = scale * (rng.standard_normal(n) + 2 * (2 * y - 1))
    return X, y


def logistic_weights(design: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Newton's method, with a faint penalty that keeps separable data finite."""
    weights = np.zeros(design.shape[1])
    for _ in range(50):
        chance = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        gradient = design.T @ (chance - y) + 1e-3 * weights
        hessian = (design.T * (chance * (1 - chance))) @ design + 1e-3 * np.eye(len(weights))
        step = np.linalg.solve(hessian, gradient)
        weights = weights - step
        if np.abs(step).max() < 1e-6:
            break
    return weights


def curve_of_scores(
    train: np.ndarray, y_train: np.ndarray, test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    accuracies = []
    for k in range(1, train.shape[1] + 1):
        weights = logistic_weights(np.c_[np.ones(len(train)), train[:, :k]], y_train)
        accuracies.append(np.mean((weights[0] + test[:, :k] @ weights[1:] > 0) == y_test))
    return np.array(accuracies)


def scores_of(X_fit: np.ndarray, X: np.ndarray) -> np.ndarray:
    mean = X_fit.mean(axis=0)
    return np.asarray((X - mean) @ np.linalg.svd(X_fit - mean, full_matrices=False)[2].T)


def accuracy_curve(
    X_train: np.ndarray, y_train: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    return curve_of_scores(scores_of(X_train, X_train), y_train, scores_of(X_train, X_test), y_test)


def lda_direction(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    means = np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])
    residuals = X - means[y]
    return np.linalg.solve(residuals.T @ residuals, means[1] - means[0])
