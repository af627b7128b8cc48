"""Made-up data for the torch projects, and readers of their runs."""

import csv
import gzip
import struct
from pathlib import Path

import numpy as np
from PIL import Image


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def newest_run(project):
    return max(Path(project).glob("runs/*/metrics.json")).parent


def weights_of(run):
    """The weights after the last epoch, and those of the best one."""
    import torch

    last = torch.load(Path(run, "checkpoint.pt"), "cpu", weights_only=True)["model"]
    best = torch.load(Path(run, "model.pt"), "cpu", weights_only=True)["weights"]
    return torch.cat([w.flatten().float().cpu() for w in (*last.values(), *best.values())])


def edit(path, old, new):
    text = Path(path).read_text(encoding="utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), encoding="utf-8")


def pattern(kind, rng, size=(16, 16)):
    """Noise with a bright top half (kind 0), left half (1) or middle (2)."""
    height, width = size
    pixels = rng.integers(0, 90, size)
    middle = np.s_[height // 4 : -height // 4, width // 4 : -width // 4]
    pixels[[np.s_[: height // 2], np.s_[:, : width // 2], middle][kind]] += 160
    return pixels.astype(np.uint8)


def write_images(root, classes=("top", "left", "middle"), count=20, seed=0):
    rng = np.random.default_rng(seed)
    for kind, name in enumerate(classes):
        Path(root, name).mkdir(parents=True)
        for number in range(count):
            Image.fromarray(pattern(kind, rng)).save(Path(root, name, f"{number}.png"))
    return Path(root)


def write_idx(root, zipped=True):
    rng = np.random.default_rng(0)
    Path(root).mkdir()
    for name, count in (("train", 120), ("t10k", 30)):
        labels = np.arange(count, dtype=np.uint8) % 3
        images = np.stack([pattern(kind, rng, (28, 28)) for kind in labels])
        for what, array in (("images-idx3", images), ("labels-idx1", labels)):
            raw = (
                struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()
            )
            path = Path(root, f"{name}-{what}-ubyte{'.gz' * zipped}")
            path.write_bytes(gzip.compress(raw) if zipped else raw)
    return Path(root)


def write_table(path, target, rows=400, seed=0):
    """`amount` and `kind` both follow from size, age and city, but not along a straight line."""
    rng = np.random.default_rng(seed)
    size, age, city = (
        rng.uniform(30, 200, rows),
        rng.integers(0, 60, rows),
        rng.integers(0, 3, rows),
    )
    amount = (size * (2000 + 1000 * city) + 90_000 * (age < 15) + rng.normal(0, 5000, rows)).round()
    answers = {"amount": amount, "kind": np.where(amount > 380_000, "dear", "=cheap")}[target]
    ages = [value if number % 40 else "" for number, value in enumerate(age)]
    cities = np.array(["Ash", "Birch", "Cedar"])[city]
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        header = ["size", "age", "city", target]
        csv.writer(file).writerows(
            [header, *zip(size.round(1), ages, cities, answers, strict=True)]
        )
    return Path(path)
