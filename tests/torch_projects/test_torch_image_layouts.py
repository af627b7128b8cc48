"""Data sets as they are downloaded: their folders, their copies and their bit depths."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from forked import script
from helpers import read_metrics
from PIL import Image
from torch_support import pattern, rows_of, write_images


def train(new, folder, epochs=1):
    project = new("mlp-project", "--data", folder)
    return project, script(project, "train.py", "--epochs", epochs, "--out", "run")


@pytest.mark.parametrize(
    "layout",
    ["{set}ing_set/{kind}", "seg_{set}/seg_{set}/{kind}", "{kind}/{set}"],
)
def test_given_sets_under_other_names(new, layout):
    for seed, (name, count) in enumerate([("train", 10), ("test", 3)]):
        for folder in write_images(name, count=count, seed=seed).iterdir():
            shutil.copytree(folder, Path("photos", layout.format(set=name, kind=folder.name)))
    project, said = train(new, "photos")
    assert "Classes: left, middle, top" in said and "27 train, 3 validation, 9 test" in said
    assert all("test" in row["image"] for row in rows_of(project / "run/test_predictions.csv"))


def test_a_copy_of_a_test_image_is_not_trained_on(new):
    write_images("photos/train", count=10)
    write_images("photos/test", classes=["top"], count=4)  # the same seed, so the same images
    project, said = train(new, "photos")
    assert "Left out 4 train image(s)" in said and "23 train, 3 validation, 4 test" in said
    assert "No test image is of the class left, middle." in said
    assert read_metrics(project / "run")["warnings"][0]["id"] == "untested_class"


def in_white_ink(pixels):
    image = Image.new("RGBA", pixels.shape, "white")
    image.putalpha(Image.fromarray(pixels))
    return image


@pytest.mark.parametrize(
    "picture",
    [
        lambda pixels: Image.fromarray(pixels.astype(np.uint16)),
        lambda pixels: Image.fromarray(pixels.astype(np.uint16) * 4),
        lambda pixels: Image.fromarray(pixels.astype(np.float32) / 255),
        lambda pixels: Image.fromarray(pixels.astype(np.int32) * 8 - 1000),
        in_white_ink,
    ],
    ids=["8 of 16 bits", "10 bits", "float", "signed", "white ink"],
)
def test_the_content_survives_decoding(new, picture):
    rng = np.random.default_rng(0)
    for kind in range(3):
        Path(f"scans/{kind}").mkdir(parents=True)
        for number in range(15):
            picture(pattern(kind, rng)).save(f"scans/{kind}/{number}.tif")
    project, _ = train(new, "scans", epochs=20)
    [cache] = project.glob("data/*")
    assert len(set(cache.read_bytes())) > 100
    assert read_metrics(project / "run")["test"]["accuracy"] == 1
    script(project, "predict.py", "../scans/1", "--run", "run")
    assert {row["prediction"] for row in rows_of(project / "run/predictions.csv")} == {"1"}
