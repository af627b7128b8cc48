"""Each project is trained and used to predict. Those of PyTorch are killed and resumed between."""

import codecs
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import read_metrics
from PIL import Image
from windows_support import rows_of, run, scaffold, start

COLOURS = {"אדום": (200, 40, 40), "綠色": (40, 200, 40), "blue": (40, 40, 200)}
RECORD = "        run.record("
HOLD = """\
        if epoch == 3 and not run.folder.with_name("resumed").exists():
            print("Waiting for the kill", flush=True)
            input()
"""


def write_pictures(root, count, suffix, seed=0):
    rng = np.random.default_rng(seed)
    for name, colour in COLOURS.items():
        (root / name).mkdir(parents=True)
        for number in range(count):
            patches = Image.fromarray((rng.integers(-40, 40, (4, 4, 3)) + colour).astype(np.uint8))
            patches.resize((32, 32)).save(root / name / f"{number}{suffix}")


def write_backbone(root):
    """A tiny untrained network in the hub's layout, so that nothing is downloaded."""
    import torch
    from transformers import ResNetConfig, ResNetForImageClassification

    torch.manual_seed(0)
    config = ResNetConfig(embedding_size=8, hidden_sizes=[32], depths=[1])
    ResNetForImageClassification(config).save_pretrained(root)
    preparation = {"image_mean": [0.5] * 3, "image_std": [0.25] * 3}
    (root / "preprocessor_config.json").write_text(json.dumps(preparation))


def kill_and_resume(project, *flags):
    """The kill falls in epoch 3 of 8. Then history.csv is held open, as Excel would hold it."""
    train, out = project / "train.py", project / "runs/first"
    code = train.read_text(encoding="utf-8")
    train.write_text(code.replace(RECORD, HOLD + RECORD), encoding="utf-8")
    with start(project, "train.py", "--epochs", 8, "--out", out, *flags) as process:
        waiting = any("Waiting for the kill" in line for line in process.stdout)
        process.kill()
        assert waiting, process.stderr.read()
    before = rows_of(out / "history.csv")
    assert len(before) == 2
    out.with_name("resumed").touch()
    with (out / "history.csv").open():
        said = run(project, "train.py", "--resume")
    assert "history.csv is open in another program" in said
    assert "Epoch 3" in said.title() and "Epoch 2" not in said.title()
    return out


def assert_names_the_colours(project, folder, suffix):
    write_pictures(folder / "new", 2, suffix, seed=1)
    run(project, "predict.py", folder / "new", "--out", "answers.csv")
    assert (project / "answers.csv").read_bytes().startswith(codecs.BOM_UTF8)
    rows = rows_of(project / "answers.csv")
    assert len(rows) == 6
    assert [row["prediction"] for row in rows] == [Path(row["file"]).parent.name for row in rows]


def test_photo_project(folder):
    write_pictures(folder / "photos", 20, ".jpg")
    write_backbone(folder / "backbone")
    settings = ("--set", f"backbone={folder / 'backbone'}", "--set", "image_size=32")
    scaffold(folder, "new", "photo-project", "--data", "photos", *settings)
    out = kill_and_resume(folder / "photo-project", "--lr", 0.05)
    assert read_metrics(out)["test"]["accuracy"] > 0.9
    assert_names_the_colours(folder / "photo-project", folder, ".jpg")


def test_mlp_project(folder):
    assert "train.py" in scaffold(folder, "new", "mlp-project").partition("Next:")[2]
    project = folder / "mlp-project"
    assert read_metrics(kill_and_resume(project))["test"]["accuracy"] > 0.9
    run(project, "predict.py", "example.csv", "--out", "answers.csv")
    assert len(rows_of(project / "answers.csv")) == len(rows_of(project / "example.csv"))


def test_cnn_project(folder):
    write_pictures(folder / "pictures", 30, ".png")
    scaffold(folder, "new", "cnn-project", "--data", "pictures", "--set", "image_size=16")
    out = kill_and_resume(folder / "cnn-project", "--batch-size", 8)
    assert read_metrics(out)["test"]["accuracy"] > 0.9
    assert_names_the_colours(folder / "cnn-project", folder, ".png")


@pytest.fixture
def homes():
    rng = np.random.default_rng(0)
    size, city = rng.uniform(30, 200, 200).round(1), rng.choice(["חיפה", "台北"], 200)
    return pd.DataFrame({"size": size, "עיר": city})


def test_regression_project_on_a_workbook(folder, homes):
    noise = np.random.default_rng(1).normal(0, 15, len(homes))
    prices = (3 * homes["size"] + 100 * (homes["עיר"] == "台北") + noise).round()
    homes.assign(מחיר=prices).to_excel(folder / "דירות.xlsx", index=False)
    homes.to_csv(folder / "new.csv", index=False)
    table = ("--data", "דירות.xlsx", "--target", "מחיר")
    scaffold(folder, "new", "regression-project", "prices", *table, "--run")
    [out] = folder.glob("prices/runs/*/report.html")
    assert read_metrics(out.parent)["test"]["r2"] > 0.95
    run(folder, out.with_name("predict.py"), "new.csv", "--out", "answers.csv")
    answers = [float(row["prediction"]) for row in rows_of(folder / "answers.csv")]
    assert answers == pytest.approx(list(prices), abs=70)


def test_classification_project_on_a_csv(folder, homes):
    kinds = np.where(homes["size"] + 50 * (homes["עיר"] == "台北") > 140, "יקר", "便宜")
    homes.assign(kind=kinds).to_csv(folder / "homes.csv", index=False, encoding="utf-8-sig")
    homes.to_csv(folder / "new.csv", index=False)
    table = ("--data", "homes.csv", "--target", "kind")
    scaffold(folder, "new", "classification-project", "kinds", *table, "--run")
    run(folder / "kinds", "predict.py", "..\\new.csv", "--out", "answers.csv")
    answers = [row["prediction"] for row in rows_of(folder / "kinds/answers.csv")]
    assert np.mean(answers == kinds) > 0.9
