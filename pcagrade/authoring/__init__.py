"""The vocabulary of an exercise."""
