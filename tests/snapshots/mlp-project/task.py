"""What counts as a good answer: the loss that training lowers, and the metrics of the report."""

from support.about import About
from support.answers import Answers
from support.settings import Config

import numpy as np
import torch
from sklearn import metrics
from torch import nn


def make_criterion(config: Config, about: About) -> torch.nn.Module:
    """The loss gets the model's raw scores (logits), and each row's class as a number from 0.

    That number is the label's place in about.classes. To make mistakes on one class count more,
    give the loss: weight=torch.tensor([5.0 if label == "rare" else 1.0 for label in about.classes])
    A loss of your own is an nn.Module with a method forward(scores, targets).
    """
    criterion = nn.CrossEntropyLoss(label_smoothing=config.label_smoothing)
    return criterion


# A metric gets `answers`, in the labels of your own data:
#   answers.actual, answers.predicted    a label for each row
#   answers.probabilities                a column for each label
#   answers.focus                        the rarer of two classes, or else all the classes
# Precision, recall, roc_auc and average_precision judge only the classes in answers.focus.
# "macro" means the plain mean over those classes.


def accuracy(answers: Answers) -> float:
    """The share of rows that are right."""
    return metrics.accuracy_score(answers.actual, answers.predicted)


def balanced_accuracy(answers: Answers) -> float:
    """Accuracy with every class counting alike, however rare."""
    return metrics.balanced_accuracy_score(answers.actual, answers.predicted)


def precision(answers: Answers) -> float:
    """Of the rows given a class, the share that have it."""
    return metrics.precision_score(
        answers.actual, answers.predicted, labels=answers.focus, average="macro"
    )


def recall(answers: Answers) -> float:
    """Of the rows that have a class, the share that are found."""
    return metrics.recall_score(
        answers.actual, answers.predicted, labels=answers.focus, average="macro"
    )


def f1_macro(answers: Answers) -> float:
    """Precision and recall in one figure, averaged over the classes."""
    return metrics.f1_score(answers.actual, answers.predicted, average="macro")


def roc_auc(answers: Answers) -> float:
    """How often a row of a class outranks another row. Guessing gives 0.5."""
    areas = []
    for label in answers.focus:
        is_label = answers.actual == label
        areas.append(metrics.roc_auc_score(is_label, answers.probabilities[label]))
    return float(np.mean(areas))


def average_precision(answers: Answers) -> float:
    """The area under the precision-recall curve."""
    areas = []
    for label in answers.focus:
        is_label = answers.actual == label
        areas.append(metrics.average_precision_score(is_label, answers.probabilities[label]))
    return float(np.mean(areas))


# Each of these is reported under its own name, and --metric NAME chooses by it.
METRICS = [accuracy, balanced_accuracy, precision, recall, f1_macro, roc_auc, average_precision]
