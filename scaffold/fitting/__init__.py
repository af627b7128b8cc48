"""Reads a user's code, without running it, and returns the names and facts that blocks follow."""

from scaffold.fitting.cursor import Cursor

__all__ = ["Cursor"]
