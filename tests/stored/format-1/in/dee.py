try:
    import pcagrade
except ImportError:  # Install it from the wheel that came with this handout.
    import importlib, os, subprocess, sys
    places = [place + "pcagrade-0.1.0-0student-py3-none-any.whl" for place in ("", "../../")]
    wheel = next(filter(os.path.exists, places), None)
    assert wheel, f"Put {places[0]} beside this file, then run this again."
    subprocess.run([sys.executable, "-m", "pip", "install", "--quiet", wheel], check=True)
    importlib.invalidate_caches()
    import pcagrade
import numpy as np
work = pcagrade.start("pca", student="ada")
total_variance = 30.7
explained_fraction = 0.507
k_needed = 9
reconstruction_error = 19.4
is_low_dimensional = False
import numpy as np
def choose_k(eigenvalues, threshold):
    running = np.cumsum(np.sort(eigenvalues)[::-1])
    return int(np.argmax(running / running[-1] >= threshold)) + 1
mixed_units_leftover = 4.36e-07
share_in_metres = 0.773
share_when_standardised = 0.578
scaling_claims = 'bd'
quiz_claims = 'abce'
advice_on_components = r"""
Your rule gives k = 3, which keeps 95.2% of the variance but reaches an accuracy of only
67%. I would use k = 5: the accuracy jumps to 93% there, and later changes are about the
size of the standard error. Component 5 holds just 1.1% of the variance, yet it carries
most of the information about faults. That can happen because PCA ranks directions by
spread and never sees the labels, so a faint direction need not be noise. Before reporting
a figure, I would check that PCA was fitted inside each training fold, and score the
chosen k on fresh rows, since the folds that picked it flatter it a little.
"""
