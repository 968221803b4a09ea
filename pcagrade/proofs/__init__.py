"""Chains of matrix equalities, checked step by step."""
