"""Trains the network, keeps its best epoch, and tests that once.

The settings are in config.toml, and a flag overrides one:
python train.py --epochs 5 --lr 0.01
"""

from support.settings import Config
from support.torch import Evaluation, Loader, Refit, Replay, Training, speed_up, start_run

import torch
from torch import nn, optim

from data import load_data
from model import build_model
from task import METRICS, make_criterion


def train_epoch(
    model: nn.Module,
    train_loader: Loader,
    criterion: nn.Module,
    optimizer: optim.Optimizer,
    device: torch.device,
    config: Config,
) -> torch.Tensor:
    """Learn from every batch once, and return the mean loss.

    `step` does what train_step does. On a GPU, Replay records the first few calls and repeats them
    without running Python, which is far quicker. To debug train_step there, pass --no-replay.
    """

    def train_step(data: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        scores = model(data)
        loss = criterion(scores, targets)

        optimizer.zero_grad()  # gradients add up, so clear the last batch's first
        loss.backward()
        optimizer.step()
        return loss.detach()  # the number alone, without the history that backward() needed

    step = Replay(train_step, model, optimizer, enabled=config.replay)

    model.train()
    total_loss = torch.tensor(0.0, device=device)
    seen = 0
    for data, targets in train_loader:
        loss = step(data.to(device), targets.to(device))
        total_loss += loss * len(targets)  # loss.item() would make a GPU wait
        seen += len(targets)
    mean_loss = total_loss / seen
    return mean_loss


@torch.no_grad()  # nothing is learned here, so no gradients are needed
def evaluate(
    model: nn.Module, loader: Loader, criterion: nn.Module, device: torch.device
) -> Evaluation:
    """Collect the model's scores for every row, and their loss."""
    model.eval()  # dropout is off, and batch norm uses what it has learned
    all_scores, all_targets = [], []
    for data, targets in loader:
        all_scores.append(model(data.to(device)))
        all_targets.append(targets.to(device))
    scores, targets = torch.cat(all_scores), torch.cat(all_targets)
    return Evaluation(criterion(scores, targets).item(), scores, targets)


def main(config: Config, run: Training) -> None:
    device = run.device

    # `about` has the .shape of one input, its .mean and .std, the labels in .classes, and the
    # number of .outputs. If config.epochs is 0, it now becomes a number that suits the data.
    train_set, validation_set, test_set, about = run.describe(load_data(config, run))
    # A Loader is a quicker DataLoader. It keeps the data on the device if there is room.
    train_loader = Loader(train_set, device, config.batch_size, shuffle=True)
    validation_loader = Loader(validation_set, device)  # in order, in large batches

    model = build_model(config, about).to(device)
    criterion = make_criterion(config, about).to(device)
    # fused=True updates all the weights in one quick call.
    optimizer = optim.Adam(model.parameters(), lr=config.lr, fused=True)
    # The learning rate falls along a curve, from config.lr to almost 0 in the last epoch.
    scheduler = optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=config.epochs)
    # The same model, wrapped for bf16, torch.compile or torchrun. Use it only for training steps.
    fast_model = speed_up(model, config)

    # The run saves what it is given here after each epoch, and restores it for --resume.
    for epoch in run.epochs(model, optimizer, scheduler):
        train_loss = train_epoch(fast_model, train_loader, criterion, optimizer, device, config)
        validation = evaluate(model, validation_loader, criterion, device)
        scheduler.step()  # once an epoch, so a scheduler's length counts epochs
        # This adds a line to history.csv; a keyword such as noise=0.1 adds a column. It also keeps
        # the weights of the epoch with the lowest validation loss, or the best --metric.
        run.record(epoch, train_loss, validation)

    # The test rows are used only now, so that they have influenced no choice. predict.py gets the
    # same best weights, of the model that run.epochs was given.
    model.load_state_dict(run.best_weights)
    run.finish(
        train=evaluate(model, Loader(train_set, device), criterion, device),
        validation=evaluate(model, validation_loader, criterion, device),
        test=evaluate(model, Loader(test_set, device), criterion, device),
    )


if __name__ == "__main__":
    with start_run(METRICS) as run:  # reads the settings, and makes the run's folder
        main(run.config, run)
        if run.refits:  # train once more for predict.py, on all rows; see refit in config.toml
            main(run.config, Refit(run))
