"""Seconds an epoch: the generated mlp-project's own `main` beside its peers, interleaved.

    python tests/benchmarks/training.py /usr/share/datasets/fashion-mnist [--device cuda]

Every row trains the same net on the same rows, with the same batch size, epochs and allowance of
threads. The peers are handed standardised float32 tensors; the project converts uint8 as it goes,
and also validates and saves a checkpoint every epoch. A "tuned" peer gets the project's fused Adam,
batches by index and thread count. The first round warms up; a figure is the median of the others.
"""

import argparse
import contextlib
import io
import logging
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from itertools import pairwise
from pathlib import Path

import ignite.engine
import lightning
import numpy as np
import skorch
import torch
from sklearn.neural_network import MLPClassifier
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

NETS = [([50], 64), ([256, 128], 256)]


class Job:
    def __init__(self, sets, about, hidden, batch_size, epochs, device):
        self.sets, self.hidden, self.batch_size = sets, hidden, batch_size
        self.epochs, self.device = epochs, device
        pixels, targets = sets[0].dataset.tensors
        scaled = (pixels.flatten(1) - about.mean) / about.std
        train, test = sets[0].indices, sets[2].indices
        self.x, self.y = scaled[train], targets[train]
        self.x_test, self.y_test = scaled[test], targets[test]
        self.sizes = [self.x.shape[1], *hidden, about.outputs]
        self.project_threads = None

    def net(self):
        layers = [layer for a, b in pairwise(self.sizes) for layer in (nn.Linear(a, b), nn.ReLU())]
        return nn.Sequential(*layers[:-1]).to(self.device)

    def loader(self, tuned):
        if not tuned:
            return DataLoader(TensorDataset(self.x, self.y), self.batch_size, shuffle=True)
        torch.set_num_threads(self.project_threads)
        torch.set_flush_denormal(True)
        return ByIndex(self.x.to(self.device), self.y.to(self.device), self.batch_size)

    def predictor(self, net):
        return lambda: net.cpu().eval()(self.x_test).argmax(1)


class ByIndex:
    def __init__(self, x, y, size):
        self.x, self.y, self.size = x, y, size

    def __len__(self):
        return len(self.x) // self.size

    def __iter__(self):
        for rows in torch.randperm(len(self.x), device=self.x.device).split(self.size):
            yield self.x.index_select(0, rows), self.y.index_select(0, rows)


def project(job):
    """The time runs from the first epoch's start to the end of the last one's checkpoint."""
    import train

    class Timed(Exception):
        pass

    def timed(model, *others):
        job.began, job.model = time.perf_counter(), model
        yield from epochs(model, *others)
        raise Timed  # the test and the report are no part of an epoch

    with tempfile.TemporaryDirectory() as out, contextlib.suppress(Timed):
        flags = dict(hidden=",".join(map(str, job.hidden)), batch_size=job.batch_size)
        flags |= dict(epochs=job.epochs, device=job.device.type, out=out)
        sys.argv[1:] = [f"--{name.replace('_', '-')}={value}" for name, value in flags.items()]
        train.load_data = lambda *_: job.sets
        with train.start_run(train.METRICS) as run:
            epochs, run.epochs = run.epochs, timed
            train.main(run.config, run)
    job.project_threads = torch.get_num_threads()
    pixels = job.sets[2].dataset.tensors[0][job.sets[2].indices]
    return lambda: job.model.cpu().eval()(pixels.float()).argmax(1)


def tutorial(job):
    net, loader, criterion = job.net(), job.loader(False), nn.CrossEntropyLoss()
    optimizer = torch.optim.Adam(net.parameters())
    for _ in range(job.epochs):
        for x, y in loader:
            loss = criterion(net(x.to(job.device)), y.to(job.device))
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    return job.predictor(net)


def with_lightning(job, tuned=False):
    class Module(lightning.LightningModule):
        def __init__(self):
            super().__init__()
            self.net = job.net()

        def training_step(self, batch, _):
            return nn.functional.cross_entropy(self.net(batch[0]), batch[1])

        def configure_optimizers(self):
            return torch.optim.Adam(self.parameters(), fused=tuned or None)

    module = Module()
    lightning.Trainer(
        max_epochs=job.epochs, accelerator=job.device.type, devices=1, barebones=True
    ).fit(module, job.loader(tuned))
    return job.predictor(module.net)


