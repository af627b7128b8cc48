"""The bookkeeping around the training loop: history, checkpoints, the best epoch and the report."""

import math
import time
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn
from torch.optim import Optimizer
from torch.optim.lr_scheduler import LRScheduler
from torch.utils.data import Dataset

from ..about import About
from ..answers import Answers, Metric, direction, measure, name_of
from ..core.errors import InputError
from ..core.spreadsheets import write_overview
from ..predicting.plain_rows import Arrays
from ..report.rehearsal import rehearse
from ..report.results import write_results
from ..runs import Run
from ..settings import Settings
from ..thresholds import choose_weights, decide
from .batches import Loader, length_of, on_cpu
from .checkpoints import CHECKPOINT, pretrained_weights, refuse_changes, save
from .describe import CPU, describe, fingerprint
from .devices import PROCESSES, RANK, gather, seed_everything
from .plots import plot_history, plot_mistakes
from .replay import explain_short_epochs
from .slips import check_range, check_schedule, check_shape

FEW_ROWS = 10  # of a rare class in the validation set; its threshold then needs the training set
THE_LOOP = "for epoch in run.epochs(model, optimizer, scheduler)"


def as_number(value: Tensor | float) -> float:
    return float(value.item() if isinstance(value, Tensor) else value)


def check_loss(loss: float, epoch: int) -> None:
    if not math.isfinite(loss):
        raise InputError(f"The loss became NaN or infinite in epoch {epoch}. Try a lower --lr.")


class Evaluation:
    """The model's scores for a set of rows, the right answers, and the loss between them."""

    def __init__(self, loss: float, scores: Tensor, targets: Tensor) -> None:
        self.loss = gather(loss)[0]  # under torchrun, every process must act on the same figure
        self.scores = scores
        self.targets = targets


