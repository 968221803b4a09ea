"""What the bundled exercises are about. `compare` sets homework against tests topic by topic."""

COVARIANCE = "The covariance and its eigenvectors"
EXPLAINED_VARIANCE = "Explained variance and reconstruction"
SVD = "The SVD, and computing PCA"
WHITENING = "Scores and whitening"
LIMITS = "Uses and limits of PCA"
