"""Keys and known mistakes for `wines`."""

from typing import Any

import numpy as np

from pcagrade.authoring import Exceeds, Key, Misconception, Plot, Record, Solution, Truths, series

from . import misconceptions

LOADINGS_FOR_SCORES = Misconception(
    "loadings-for-scores",
    "The loadings are plotted instead of the scores",
    "Count your points. Does each stand for a row of the table, or for a column?",
    "Scores place the samples; loadings place the features.",
)
CUMULATIVE_SCREE = Misconception(
    "cumulative-scree",
    "The running total is plotted instead of each component's own share",
    "Your curve rises. Can a later component hold more than an earlier one?",
    "A scree plot falls, and its running total rises to 1.",
)
RAW_ROWS_PROJECTED = Misconception(
    "raw-rows-projected",
    "The components of the standardised table are applied to the raw one",
    "Your cloud is far from the origin. Which table were the components fitted to?",
    "Rows are prepared in the same way for projecting as for fitting.",
)
SIGNED_LOADING = Misconception(
    "largest-signed-loading",
    "The most positive loading is taken for the most important",
    "Flip the component's sign, and see whether your method picks the same column.",
    "A feature's weight is the size of its loading, since the overall sign is arbitrary.",
)
SHORT_ARROW = Misconception(
    "short-arrow-small-variance",
    "A short arrow is taken for a feature that varies little",
    "What variance does each column have once it is standardised?",
    "A short arrow belongs to a feature that lies mostly outside the plotted plane.",
)


def _directions(X: np.ndarray) -> Any:
    """As rows, strongest first."""
    return np.linalg.svd(X - X.mean(axis=0), full_matrices=False)[2]


def _findings(given: Record) -> Record:
    X, y = given.sample.X, given.sample.y
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    rows = _directions(Z)
    # The sign that scikit-learn chooses, so that the worked solution is the same on every machine.
    rows = rows * np.sign(rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)])[:, None]
    scores = Z @ rows.T
    return Record(
        Z=Z,
        rows=rows,
        raw_rows=_directions(X),
        scores=scores,
        variances=scores.var(axis=0),
        raw_variances=np.linalg.eigvalsh(np.cov(X.T))[::-1],
        heaviest=int(np.abs(rows[1]).argmax()),
        side=scores[y == given.named_cultivar, 0].mean(),
    )


def _fair(given: Record) -> bool:
    second, named = np.abs(given.rows[1]), given.named_pair
    plane, y = given.scores[:, 0] + 1j * given.scores[:, 1], given.sample.y
    return bool(
        (given.variances[:2] > 1.1 * given.variances[1:3]).all()
        and np.diff(np.sort(second))[-1] > 0.01
        and np.ptp(second[named]) > 0.03
        and np.abs(given.rows[0, named]).min() > 0.05
        and abs(given.side) > 0.5
        # The other divisor must not move a wine onto one of another cultivar.
        and np.abs(plane[:, None] - plane)[y[:, None] != y].min() > 0.03
    )


def _shares(values: np.ndarray) -> Any:
    return values / values.sum()


def _by_cultivar(given: Record, points: np.ndarray) -> Any:
    return np.c_[points[:, :2], given.sample.y]


def _heaviest_of_other_sign(given: Record) -> Any:
    at = given.rows[1].argmin()
    return given.sample.columns[at] if given.rows[1, at] < 0 else None


def _heaviest_on_first(given: Record) -> dict[str, str]:
    return {"the first component": given.sample.columns[np.abs(given.rows[0]).argmax()]}


def _plot(given: Record) -> Plot:
    shares = series("share", "line", _shares(given.variances))
    return Plot("Your standardised wines", "component", "share of the variance", (shares,))


