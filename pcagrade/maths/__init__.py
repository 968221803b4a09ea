"""Sampling and comparing, in pure NumPy. Data matrices hold one sample per row."""