def with_ignite(job, tuned=False):
    net = job.net()
    optimizer = torch.optim.Adam(net.parameters(), fused=tuned or None)
    engine = ignite.engine.create_supervised_trainer(
        net, optimizer, nn.CrossEntropyLoss(), job.device
    )
    engine.run(job.loader(tuned), max_epochs=job.epochs)
    return job.predictor(net)


def with_skorch(job, tuned=False):
    batching = (
        {"iterator_train": lambda *_, **__: job.loader(True), "optimizer__fused": True}
        if tuned
        else {"iterator_train__shuffle": True}
    )
    net = skorch.NeuralNetClassifier(
        job.net(),
        criterion=nn.CrossEntropyLoss,
        optimizer=torch.optim.Adam,
        lr=1e-3,
        max_epochs=job.epochs,
        batch_size=job.batch_size,
        train_split=None,
        device=job.device,
        verbose=0,
        **batching,
    ).fit(job.x, job.y)
    return job.predictor(net.module_)


def with_sklearn(job):
    net = MLPClassifier(job.hidden, batch_size=job.batch_size, max_iter=job.epochs, alpha=0)
    net.fit(job.x.numpy(), job.y.numpy())
    return lambda: torch.tensor(net.predict(job.x_test.numpy()))


def matrix_products(job):
    """The floor: a step's fp32 products, on data that is already in the cache."""
    new = partial(torch.randn, device=job.device)
    size = job.batch_size
    layers = [(new(size, a), new(b, a), new(size, b)) for a, b in pairwise(job.sizes)]
    for _ in range(job.epochs * len(job.x) // size):
        for depth, (x, weights, gradient) in enumerate(layers):
            torch.mm(x, weights.T)
            torch.mm(gradient.T, x)
            if depth:
                torch.mm(gradient, weights)


ROWS = {
    "mlp-project": project,
    "tutorial loop": tutorial,
    "Lightning": with_lightning,
    "Ignite": with_ignite,
    "skorch": with_skorch,
    "MLPClassifier (CPU)": with_sklearn,
    "Lightning, tuned": partial(with_lightning, tuned=True),
    "Ignite, tuned": partial(with_ignite, tuned=True),
    "skorch, tuned": partial(with_skorch, tuned=True),
    "matrix products": matrix_products,
}


def measure(job, rows, rounds, threads):
    seconds, accuracy = {name: [] for name in rows}, {name: [] for name in rows}
    for seed in range(rounds + 1):  # the first round warms up, and is left out
        for name in rows:
            torch.manual_seed(seed)
            torch.set_num_threads(threads)
            torch.set_flush_denormal(False)
            time.sleep(0.3)  # lets the last row's thread pool stop spinning
            job.began = time.perf_counter()
            with contextlib.redirect_stdout(io.StringIO()):
                predict = ROWS[name](job)
            if job.device.type == "cuda":
                torch.cuda.synchronize()
            seconds[name].append((time.perf_counter() - job.began) / job.epochs)
            accuracy[name].append((predict() == job.y_test).float().mean() if predict else np.nan)
    ours = statistics.median(seconds["mlp-project"][1:])
    print(f"\n{'-'.join(map(str, job.sizes))}, batch {job.batch_size}, {job.device}")
    print(f"{'':22}{'s/epoch':>9}{'times ours':>12}{'accuracy':>10}")
    for name in rows:
        median = statistics.median(seconds[name][1:])
        print(f"{name:22}{median:9.3f}{median / ours:12.2f}{np.mean(accuracy[name][1:]):10.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", type=Path, help="a folder of MNIST-format IDX files")
    parser.add_argument("--device", default="cpu", type=torch.device)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", nargs="*", choices=list(ROWS)[1:], default=list(ROWS)[1:])
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    threads = torch.get_num_threads()
    with tempfile.TemporaryDirectory() as folder:
        new = ["-m", "scaffold", "new", "mlp-project", folder, "--data", args.images]
        subprocess.run([sys.executable, *new], check=True, capture_output=True)
        sys.path.insert(0, folder)
        import train

        sys.argv[1:] = []
        with train.start_run(train.METRICS) as run:
            *sets, about = run.describe(train.load_data(run.config, run))
        rows = [*sets[0].indices, *sets[1].indices]
        whole = (len(rows) - 1) // 256 * 256  # whole batches, so that every loop sees every row
        sets[0].indices, sets[1].indices = rows[:whole], rows[whole:]
        for hidden, batch_size in NETS:
            job = Job(sets, about, hidden, batch_size, args.epochs, args.device)
            measure(job, ["mlp-project", *args.peers], args.rounds, threads)


if __name__ == "__main__":
    main()
