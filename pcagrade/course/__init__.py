"""A course folder: settings, roster, releases and stored results."""
