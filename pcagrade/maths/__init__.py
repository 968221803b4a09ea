"""The reference mathematics, in pure NumPy. Data matrices hold one sample per row."""
