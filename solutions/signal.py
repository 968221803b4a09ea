"""The private half of `signal`, with the keys to its values."""

import numpy as np

from pcagrade.authoring import Key, Model, Plot, Record, Solution, Truths, series
from pcagrade.exercises import common
from pcagrade.exercises.signal import ACCURACY_TOLERANCE, KEPT_VARIANCE
from pcagrade.maths import classify, pca

from .signal_cases import (
    ACCURACY_CURVE_CASES,
    LDA_DIRECTION_CASES,
    MAKE_DATASET_CASES,
)
from .signal_mistakes import (
    ACCURACY_CURVE_MISTAKES,
    ERROR_RATE,
    LDA_DIRECTION_MISTAKES,
    MAKE_DATASET_MISTAKES,
    TRAINING_ACCURACY,
)
from .signal_models import (
    PLOT,
    accuracy_curve,
    lda_direction,
    make_dataset,
)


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
            MAKE_DATASET_CASES,
            quota=1,
            mistakes=MAKE_DATASET_MISTAKES,
        ),
        "accuracy_curve": Model(
            accuracy_curve,
            ACCURACY_CURVE_CASES,
            quota=1,
            then=PLOT,
            mistakes=ACCURACY_CURVE_MISTAKES,
        ),
        "lda_direction": Model(
            lda_direction,
            LDA_DIRECTION_CASES,
            mistakes=LDA_DIRECTION_MISTAKES,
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
