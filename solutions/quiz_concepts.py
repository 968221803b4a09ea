"""The truth of each statement in `quiz_concepts`."""

from pcagrade.authoring import Exceeds, Solution, Truths

from . import misconceptions

solution = Solution(
    {
        "quiz_claims": Truths(
            {
                "rank": lambda g: g.rank < g.n,
                "standardised-total": lambda g: g.total == g.d,
                "common-factor": lambda g: g.growth == g.factor**2,
                "shift": True,
                "units": True,
                "divisor": False,
                "sign": False,
                "rotation": True,
                "labels": False,
                "outlier": True,
                "curve": False,
                "held-out": False,
                "more-components": True,
            },
            twins={
                "own-rank": lambda g: g.n > 35,
                "own-total": Exceeds(lambda g: g.d, 140, 0.1),
                "own-gram": Exceeds(lambda g: 100 * (g.n / g.d) ** 2, 6.4),
                "own-divisor": Exceeds(lambda g: 100 / (g.n - 1), 3, 0.04),
                "common-factor": True,
                "shift": False,
                "units": False,
                "sign": True,
                "rotation": False,
                "labels": True,
                "outlier": True,
                "curve": False,
                "held-out": True,
                "more-components": False,
            },
            mistakes={
                "shift": misconceptions.NOT_CENTRED,
                "labels": misconceptions.VARIANCE_IS_SIGNAL,
                "held-out": misconceptions.LEAKAGE,
            },
            why={
                "rank": "Centred rows add up to zero, so $n$ of them span at most $n - 1$ dimensions.",
                "standardised-total": "They add up to the trace, which is 1 for each of the $d$ features.",
                "common-factor": "Eigenvalues are variances, which grow by the square of the factor.",
                "shift": "Centring removes any shift.",
                "units": (
                    "One feature's variance grows a millionfold, and pulls the component towards it. If "
                    "all grow alike, nothing turns."
                ),
                "divisor": "Every eigenvalue and their total change by the same factor.",
                "sign": "The scores change sign too, and in the reconstruction the two changes cancel.",
                "rotation": "The components turn with the data, and the variance along each stays the same.",
                "labels": "PCA never sees the labels, and classes can differ along a weak direction.",
                "outlier": "Variance squares distances, so one far row can outweigh all the others.",
                "curve": "One component reconstructs onto a straight line.",
                "held-out": (
                    "If they are fitted on too, the test rows help to set the mean and the components."
                ),
                "more-components": "The error falls by that component's eigenvalue, which is not negative.",
                "own-rank": "Centred rows add up to zero, so $n$ of them span at most $n - 1$ dimensions.",
                "own-total": "They add up to the trace, which is 1 for each of the $d$ features.",
                "own-gram": "It has $n^2$ entries, and the covariance has $d^2$.",
                "own-divisor": "Every eigenvalue is multiplied by $n / (n - 1)$.",
            },
            hints={
                "rank": "Two centred points lie on a line. How many dimensions can n centred rows span?",
                "standardised-total": (
                    "The eigenvalues add up to the trace. What is on the diagonal, and how long is it?"
                ),
                "common-factor": (
                    "An eigenvalue is a variance. If lengths double, what happens to a variance?"
                ),
                "shift": (
                    "What happens to the mean when every entry grows by the same amount, and so to the "
                    "centred data?"
                ),
                "units": "What does that change do to the feature's variance, beside the others'?",
                "divisor": "Write a share with the divisor in both the part and the whole.",
                "sign": "A reconstruction uses the component twice: to get the score, and to go back.",
                "rotation": "Turn a drawing of a cloud. Does its length or its width change?",
                "labels": (
                    "Picture two long, thin classes that lie side by side. Which way does the first "
                    "component point?"
                ),
                "outlier": "A row's part in the variance grows with its distance. Is there any limit to it?",
                "curve": "What shape do the reconstructions from one component lie on? Try a circle.",
                "held-out": "Would the mean and the components be the same if the test rows were different?",
                "more-components": "The larger subspace contains the smaller. Can a row be farther from it?",
                "own-rank": "Two centred points lie on a line. How many dimensions can n centred rows span?",
                "own-total": (
                    "The eigenvalues add up to the trace. What is on the diagonal, and how long is it?"
                ),
                "own-gram": "Write down the shape of each matrix.",
                "own-divisor": "By what factor does each entry of the covariance grow?",
            },
        )
    },
    edition=2,
)
