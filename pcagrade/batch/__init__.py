"""Grading a whole class: only what changed, in parallel, with pages and the report."""
