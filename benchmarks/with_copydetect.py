"""Run by copydetect's own Python, in a folder that has `work/` and `handouts/`.

Saves each pair's similarity, which is the larger of its two shares. No report is made.
"""

import numpy as np
from copydetect import CopyDetector

detector = CopyDetector(["work"], boilerplate_dirs=["handouts"], extensions=["py"], silent=True)
detector.run()
shares = detector.similarity_matrix.max(axis=2)
np.savez("found.npz", files=detector.test_files, shares=shares, default=detector.conf.display_t)
