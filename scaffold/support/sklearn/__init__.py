"""Comparing, blending and explaining scikit-learn models."""

from .candidates import Candidate, TrainingSet
from .compare import compare
from .fitting import finish, start_run
from .ngrams import with_ngrams

__all__ = ["Candidate", "TrainingSet", "compare", "finish", "start_run", "with_ngrams"]
