import numpy as np

total_variance = 30.7

explained_fraction = 0.507

k_needed = 9

reconstruction_error = 19.4

is_low_dimensional = False

import numpy as np


def choose_k(eigenvalues, threshold):
    running = np.cumsum(np.sort(eigenvalues)[::-1])
    return int(np.argmax(running / running[-1] >= threshold)) + 1
