import numpy as np

total_variance = 20.3

explained_fraction = 0.866

k_needed = 1

reconstruction_error = 1.14

is_low_dimensional = True

import numpy as np


def choose_k(eigenvalues, threshold):
    running = np.cumsum(np.sort(eigenvalues)[::-1])
    return int(np.argmax(running / running[-1] >= threshold))