solution = Solution(
    {
        "wine_scree": Key(
            lambda g: _shares(g.variances),
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: _shares(g.raw_variances),
                misconceptions.NOT_DIVIDED: lambda g: g.variances,
                misconceptions.SIGMA_FOR_LAMBDA: lambda g: _shares(np.sqrt(g.variances)),
                misconceptions.SMALLEST_FIRST: lambda g: _shares(g.variances)[::-1],
                CUMULATIVE_SCREE: lambda g: np.cumsum(_shares(g.variances)),
            },
        ),
        "wine_scores_plot": Key(
            lambda g: _by_cultivar(g, g.scores),
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: _by_cultivar(
                    g, (g.sample.X - g.sample.X.mean(axis=0)) @ g.raw_rows.T
                ),
                RAW_ROWS_PROJECTED: lambda g: _by_cultivar(g, g.sample.X @ g.rows.T),
                misconceptions.NO_PCA: lambda g: _by_cultivar(g, g.Z),
                misconceptions.SMALLEST_FIRST: lambda g: _by_cultivar(g, g.scores[:, ::-1]),
                misconceptions.U_FOR_SCORES: lambda g: _by_cultivar(
                    g, g.scores / np.linalg.norm(g.scores, axis=0)
                ),
                LOADINGS_FOR_SCORES: lambda g: g.rows[:2].T,
            },
        ),
        "wine_first_loadings": Key(
            lambda g: g.rows[0],
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: g.raw_rows[0],
                misconceptions.SMALLEST_FIRST: lambda g: g.rows[-1],
                misconceptions.VECTORS_BY_ROW: [lambda g: g.rows[:, 0], lambda g: _directions(g.Z)[:, 0]],
            },
            others=lambda g: {"the second component": g.rows[1]},
        ),
        "wine_second_feature": Key(
            lambda g: g.sample.columns[g.heaviest],
            mistakes={SIGNED_LOADING: _heaviest_of_other_sign},
            others=_heaviest_on_first,
        ),
        "wine_biplot": Key(
            lambda g: g.rows[:2].T,
            also=[lambda g: g.rows[:2].T * np.sqrt(g.variances[:2])],
            mistakes={
                misconceptions.UNITS_IGNORED: lambda g: g.raw_rows[:2].T,
                misconceptions.SMALLEST_FIRST: lambda g: g.rows[-2:].T,
                misconceptions.VECTORS_BY_ROW: [lambda g: g.rows[:, :2], lambda g: _directions(g.Z)[:, :2]],
            },
        ),
        "wine_claims": Truths(
            {
                "own-signs": lambda g: g.rows[0, g.named_pair].prod() < 0,
                "own-side": lambda g: g.side * g.rows[0, g.named_pair[0]] > 0,
                "own-weight": lambda g: np.diff(np.abs(g.rows[1, g.named_pair]))[0] < 0,
                "mirror": False,
                "half-mirror": True,
                "short": False,
                "angle": True,
                "labels": False,
                "units": True,
            },
            twins={
                "own-plane": Exceeds(lambda g: 100 * g.variances[:2].sum() / g.variances.sum(), 63, 0.003),
                "own-wine": Exceeds(
                    lambda g: 1 + g.scores[0, 0] * np.sign(g.rows[0, g.named_pair[0]]), 1, 0.1
                ),
                "own-wines": Exceeds(
                    lambda g: np.hypot(*g.scores[1, :2]), lambda g: np.hypot(*g.scores[2, :2])
                ),
                "mirror": True,
                "short": False,
                "angle": True,
                "labels": False,
                "units": False,
            },
            mistakes={
                "mirror": misconceptions.SIGN_MATTERS,
                "short": SHORT_ARROW,
                "labels": misconceptions.VARIANCE_IS_SIGNAL,
            },
            why={
                "own-signs": "Compare the two first loadings. Flipping the component flips both.",
                "own-side": "Compare the signs of the cultivar's mean score and of the loading.",
                "own-weight": "Compare the sizes of the two second loadings.",
                "mirror": "Every wine keeps its place relative to every arrow.",
                "half-mirror": "Wines that are high in a measurement may then seem low in it.",
                "short": "Every column has variance 1. That one's lies mostly along later components.",
                "angle": (
                    "Measurements may differ along the components that are not drawn, and the more so the "
                    "shorter their arrows."
                ),
                "labels": "PCA never sees the cultivars. They happen to differ where the variance is large.",
                "units": (
                    "Standardising divides out any factor that came before it, since the standard "
                    "deviation grows alike, but none that comes after."
                ),
                "own-plane": "Add the first two shares in your scree plot.",
                "own-wine": (
                    "Compare the signs of that wine's first score and of the loading. Flipping the "
                    "component flips both."
                ),
                "own-wines": (
                    "Compare the lengths of their first two scores. The later components do not show in "
                    "the plot."
                ),
            },
            hints={
                "own-signs": "Do the two arrows point to the same side along the first axis?",
                "own-side": "Average that cultivar's first scores, using the component that gave the arrows.",
                "own-weight": "Which of the two arrows reaches further along the second axis?",
                "mirror": "Does a wine that lay along an arrow still do so afterwards?",
                "half-mirror": "Does a wine that lay along an arrow still do so afterwards?",
                "short": "Print the variance of each standardised column.",
                "angle": "How much of the variance does the plane leave out?",
                "labels": "At which step did you use the cultivars?",
                "units": "What happens to that column's mean and standard deviation?",
                "own-plane": "Which two points of your scree plot belong to the plotted plane?",
                "own-wine": "Print that wine's first score, using the component that gave the arrows.",
                "own-wines": "Print the first two scores of each of those wines.",
            },
        ),
    },
    working=_findings,
    fair=_fair,
    plot=_plot,
    keep=lambda g: {"color_intensity": 0.12, "alcohol": 0.65}.get(g.sample.columns[g.heaviest], 1),
    edition=2,
)
