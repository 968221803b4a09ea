"""Runs untrusted Python and returns plain data."""
