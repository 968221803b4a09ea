"""The private half of each bundled exercise. Never part of the student edition."""
