"""Two-class linear classifiers. Labels are 0 and 1."""

import numpy as np

from pcagrade.maths.arrays import Array

from . import reference

GIVES_AWAY = ("accuracy_curve", "lda_direction")
_MAX_NEWTON_STEPS = 100


def _with_intercept(X: Array) -> Array:
    return np.column_stack([np.ones(len(X)), X])


def fit_logistic(X: Array, y: Array, *, penalty: float = 1e-6, start: Array | None = None) -> Array:
    """Weights (d + 1,), intercept first, that minimise the summed log loss + penalty·‖slopes‖²/2.

    Newton's method, run to convergence. The default penalty only keeps separable data finite.
    """
    design = _with_intercept(X)
    ridge = np.r_[0.0, np.full(X.shape[1], penalty)]
    signs = 2.0 * y - 1.0

    def loss(weights: Array) -> float:
        return float(np.logaddexp(0.0, -signs * (design @ weights)).sum() + ridge @ weights**2 / 2)

    weights = np.zeros(design.shape[1]) if start is None else start
    current = loss(weights)
    for _ in range(_MAX_NEWTON_STEPS):
        chance = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        gradient = design.T @ (chance - y) + ridge * weights
        hessian = (design.T * (chance * (1 - chance))) @ design + np.diag(ridge + 1e-12)
        step = np.linalg.solve(hessian, gradient)
        if gradient @ step < 1e-10 * len(y):
            return np.asarray(weights - step)
        # A full step can overshoot on nearly separable data.
        while (lower := loss(weights - step)) > current:
            step = step / 2
        weights, current = weights - step, lower
    raise ArithmeticError("logistic regression did not converge")


def predict(weights: Array, X: Array) -> Array:
    return np.asarray(weights[0] + X @ weights[1:] > 0)


def accuracy(predicted: Array, y: Array) -> float:
    return float(np.mean(predicted == y))


def accuracy_curve(
    X_train: Array, y_train: Array, X_test: Array, y_test: Array, *, penalty: float = 1e-6
) -> Array:
    """Test accuracy of logistic regression on the top 1, 2, … components of the training split."""
    fitted = reference.fit(X_train)
    train, test = fitted.scores(X_train), fitted.scores(X_test)
    weights = np.zeros(1)
    accuracies = []
    for k in range(1, train.shape[1] + 1):
        weights = fit_logistic(train[:, :k], y_train, penalty=penalty, start=np.r_[weights, 0.0])
        accuracies.append(accuracy(predict(weights, test[:, :k]), y_test))
    return np.array(accuracies)


def class_gap(X: Array, y: Array) -> Array:
    """The mean of class 1 less the mean of class 0."""
    return np.asarray((y / y.sum() - (1 - y) / (1 - y).sum()) @ X)


def scatter(X: Array) -> Array:
    centred = X - X.mean(axis=0)
    return np.asarray(centred.T @ centred)


def fisher_direction(X: Array, y: Array) -> Array:
    """The unit vector along (within-class scatter)⁻¹ × (class gap), pointing towards class 1."""
    within = scatter(X[y == 0]) + scatter(X[y == 1])
    # A trace of ridge keeps a direction with no spread inside the classes, which separates best of all.
    ridge = 1e-12 * (np.trace(within) or 1.0) * np.eye(len(within))
    direction = np.linalg.solve(within + ridge, class_gap(X, y))
    return np.asarray(direction / (np.linalg.norm(direction) or 1.0))


def predict_nearest_mean(train: Array, y_train: Array, test: Array) -> Array:
    """Labels for one-dimensional scores, cut halfway between the training classes' means."""
    mean_0, mean_1 = train[y_train == 0].mean(), train[y_train == 1].mean()
    return np.asarray((test - (mean_0 + mean_1) / 2) * (mean_1 - mean_0) > 0)
