"""Watches what PyTorch and scikit-learn do, and names the mistakes.

Lessons carry this package inside the student's file. So it imports only itself, relatively, the
standard library, and a library that the watched code has already imported.
"""

from .core import StepLimit, Watcher
from .findings import Finding

__all__ = ["Finding", "StepLimit", "Watcher"]
