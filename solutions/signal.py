"""The private half of `signal`, with the keys to its values."""

from functools import partial

import numpy as np

from pcagrade.authoring import Exceeds, Key, Model, Plot, Record, Solution, Truths, series
from pcagrade.exercises.signal import ACCURACY_TOLERANCE, KEPT_VARIANCE

from . import classifiers, misconceptions, reference, spectra
from .signal_accuracy_curve import (
    ACCURACY_CURVE_CASES,
    ACCURACY_CURVE_MISTAKES,
    ERROR_RATE,
    PLOT,
    TRAINING_ACCURACY,
    accuracy_curve,
)
from .signal_lda_direction import (
    LDA_DIRECTION_CASES,
    LDA_DIRECTION_MISTAKES,
    lda_by_covariances,
    lda_direction,
)
from .signal_make_dataset import MAKE_DATASET_CASES, MAKE_DATASET_MISTAKES, make_dataset


def _fisher_accuracy(data: Record) -> float:
    direction = classifiers.fisher_direction(data.X_train, data.y_train)
    labels = classifiers.predict_nearest_mean(data.X_train @ direction, data.y_train, data.X_test @ direction)
    return classifiers.accuracy(labels, data.y_test)


def _findings(given: Record) -> Record:
    """What a student should find out about the dataset whose classes lie closer together."""
    name = min(
        "AB", key=lambda name: np.abs(classifiers.class_gap(given[name].X_train, given[name].y_train)).sum()
    )
    X, y, X_test, y_test = (given[name][split] for split in ("X_train", "y_train", "X_test", "y_test"))
    fitted = reference.fit(X)
    train, test = fitted.scores(X), fitted.scores(X_test)
    correlations = np.abs(classifiers.class_gap(train, y)) / (2 * np.sqrt(fitted.variances))
    k = reference.choose_k(fitted.variances, KEPT_VARIANCE)
    weights = classifiers.fit_logistic(train[:, :k], y)
    return Record(
        low=name,
        component=int(correlations.argmax()) + 1,
        stands_out=bool(
            np.sort(correlations)[-2] < 0.15 and spectra.threshold_margin(fitted.variances, 0.95) > 1e-5
        ),
        k_at_95=k,
        label_share=fitted.variances[correlations.argmax()] / fitted.variances.sum(),
        accuracy_at_95=classifiers.accuracy(classifiers.predict(weights, test[:, :k]), y_test),
        training_accuracy_at_95=classifiers.accuracy(classifiers.predict(weights, train[:, :k]), y),
        lda_accuracy=_fisher_accuracy(given[name]),
    )


def _training_accuracy(given: Record) -> float | None:
    """Only where it can be told from the test accuracy; drawing again for it would cost too much."""
    apart = given.training_accuracy_at_95 - given.accuracy_at_95 > 3.1 * ACCURACY_TOLERANCE
    return given.training_accuracy_at_95 if apart else None


