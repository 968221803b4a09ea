"""Feedback pages, the class report and their figures."""