class Training(Run):
    # `describe` sets these.
    first_inputs: Tensor
    targets: Tensor
    training_rows: int
    batches: int  # in an epoch
    # `epochs` sets these.
    model: nn.Module
    optimizer: Optimizer

    def __init__(
        self,
        settings: Settings,
        metrics: Sequence[Metric],
        code: dict[str, bytes],
        device: torch.device,
    ) -> None:
        super().__init__(settings, metrics, code)
        self.device = device
        self.writes = RANK == 0
        self.state: dict[str, Any] = {"history": []}  # what a checkpoint holds
        self.earlier: dict[str, Any] | None = None  # the model.pt of --start-from
        self.test_images: Any = None  # for the report, if the test set does not hold images itself
        self.others: list[Any] = []  # what a checkpoint saves besides the model
        self.results: tuple[dict[str, Answers], str] | None = None  # the test's, until reported
        self.refit_rows = 0
        self.began = self.lr = 0.0  # the present epoch's start, and its learning rate

    @property
    def best_weights(self) -> dict[str, Tensor]:
        if "best" not in self.state:
            raise InputError("No epoch was recorded. Call run.record in the training loop.")
        weights: dict[str, Tensor] = self.state["best"]
        return weights

    def describe(
        self, data: Sequence[Any]
    ) -> tuple[Dataset[Any], Dataset[Any], Dataset[Any], About]:
        """Take what load_data returns, and complete its About, or make one. Settles the epochs."""
        datasets, given = list(map(on_cpu, data[:3])), list(data[3:])
        if len(datasets) < 3 or [type(item) for item in given] not in ([], [About]):
            raise InputError(
                "load_data in data.py must return the training, validation and test Datasets, "
                "and may return an About after them."
            )
        if not given and self.about.inputs is not None:
            raise InputError(
                "load_data in data.py must return `about` after the three Datasets, because "
                "predict.py needs it. If they hold other data, delete the lines that make `about`."
            )
        about, self.targets = describe(given[0] if given else About(), datasets)
        self.adopt(about, about.decode(self.targets.numpy()).ravel())
        train, validation, test = datasets
        self.first_inputs = next(iter(Loader(test, CPU)))[0].cpu()
        if isinstance(about.inputs, Arrays):
            self.test_source = self.first_inputs.numpy()
        if self.test_images is None and len(about.shape) == 3 and about.shape[0] in (1, 3):
            self.test_images = test

        marks = fingerprint(datasets, self.targets, about)
        refuse_changes({"data": self.state.setdefault("data", marks)}, {"data": marks})
        if self.earlier is not None and self.earlier["data"] != marks:
            raise InputError(
                "Cannot start from that run: the data or its split has changed, so its weights "
                "may already know the new test rows. Undo that, or leave out --start-from."
            )
        config = self.config
        self.training_rows = length_of(train)
        self.batches = max(1, self.training_rows // config.values().get("batch_size", 1))
        if self.device.type == "cuda" and config.values().get("replay"):
            explain_short_epochs(self.batches)
        if config.epochs == 0:
            config.epochs = min(math.ceil(config.steps / self.batches), config.max_epochs)
        seed_everything(config.seed)
        return train, validation, test, about

    def epochs(self, *saved: Any, **also_saved: Any) -> Iterator[int]:
        """The numbers of the epochs that are still to do, from 1.

        Give it the model, the optimizer, and whatever else has a state_dict that --resume needs.
        """
        given = [item for item in (*saved, *also_saved.values()) if item is not None]
        optimizers = [item for item in given if isinstance(item, Optimizer)]
        models = [m for m in given if isinstance(m, nn.Module) and list(m.parameters())]
        if not models or not optimizers:
            raise InputError(f"run.epochs needs the model and the optimizer: {THE_LOOP}")
        self.model, self.optimizer = models[0], optimizers[0]
        self.others = [item for item in given if item is not self.model]
        if "model" in self.state:
            self.model.load_state_dict(self.state["model"])
            for other, state in zip(self.others, self.state["others"], strict=True):
                other.load_state_dict(state)
        else:
            self.load_earlier_weights()
            self.save_checkpoint()
        for epoch in range(len(self.state["history"]) + 1, self.config.epochs + 1):
            seed_everything(hash((self.config.seed, epoch)))  # the same after a resume
            self.began = time.perf_counter()
            self.lr = float(self.optimizer.param_groups[0]["lr"])
            yield epoch

    def load_earlier_weights(self) -> None:
        if self.earlier is None:
            return
        weights = self.earlier["weights" if self.refitting else "tested"]
        try:
            self.model.load_state_dict(pretrained_weights(self.model) | weights)
        except RuntimeError:
            raise InputError(
                "Cannot start from that run: its network has other layers. "
                "Undo the change to model.py or its settings, or leave out --start-from."
            ) from None

    def record(
        self, epoch: int, train_loss: Tensor | float, validation: Evaluation, **more: Tensor | float
    ) -> None:
        """Add a line to history.csv, with a further column for each keyword, and save."""
        if not self.state["history"]:
            self.check_first_epoch(validation)
        train_loss = sum(gather(as_number(train_loss))) / PROCESSES
        check_loss(train_loss + validation.loss, epoch)
        line = {"epoch": epoch, "lr": self.lr, "train_loss": train_loss}
        line["validation_loss"] = validation.loss
        answers = self.answers_of(validation)
        usual = self.metric_named("accuracy" if answers.has_classes else "mae")
        for metric in (usual, self.metric):
            if f"validation_{name_of(metric)}" not in line:
                line[f"validation_{name_of(metric)}"] = measure(metric, answers)
        line.update({name: as_number(value) for name, value in more.items()})
        line["seconds"] = time.perf_counter() - self.began
        self.state["history"].append(line)

        quality = -validation.loss  # it changes more smoothly than any metric
        if self.config.metric != "auto":
            quality = direction(self.metric, answers) * line[f"validation_{self.config.metric}"]
        if "best" not in self.state or quality > self.state["best_quality"]:
            self.state["best"] = deepcopy(self.model.state_dict())
            self.state.update(best_epoch=epoch, best_quality=quality)
        self.save_checkpoint()
        figures = [f"{name} {value:.4g}" for name, value in line.items() if name != "epoch"]
        print(f"epoch {epoch}", *figures, sep="  ")

    def check_first_epoch(self, validation: Evaluation) -> None:
        if not self.others:
            raise InputError(
                f"The loop must get its epochs from the run, which saves the model: {THE_LOOP}. "
                "To stop early, use break."
            )
        self.settings.refuse_idle_flags()
        check_shape(validation.scores, self.about)
        check_range(self.model, self.first_inputs[:2].to(self.device), self.targets, self.about)
        for other in self.others:
            if isinstance(other, LRScheduler):
                check_schedule(other, self.config.epochs, self.batches)

    def save_checkpoint(self) -> None:
        if not self.writes:
            return
        self.state["model"] = self.model.state_dict()
        self.state["others"] = [other.state_dict() for other in self.others]
        save(self.state, self.path(CHECKPOINT))
        if self.state["history"]:
            write_overview(self.folder / "history.csv", pd.DataFrame(self.state["history"]))

    def answers_of(self, *evaluations: Evaluation) -> Answers:
        scores = torch.cat([evaluation.scores.cpu() for evaluation in evaluations])
        targets = torch.cat([evaluation.targets.cpu() for evaluation in evaluations])
        predicted, probabilities = self.about.interpret(scores.detach().double().numpy())
        actual = self.about.decode(targets.numpy())
        return self.answers(actual.ravel(), predicted.ravel(), probabilities)

    def finish(self, train: Evaluation, validation: Evaluation, test: Evaluation) -> None:
        """Save the best weights, and write the report."""
        if not self.writes:
            return
        evaluations = {"train": train, "validation": validation, "test": test}
        sets = {name: self.answers_of(evaluation) for name, evaluation in evaluations.items()}
        self.check_order(test.targets.cpu())
        if self.about.classes:
            self.choose_threshold(sets, train, validation)
        elif self.test_rows is not None and len(self.test_rows) == len(sets["test"].actual):
            # A tensor keeps only seven digits of an amount.
            exact = np.asarray(self.test_rows.get("actual", sets["test"].actual))
            if np.allclose(exact, sets["test"].actual, atol=1e-4 * self.about.target_std):
                sets["test"].actual = exact
        self.save_model(self.best_weights)
        rehearse(self, sets["test"])

        history, best = self.state["history"], self.state["best_epoch"]
        write_overview(self.folder / "history.csv", pd.DataFrame(history))
        sections: dict[str, Any] = {"Learning curves": plot_history(history, best)}
        if self.test_images is not None and self.about.classes:
            names = self.names_of_test_rows(len(test.targets))
            sections["The worst mistakes"] = plot_mistakes(self.test_images, names, sets["test"])
        self.sections = sections | self.sections
        opening = (
            f"The network learned to predict {self.about.target} from {len(train.targets):,} rows. "
            f"Epoch {best} of {len(history)} did best on {len(validation.targets):,} further rows, "
            "and was kept."
        )
        self.results = sets, opening
        if not self.refits:
            self.report()

    def save_model(self, weights: dict[str, Tensor]) -> None:
        """After a refit, `weights` know the test rows, so --start-from takes the tested ones."""
        saved = {"weights": weights, "tested": self.best_weights}
        save(saved | {name: self.state[name] for name in ("data", "flags")}, self.path("model.pt"))
        self.save_about()

    def report(self) -> None:
        """Write the report and close the run, if `finish` has left that to do."""
        if self.results is not None:
            facts = {"device": self.device.type, "best_epoch": self.state["best_epoch"]}
            write_results(self, *self.results, self.refit_rows, **facts)
            self.results = None

    def check_order(self, tested: Tensor) -> None:
        given, tested = self.targets[-len(tested) :].flatten(), tested.flatten().to(self.targets)
        if not given.equal(tested) and given.sort().values.equal(tested.sort().values):
            self.test_rows = self.test_source = self.test_groups = self.test_images = None
            message = (
                "The test rows came in another order, so the column row of test_predictions.csv "
                "only counts them. Give the test set's loader shuffle=False."
            )
            self.warn("shuffled_test", message)

    def choose_threshold(
        self, sets: dict[str, Answers], train: Evaluation, validation: Evaluation
    ) -> None:
        known = sets["validation"]
        if min(np.sum(known.actual == label) for label in known.probabilities) < FEW_ROWS:
            known = self.answers_of(train, validation)
        self.about = replace(self.about, class_weights=choose_weights(known, self.config.metric))
        for name, answers in sets.items():
            predicted = decide(answers.probabilities, self.about.class_weights)
            sets[name] = replace(answers, predicted=predicted)

    def names_of_test_rows(self, count: int) -> list[str]:
        if self.test_rows is None or len(self.test_rows) != count:
            return [f"test row {row}" for row in range(count)]
        if "image" in self.test_rows:
            return self.test_rows["image"].tolist()
        return [f"row {row}" for row in self.test_rows["row"]]
