"""What several exercises share: the from-scratch rule, and misconceptions that turn up in many places."""

from pcagrade.authoring import Misconception

LIBRARY_PCA = (
    "sklearn.decomposition.PCA",
    "sklearn.decomposition.IncrementalPCA",
    "sklearn.decomposition.KernelPCA",
    "sklearn.decomposition.SparsePCA",
    "sklearn.decomposition.TruncatedSVD",
    "sklearn.discriminant_analysis.LinearDiscriminantAnalysis",
    "statsmodels.multivariate.pca.PCA",
)

NOT_CENTRED = Misconception(
    "not-centred",
    "The data is not centred",
    "The result changes when the same cloud is moved away from the origin. Variance should not.",
    "Show PC1 of uncentred data swinging towards the mean as the cloud moves.",
)
SMALLEST_FIRST = Misconception(
    "smallest-first",
    "The smallest eigenvalues are taken first",
    "You kept the weakest directions. Check which end of the list the large eigenvalues are at.",
    "`eigh` and `sort` are ascending, while the SVD is descending.",
)
UNSORTED = Misconception(
    "unsorted",
    "The eigenvalues are used in the order they came",
    "Nothing promises that the eigenvalues arrive in order of size.",
    "Neither a given list nor `np.linalg.eig` is sorted; sort values and vectors together.",
)
VECTORS_BY_ROW = Misconception(
    "eigenvectors-by-row",
    "Rows and columns of the eigenvector matrix are confused",
    "Check whether your decomposition holds each direction in a row or in a column.",
    "`eig` and `eigh` return directions as columns; `svd` returns Vᵀ, with directions as rows.",
)
SIGMA_FOR_LAMBDA = Misconception(
    "sigma-for-lambda",
    "A singular value is used as a variance",
    "A singular value has the units of the data. What units does a variance have?",
    "Derive λ = σ²/n by putting the SVD into XᵀX/n.",
)
NO_DIVISOR = Misconception(
    "no-divisor",
    "A sum of squares is used as a variance",
    "Your variances would double if every row appeared twice. A variance is an average.",
    "The eigenvalues of XᵀX grow with n; those of the covariance do not.",
)
STANDARDISED = Misconception(
    "standardised",
    "The features are standardised when they should not be",
    "Your result ignores how widely each feature varies. This task keeps the features' own scales.",
    "Standardising is a choice: it turns the covariance into the correlation and erases shared units.",
)
SQUARED_EIGENVALUES = Misconception(
    "squared-eigenvalues",
    "The eigenvalues are squared",
    "These eigenvalues are variances already. It is singular values that need squaring.",
    "Contrast σ (a length) with λ (a variance).",
)
ROOTED_EIGENVALUES = Misconception(
    "rooted-eigenvalues",
    "Standard deviations are added up",
    "Along perpendicular directions it is the variances that add, not their square roots.",
    "Total variance is a trace, by Pythagoras; standard deviations do not add.",
)
ONE_COMPONENT_ONLY = Misconception(
    "one-component-only",
    "One component is used where the first k are meant",
    "Keeping k components means keeping the first k together, not the k-th alone.",
    "Draw the cumulative curve over the scree plot.",
)
COUNTS_FROM_ZERO = Misconception(
    "counts-from-zero",
    "A position in an array is given as a count",
    "An array's positions start at 0, and a count of components starts at 1. Test your answer directly.",
    "`argmax` and `searchsorted` give an index; the number of components is one more.",
)
KEPT_FOR_LOST = Misconception(
    "kept-for-lost",
    "The variance kept and the variance lost are swapped",
    "Check whether the question is about what the projection keeps or what it throws away.",
    "Kept variance plus reconstruction error is the total.",
)
VARIANCE_IS_SIGNAL = Misconception(
    "variance-is-signal",
    "High variance is taken to mean useful",
    "PCA never sees the labels. What could tell it which direction predicts them?",
    "Show two classes that differ along the thin axis of a long cloud.",
)
LEAKAGE = Misconception(
    "pca-sees-test-data",
    "PCA is fitted with the held-out rows",
    "The held-out rows should have no say in the mean or the components.",
    "Every fitted step, PCA included, belongs inside the training split.",
)
OWN_MEAN = Misconception(
    "new-data-own-mean",
    "New rows are centred on their own mean",
    "A row's result should not depend on which other new rows come with it.",
    "The mean is a fitted quantity, learnt from the training rows alone.",
)
ONE_TOO_FEW = Misconception(
    "one-component-short",
    "The last component is left out",
    "Check where your slice or loop ends: `range(a, b)` and `[:b]` stop before b.",
    "Python's ranges exclude their end.",
)
K_IGNORED = Misconception(
    "k-ignored",
    "The result has d columns where k are asked for",
    "Your result has the same shape whatever k is.",
    "Read the shapes in a specification before the formulas.",
)
