"""What the instructor sees of a whole class."""
