"""The PyTorch rules. To add one, write its class, list it here, and give it its texts."""

from .batches import ReshapeForPermute, SortedBatches
from .clearing import GradientsPileUp, GradientsPileUpByHand, GradientsThrownAway
from .layers import LayerInForward, LayersInList, LayersNotOptimized
from .leaks import TrainedOnHeldOut
from .losses import ActivationBeforeLoss, Broadcast
from .modes import EvaluatesInTrainingMode, TrainsInEvaluationMode
from .nan import FirstNan
from .phases import StepsInValidation
from .schedules import RateVanishes, SchedulerNotStepped
from .steps import NeverStepped, OptimizerInLoop, StepWithoutGradients

RULES = (
    GradientsPileUp,
    GradientsPileUpByHand,
    GradientsThrownAway,
    StepWithoutGradients,
    NeverStepped,
    OptimizerInLoop,
    LayersInList,
    LayerInForward,
    LayersNotOptimized,
    ActivationBeforeLoss,
    Broadcast,
    EvaluatesInTrainingMode,
    TrainsInEvaluationMode,
    SchedulerNotStepped,
    RateVanishes,
    SortedBatches,
    ReshapeForPermute,
    FirstNan,
    TrainedOnHeldOut,
    StepsInValidation,
)