def _plot(given: Record) -> Plot:
    lines = tuple(
        series(f"dataset {name}", "line", classifiers.accuracy_curve(**given[name])) for name in "AB"
    )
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
            also=(lda_by_covariances, partial(lda_by_covariances, ddof=0)),
            mistakes=LDA_DIRECTION_MISTAKES,
        ),
        "low_variance_dataset": Key(
            lambda g: g.low,
            builds_on=["accuracy_curve"],
            remark=lambda g, name: (
                f"In dataset {name}, the first component alone already predicts the label."
            ),
        ),
        "signal_component": Key(
            lambda g: g.component,
            mistakes={misconceptions.COUNTS_FROM_ZERO: lambda g: g.component - 1},
            builds_on=["accuracy_curve", "low_variance_dataset"],
        ),
        "accuracy_at_95": Key(
            lambda g: g.accuracy_at_95,
            mistakes={
                TRAINING_ACCURACY: _training_accuracy,
                misconceptions.VARIANCE_IS_SIGNAL: lambda g: KEPT_VARIANCE,
            },
            builds_on=["accuracy_curve", "low_variance_dataset"],
            hints={
                misconceptions.VARIANCE_IS_SIGNAL: (
                    "95% is the share of the variance that is kept. Fit the classifier, and measure its "
                    "accuracy."
                )
            },
        ),
        "lda_accuracy": Key(
            lambda g: g.lda_accuracy,
            mistakes={ERROR_RATE: lambda g: 1 - g.lda_accuracy},
            builds_on=["lda_direction", "low_variance_dataset"],
        ),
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
            twins={
                "own-baseline": Exceeds(
                    lambda g: 0.5 + abs(g[g.asked_about].y_test.mean() - 0.5), 0.61, 0.01
                ),
                "own-share": Exceeds(lambda g: 100 * g.label_share, 0.048, 0.03),
                "own-fisher": Exceeds(lambda g: _fisher_accuracy(g.A), lambda g: _fisher_accuracy(g.B), 0.01),
                "threshold": False,
                "labels": False,
                "validation": True,
                "both-splits": True,
                "alignment": False,
                "fisher": True,
                "more-rows": False,
                "all-kept": True,
            },
            mistakes={
                "threshold": misconceptions.VARIANCE_IS_SIGNAL,
                "small-share": misconceptions.VARIANCE_IS_SIGNAL,
                "both-splits": misconceptions.LEAKAGE,
            },
            why={
                "threshold": (
                    "The reconstruction loses at most 5% of the variance, yet one of your own datasets "
                    "then does no better than a guess."
                ),
                "labels": (
                    "The labels never enter PCA, while Fisher's direction is built from the class means."
                ),
                "validation": "Held-out accuracy measures the thing that you care about.",
                "both-splits": (
                    "Fitted on both, the components would be shaped by the rows that are meant to be unseen."
                ),
                "alignment": (
                    "If the directions that predict it are kept, nothing that the task needs is thrown "
                    "away. They may vary little."
                ),
                "small-share": "In one of your datasets, such a component is the only predictor.",
                "fisher": (
                    "Fisher's direction weighs the class gap against the spread, so a direction's scale "
                    "drops out. PCA goes by scale alone."
                ),
                "more-rows": "More rows sharpen the estimate of the spectrum; they do not change it.",
                "own-data": "That holds for the dataset whose signal is the first component.",
                "all-kept": "An invertible affine map can be undone by the classifier's weights.",
                "own-baseline": "That accuracy is the share of the test rows in that class.",
                "own-share": (
                    "Divide its eigenvalue by the total. However small that is, no other component "
                    "predicts the label."
                ),
                "own-fisher": (
                    "It weighs the class gap against the spread, so the signal's place in the spectrum "
                    "does not decide this."
                ),
            },
            hints={
                "threshold": "Look at both of your accuracy curves at the k that keeps 95%.",
                "labels": "At which step of PCA is y used?",
                "validation": "Which of the two measures what the classifier is for?",
                "both-splits": (
                    "Would the mean and the components be the same if the test rows were different?"
                ),
                "alignment": (
                    "Which directions does the classifier need, and are they the strongest in both of your "
                    "datasets?"
                ),
                "small-share": "What share of the variance does the component with your label hold?",
                "fisher": (
                    "Shrink one direction a hundredfold, class gap and spread alike. Does Fisher's ratio "
                    "along it change?"
                ),
                "more-rows": (
                    "Does a direction's variance grow with the number of rows, or is it only measured better?"
                ),
                "own-data": "Read that dataset's accuracy curve at that k.",
                "all-kept": "Can the classifier's weights and intercept undo a shift and a rotation?",
                "own-baseline": "Count the rows of each class, in both splits.",
                "own-share": (
                    "Find the component at which the accuracy jumps, and print its share of the variance."
                ),
                "own-fisher": (
                    "Fit the direction and the cut on each training split, and score each test split."
                ),
            },
        ),
    },
    working=_findings,
    fair=lambda g: g.stands_out and g.component > g.k_at_95,
    plot=_plot,
    edition=2,
)
