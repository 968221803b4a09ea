"""The public half of each bundled exercise."""
