"""Downloads whose layout or copies would give wrong classes or a wrong score."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from forked import script
from helpers import read_metrics
from PIL import Image
from torch_support import pattern, rows_of, write_idx, write_images


def save(path, pixels):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels.astype(np.uint8)).save(path)


@pytest.mark.parametrize(
    ("labelled", "unlabelled", "held_out"),
    [
        ("train/{name}.{number}.png", "test", None),
        ("train/{kind}_{number}.png", "test", None),
        ("{name}/{number}.png", "test", None),
        ("train/{name}/{number}.png", "test/unknown", "valid/{name}/{number}.png"),
        ("train/{name}/images/{number}.png", "val/images", None),
    ],
    ids=["class_in_name", "labels_csv", "test_beside", "test_unknown", "val_images"],
)
def test_unlabelled_images_are_set_aside_for_predicting(cli, labelled, unlabelled, held_out):
    rng, rows = np.random.default_rng(0), ["file,label"]
    for kind, name in enumerate(["cat", "dog"]):
        for number in range(30):
            file = labelled.format(kind=kind, name=name, number=number)
            save(f"pets/{file}", pattern(kind, rng))
            rows.append(f"{Path(file).name},{name}")
        for number in range(8):
            save(f"pets/{unlabelled}/u{kind}{number}.png", pattern(kind, rng))
            if held_out:
                save(f"pets/{held_out.format(name=name, number=number)}", pattern(kind, rng))
    if "{name}" not in labelled:
        Path("pets/train.csv").write_text("\n".join(rows))

    said = cli("new", "mlp-project", "p", "--data", "pets").output
    count = 38 if held_out else 30
    assert f"cat ({count}), dog ({count})" in said
    assert f"Set aside for predict.py: 16 image(s) with no label, in {Path(unlabelled)}" in said
    script("p", "train.py", "--epochs", 10, "--out", "run")
    script("p", "predict.py", f"../pets/{unlabelled}", "--run", "run")
    predictions = [row["prediction"] for row in rows_of("p/run/predictions.csv")]
    assert predictions == ["cat"] * 8 + ["dog"] * 8


def test_a_class_called_train_with_subfolders(new):
    for seed, vehicle in enumerate(["bus", "car", "train"]):
        write_images(f"vehicles/{vehicle}", ["day", "night"], count=8, seed=seed)
    said = script(new("mlp-project", "--data", "vehicles"), "train.py", "--epochs", 1)
    assert "Classes: bus, car, train" in said


@pytest.mark.parametrize("name", ["clip{clip}/{frame}.png", "img{clip}_aug{frame}.png"])
def test_near_copies_do_not_make_noise_look_learned(new, name):
    rng, clips = np.random.default_rng(0), {}
    for label in ("cat", "dog"):
        for clip in range(30):  # the class has nothing to do with the pixels
            base = np.kron(rng.integers(30, 225, (4, 4)), np.ones((4, 4)))
            for frame in range(6):
                file = f"{label}/{name.format(clip=clip, frame=frame)}"
                save(f"noise/{file}", base + rng.integers(-3, 4, (16, 16)))
                clips[file] = (label, clip)
    project = new("mlp-project", "--data", "noise")
    script(project, "train.py", "--out", "run")
    tested = [clips[row["image"]] for row in rows_of(project / "run/test_predictions.csv")]
    assert len(tested) == 72 and len(set(tested)) == 12
    assert read_metrics(project / "run")["test"]["accuracy"] < 0.8


def test_new_stops_at_an_unclear_layout(cli):
    for name in ("train", "test"):
        write_images("kaggle", [name], count=5)
    said = cli("new", "cnn-project", "--data", "kaggle", ok=False).output
    assert "do not show two or more classes" in said and not Path("cnn-project").exists()


def test_target_names_the_column_of_a_table_in_a_zip(new):
    write_images("scans", ["images"], count=20)
    rows = [f"{n},{['mole', 'scar'][n % 2]},{['arm', 'leg'][n // 10]}" for n in range(20)]
    Path("scans/metadata.csv").write_text("\n".join(["image_id,dx,site", *rows]))
    shutil.make_archive("scans", "zip", "scans")
    project = new("cnn-project", "--data", "scans.zip", "--target", "dx")
    assert "Classes: mole, scar" in script(project, "train.py", "--epochs", 1)


def test_photos_lead_to_photo_project_and_idx_files_away_from_it(cli):
    write_images("drawings")
    assert "photo-project" not in cli("new", "cnn-project", "a", "--data", "drawings").output
    for file in list(Path("drawings").rglob("*.png")):
        file.rename(file.with_suffix(".jpg"))
    said = cli("new", "cnn-project", "b", "--data", "drawings").output
    assert "scaffold new photo-project --data drawings" in said
    said = cli("new", "photo-project", "--data", write_idx("idx"), ok=False).output
    assert "Use cnn-project" in said
