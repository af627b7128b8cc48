"""The scikit-learn rules. To add one, write its class, list it here, and give it its texts."""

from .leaks import FittedOnHeldOut, TargetCutFromFeature, TargetInFeatures
from .preprocessing import EncoderRefitted, PreparedBeforeSplit, Refitted
from .scores import ClassesForScores, MetricSwapped, NoBetterThanMajority, OnlyATrainingScore
from .splits import OversampledBeforeSplit, SplitInOrder
from .units import NotTransformed, UnitsDiffer

RULES = (
    FittedOnHeldOut,
    TargetInFeatures,
    TargetCutFromFeature,
    OversampledBeforeSplit,
    SplitInOrder,
    PreparedBeforeSplit,
    Refitted,
    EncoderRefitted,
    NotTransformed,
    UnitsDiffer,
    MetricSwapped,
    ClassesForScores,
    OnlyATrainingScore,
    NoBetterThanMajority,
)
