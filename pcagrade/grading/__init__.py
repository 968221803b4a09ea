"""From a program to a result."""
