"""Watching PyTorch. Nothing here is imported before the watched code imports torch."""
