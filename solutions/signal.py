"""Model answers, cases, keys and known mistakes for `signal`."""

from collections.abc import Callable

import numpy as np

from pcagrade.authoring import Draw, Key, Misconception, Model, Plot, Record, Rng, Solution, Truths, series
from pcagrade.exercises import common
from pcagrade.exercises.signal import ACCURACY_TOLERANCE, KEPT_VARIANCE
from pcagrade.maths import classify, pca, sampling

SHIFT_ADDS_VARIANCE = Misconception(
    "shift-adds-variance",
    "The gap between the classes is not counted as variance",
    "PCA sees both classes together. How much variance does the gap between them add to that direction?",
    "Total variance is within-class variance plus between-class variance.",
)
WEAK_SIGNAL = Misconception(
    "classes-overlap",
    "No direction separates the classes",
    "Weigh the gap between the class means against the noise along it. If you shuffle, keep X and y "
    "together.",
    "Separability is a ratio, whatever the direction's variance.",
)
SIGNAL_NOT_FIRST = Misconception(
    "signal-not-first",
    "The high-variance signal is not the first component",
    "Some other direction varies more than the one that carries the label.",
    "Components are ranked by variance alone.",
)
SIGNAL_MISPLACED = Misconception(
    "signal-misplaced",
    "The signal is at the wrong place in the spectrum for both kinds",
    "Print the variance of each column of what you return, and see where the one with the label ranks.",
    "Check a synthetic dataset's spectrum after every step that rescales it.",
)
SIGNED_LABELS = Misconception(
    "labels-not-zero-one",
    "The labels are not 0 and 1",
    "−1 and 1 are handy for shifting the classes apart, but they are not the labels asked for.",
    "Keep the label y apart from the sign 2y − 1.",
)
SIZE_FIXED = Misconception(
    "size-ignored",
    "The dataset does not have the size that was asked for",
    "Use the arguments `n` and `d`, not the sizes of your own experiment.",
    "A function is called with other arguments than those it was tried on.",
)
LOGIT_AT_HALF = Misconception(
    "logit-cut-at-half",
    "The linear score is cut at 0.5 as if it were a probability",
    "Which linear score does the sigmoid turn into a probability of one half?",
    "A probability of 0.5 is a logit of 0.",
)
ENTRYWISE_INVERSE = Misconception(
    "entrywise-inverse",
    "The scatter is inverted entry by entry",
    "In NumPy, `1 / A` and `A ** -1` are not the matrix inverse.",
    "Use `np.linalg.solve`.",
)
EIGH_ON_UNSYMMETRIC = Misconception(
    "eigh-on-unsymmetric",
    "`eigh` is used on a matrix that is not symmetric",
    "A product of two symmetric matrices need not be symmetric. What does your solver assume?",
    "`eigh` reads one triangle only, and gives no warning.",
)
NO_INTERCEPT = Misconception(
    "no-intercept",
    "Logistic regression has no intercept",
    "With centred scores and unequal classes, should the boundary pass through the origin?",
    "Centring the features does not remove the need for an intercept.",
)
TRAINING_ACCURACY = Misconception(
    "training-accuracy",
    "Accuracy is measured on the training rows",
    "Check which rows you score. A model flatters itself on those it was fitted to.",
    "Fifty useless features still fit the training labels better than chance.",
)
MEANS_ONLY = Misconception(
    "mean-gap-only",
    "Fisher's direction is taken to be the line between the class means",
    "That line ignores the shape of the classes. Where do they spread the most?",
    "Draw two tilted clouds that overlap along the line between their means.",
)
SCATTER_NOT_INVERTED = Misconception(
    "scatter-not-inverted",
    "The class gap is multiplied by the scatter instead of its inverse",
    "Directions with much spread inside the classes should count for less, not more.",
    "Fisher's direction solves S_w w = m₁ − m₀.",
)
DIAGONAL_SCATTER = Misconception(
    "correlations-ignored",
    "Only the diagonal of the scatter is used",
    "The features are correlated inside each class, and that changes the best direction.",
    "Dividing feature by feature is not a matrix inverse.",
)
ONE_CLASS_SCATTER = Misconception(
    "one-class-scatter",
    "The scatter of only one class is used",
    "Both classes have a spread, and they need not be alike.",
    "The within-class scatter pools both classes.",
)
ERROR_RATE = Misconception(
    "error-rate",
    "The error rate is given instead of the accuracy",
    "Accuracy counts the rows that are labelled rightly.",
    "Accuracy and error rate add up to 1.",
)

