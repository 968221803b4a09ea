"""Variants, and what students get."""
