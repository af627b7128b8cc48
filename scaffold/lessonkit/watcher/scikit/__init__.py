"""Watching scikit-learn. Nothing here is imported before the watched code imports it."""