_PLOT = """\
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


def _always_wide_gap(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_dataset(kind, n, d, rng)
    X[:, 0] += 3 * (2 * y - 1)
    return X, y


def _never_wide_gap(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset("low", n, d, rng)


def _drowned(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_dataset(kind, n, d, rng)
    X[:, 0] += rng.normal(0, 10, n)
    return X, y


def _drowned_when_low(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return (_drowned if kind == "low" else make_dataset)(kind, n, d, rng)


def _drowned_when_high(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return (_drowned if kind == "high" else make_dataset)(kind, n, d, rng)


def _swapped(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset("low" if kind == "high" else "high", n, d, rng)


def _signed(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    X, y = make_dataset(kind, n, d, rng)
    return X, 2 * y - 1


def _always_fifty(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset(kind, n, 50, rng)


def _twice_the_rows(kind: str, n: int, d: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return make_dataset(kind, 2 * n, d, rng)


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


def _no_intercept(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = scores_of(X, X), scores_of(X, X_test)
    margins = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(1, X.shape[1] + 1)]
    return np.asarray(np.mean((np.array(margins) > 0) == y_test, axis=1))


def _fitted_on_both(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    both = np.vstack([X, X_test])
    return curve_of_scores(scores_of(both, X), y, scores_of(both, X_test), y_test)


def _refitted_on_test(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(scores_of(X, X), y, scores_of(X_test, X_test), y_test)


def _refitted_by_eigh(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = ((A - A.mean(axis=0)) @ np.linalg.eigh(np.cov(A.T))[1][:, ::-1] for A in (X, X_test))
    return curve_of_scores(train, y, test, y_test)


def _refitted_with_fixed_signs(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """scikit-learn makes the largest entry of each component positive."""
    scores = []
    for A in (X, X_test):
        V = np.linalg.eigh(np.cov(A.T))[1][:, ::-1]
        scores.append((A - A.mean(axis=0)) @ V * np.sign(V.max(axis=0) + V.min(axis=0)))
    return curve_of_scores(scores[0], y, scores[1], y_test)


def _logit_at_half(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    logits = [test[:, :k] @ logistic_weights(train[:, :k], y) for k in range(2, X.shape[1] + 2)]
    return np.asarray(np.mean((np.array(logits) > 0.5) == y_test, axis=1))


def _one_short(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test, y_test)[:-1]


def _test_own_mean(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test - X_test.mean(axis=0) + X.mean(axis=0), y_test)


def _test_uncentred(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X_test + X.mean(axis=0), y_test)


def _fit_uncentred(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    directions = np.linalg.svd(X, full_matrices=False)[2].T
    return curve_of_scores(X @ directions, y, X_test @ directions, y_test)


def _standardised(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X / X.std(axis=0), y, X_test / X.std(axis=0), y_test)


def _on_training_rows(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return accuracy_curve(X, y, X, y)


def _weakest_first(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return curve_of_scores(scores_of(X, X)[:, ::-1], y, scores_of(X, X_test)[:, ::-1], y_test)


def _one_at_a_time(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    train, test = scores_of(X, X), scores_of(X, X_test)
    return np.concatenate(
        [curve_of_scores(train[:, [k]], y, test[:, [k]], y_test) for k in range(X.shape[1])]
    )


def _error_curve(X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray) -> np.ndarray:
    return np.asarray(1 - accuracy_curve(X, y, X_test, y_test))


def lda_direction(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    means = np.array([X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)])
    residuals = X - means[y]
    return np.linalg.solve(residuals.T @ residuals, means[1] - means[0])


def _mean_gap(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0))


def _residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.vstack([X[y == label] - X[y == label].mean(axis=0) for label in (0, 1)])


def _times_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.cov(_residuals(X, y).T) @ _mean_gap(X, y))


def _times_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((np.cov(X[y == 0].T) + np.cov(X[y == 1].T)) @ _mean_gap(X, y))


def _over_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / _residuals(X, y).var(axis=0))


def _over_class_variances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(_mean_gap(X, y) / (X[y == 0].var(axis=0, ddof=1) + X[y == 1].var(axis=0, ddof=1)))


def _entrywise(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((1 / np.cov(_residuals(X, y).T)) @ _mean_gap(X, y))


def _entrywise_on_class_covariances(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray((1 / (np.cov(X[y == 0].T) + np.cov(X[y == 1].T))) @ _mean_gap(X, y))


def _by_eigh(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.eigh(np.outer(lda_direction(X, y), _mean_gap(X, y)))[1][:, -1])


def _class_0_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X[y == 0].T), _mean_gap(X, y))


def _class_1_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(np.cov(X[y == 1].T), _mean_gap(X, y))


def _uncentred_scatter(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(X.T @ X, _mean_gap(X, y))


def _first_component(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.asarray(np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2][0])


def _request(kind: str, fewest: int, most: int) -> Callable[[Draw], tuple[str, int, int, Rng]]:
    return lambda draw: (
        kind,
        draw.integer(2000, 2400),
        draw.integer(fewest, most),
        Rng(draw.rng.randint(2**31)),
    )


Splits = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def _gradient_descent_curve(
    X: np.ndarray, y: np.ndarray, X_test: np.ndarray, y_test: np.ndarray
) -> np.ndarray:
    """What a modest, fixed number of plain gradient steps gives. Column k - 1 of `weights` uses k scores."""
    train, test = (np.c_[np.ones(len(rows)), scores_of(X, rows)] for rows in (X, X_test))
    used = np.triu(np.ones((X.shape[1] + 1, X.shape[1])), -1)
    weights = np.zeros(used.shape)
    for _ in range(400):
        weights -= 0.1 * used * (train.T @ (0.5 + 0.5 * np.tanh(train @ weights / 2) - y[:, None])) / len(y)
    return np.asarray(np.mean((test @ weights > 0) == y_test[:, None], axis=0))


def _splits(
    *exposes: Callable[..., np.ndarray], ones: float = 0.5, stretch: float = 1.0, drift: float = 0.0
) -> Callable[[Draw], Splits]:
    """Splits on which right solvers agree closely, and on which the given mistakes are far off."""

    def build(draw: Draw) -> Splits:
        rng, d = draw.rng, draw.integer(4, 6)
        n, n_test = (200, 300) if draw.public else (draw.integer(260, 320), 500)
        while True:
            y = np.r_[sampling.labels(rng, n, ones), sampling.labels(rng, n_test, ones)]
            scores = rng.standard_normal((n + n_test, d)) + np.outer(2 * y - 1, rng.uniform(0.15, 0.7, d))
            scores[n:] += drift * rng.standard_normal(d)
            X = (scores * np.geomspace(1.8, 0.7, d)) @ sampling.orthonormal(rng, d, d)
            X = X * rng.permutation(np.geomspace(1, 1 / stretch, d))
            X = np.round(X + rng.uniform(-3, 3, d), 2)
            splits = X[:n], y[:n], X[n:], y[n:]
            right = classify.accuracy_curve(*splits)
            if (
                (np.diff(np.log(pca.fit(X[:n]).variances)) < -0.2).all()
                and all(np.abs(wrong(*splits) - right).max() > 3 * ACCURACY_TOLERANCE for wrong in exposes)
                and np.abs(classify.accuracy_curve(*splits, penalty=2.0) - right).max() < 0.007
                and np.abs(_gradient_descent_curve(*splits) - right).max() < 0.011
            ):
                return splits

    return build


def _two_classes(draw: Draw, ones: float = 0.5, by_class: bool = False) -> tuple[np.ndarray, np.ndarray]:
    """Two tilted clouds of different shapes."""
    rng, d = draw.rng, draw.integer(3, 7)
    y = sampling.labels(rng, 2 * draw.integer(4 * d, 60), ones)
    y = np.sort(y) if by_class else y
    X = np.empty((len(y), d))
    for label in (0, 1):
        variances = np.geomspace(9, 0.6, d)
        X[y == label] = sampling.data_with_spectrum(rng, int((y == label).sum()), d, variances, mean_size=1.0)
    return np.round(X + rng.uniform(2, 5, d), 2), y


def _findings(given: Record) -> Record:
    """What a student should find out about the dataset whose classes lie closer together."""
    name = min(
        "AB", key=lambda name: np.abs(classify.class_gap(given[name].X_train, given[name].y_train)).sum()
    )
    X, y, X_test, y_test = (given[name][split] for split in ("X_train", "y_train", "X_test", "y_test"))
    fitted = pca.fit(X)
    train, test = fitted.scores(X), fitted.scores(X_test)
    correlations = np.abs(classify.class_gap(train, y)) / (2 * np.sqrt(fitted.variances))
    k = pca.choose_k(fitted.variances, KEPT_VARIANCE)
    weights = classify.fit_logistic(train[:, :k], y)
    direction = classify.fisher_direction(X, y)
    return Record(
        low=name,
        component=int(correlations.argmax()) + 1,
        stands_out=bool(
            np.sort(correlations)[-2] < 0.15 and pca.threshold_margin(fitted.variances, 0.95) > 1e-5
        ),
        k_at_95=k,
        accuracy_at_95=classify.accuracy(classify.predict(weights, test[:, :k]), y_test),
        training_accuracy_at_95=classify.accuracy(classify.predict(weights, train[:, :k]), y),
        lda_accuracy=classify.accuracy(
            classify.predict_nearest_mean(X @ direction, y, X_test @ direction), y_test
        ),
    )


def _training_accuracy(given: Record) -> float | None:
    """Only where it can be told from the test accuracy; drawing again for it would cost too much."""
    apart = given.training_accuracy_at_95 - given.accuracy_at_95 > 3.1 * ACCURACY_TOLERANCE
    return given.training_accuracy_at_95 if apart else None


def _plot(given: Record) -> Plot:
    lines = tuple(series(f"dataset {name}", "line", classify.accuracy_curve(**given[name])) for name in "AB")
    return Plot("Your two datasets", "components kept", "test accuracy", lines)


solution = Solution(
    {
        "make_dataset": Model(
            make_dataset,
            {
                '"high", few features': _request("high", 10, 15),
                '"high", many features': _request("high", 48, 50),
                '"low", few features': _request("low", 10, 15),
                '"low", many features': _request("low", 50, 50),
            },
            quota=1,
            mistakes={
                SHIFT_ADDS_VARIANCE: _always_wide_gap,
                SIGNAL_NOT_FIRST: _never_wide_gap,
                WEAK_SIGNAL: [_drowned, _drowned_when_low, _drowned_when_high],
                SIGNAL_MISPLACED: _swapped,
                SIGNED_LABELS: _signed,
                SIZE_FIXED: [_always_fifty, _twice_the_rows],
            },
        ),
        "accuracy_curve": Model(
            accuracy_curve,
            {
                "ordinary data": _splits(_weakest_first, _one_at_a_time),
                "unbalanced labels": _splits(_no_intercept, ones=0.22),
                "unequal scales": _splits(_standardised, stretch=2.5),
                "a shifted test split": _splits(
                    _fitted_on_both, _test_own_mean, _on_training_rows, drift=1.2
                ),
            },
            quota=1,
            then=_PLOT,
            mistakes={
                NO_INTERCEPT: _no_intercept,
                common.LEAKAGE: [
                    _fitted_on_both,
                    _refitted_on_test,
                    _refitted_by_eigh,
                    _refitted_with_fixed_signs,
                ],
                LOGIT_AT_HALF: _logit_at_half,
                common.ONE_TOO_FEW: _one_short,
                common.OWN_MEAN: _test_own_mean,
                common.NOT_CENTRED: [_test_uncentred, _fit_uncentred],
                common.STANDARDISED: _standardised,
                TRAINING_ACCURACY: _on_training_rows,
                common.SMALLEST_FIRST: _weakest_first,
                common.ONE_COMPONENT_ONLY: _one_at_a_time,
                common.NO_PCA: curve_of_scores,
                ERROR_RATE: _error_curve,
            },
        ),
        "lda_direction": Model(
            lda_direction,
            {
                "ordinary data": _two_classes,
                "unbalanced labels": lambda draw: _two_classes(draw, ones=0.3),
                "rows sorted by class": lambda draw: _two_classes(draw, by_class=True),
            },
            quota=2,
            mistakes={
                MEANS_ONLY: _mean_gap,
                SCATTER_NOT_INVERTED: [_times_scatter, _times_class_covariances],
                DIAGONAL_SCATTER: [_over_variances, _over_class_variances],
                ENTRYWISE_INVERSE: [_entrywise, _entrywise_on_class_covariances],
                EIGH_ON_UNSYMMETRIC: _by_eigh,
                ONE_CLASS_SCATTER: [_class_0_scatter, _class_1_scatter],
                common.NOT_CENTRED: _uncentred_scatter,
                common.VARIANCE_IS_SIGNAL: _first_component,
            },
        ),
        "low_variance_dataset": Key(lambda g: g.low),
        "signal_component": Key(
            lambda g: g.component,
            mistakes={common.COUNTS_FROM_ZERO: lambda g: g.component - 1},
        ),
        "accuracy_at_95": Key(
            lambda g: g.accuracy_at_95,
            mistakes={
                TRAINING_ACCURACY: _training_accuracy,
                common.VARIANCE_IS_SIGNAL: lambda g: KEPT_VARIANCE,
            },
        ),
        "lda_accuracy": Key(lambda g: g.lda_accuracy, mistakes={ERROR_RATE: lambda g: 1 - g.lda_accuracy}),
        "signal_claims": Truths(
            {
                "threshold": False,
                "labels": True,
                "validation": True,
                "both-splits": False,
                "alignment": True,
                "small-share": False,
                "fisher": True,
                "more-rows": False,
                "own-data": lambda g: g.asked_about != g.low,
                "all-kept": True,
            },
            mistakes={
                "threshold": common.VARIANCE_IS_SIGNAL,
                "small-share": common.VARIANCE_IS_SIGNAL,
                "both-splits": common.LEAKAGE,
            },
            why={
                "threshold": "One of your own datasets falls to chance at 95%.",
                "labels": "The labels never enter the computation.",
                "validation": "It measures the thing that you care about.",
                "both-splits": "The components would then be shaped by the rows that are meant to be unseen.",
                "alignment": "Nothing that the task needs is then thrown away.",
                "small-share": "In one of your datasets, such a component is the only predictor.",
                "fisher": "It weighs the class gap against the spread, so a direction's scale drops out.",
                "more-rows": "More rows sharpen the estimate of the spectrum; they do not change it.",
                "own-data": "That holds for the dataset whose signal is the first component.",
                "all-kept": "An invertible affine map can be undone by the classifier's weights.",
            },
        ),
    },
    working=_findings,
    fair=lambda g: g.stands_out and g.component > g.k_at_95,
    plot=_plot,
)
