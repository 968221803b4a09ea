"""A result as its student sees it: pages, text and JUnit XML."""
