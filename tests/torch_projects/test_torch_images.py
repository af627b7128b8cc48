"""Folders of images, IDX files and the MNIST download."""

import hashlib
import re
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np
import pytest
from forked import script
from helpers import make_tree, read_metrics
from PIL import Image
from torch_support import edit, pattern, rows_of, write_idx, write_images

CLASSES = ("=top <b>$x$", "שמאל", "中間")


def write_awkward_files(folder, kind, rng):
    """One class's pattern, saved in each of the ways that cameras and editors save it."""

    def picture(size=(16, 16)):
        return Image.fromarray(pattern(kind, rng, size))

    folder.mkdir(parents=True, exist_ok=True)
    picture((90, 140)).convert("RGB").save(folder / "LARGE.JPG")
    picture().convert("RGBA").save(folder / "rgba.png")
    picture().convert("P").save(folder / "palette.gif")
    picture().convert("CMYK").save(folder / "cmyk.tif")
    Image.fromarray(pattern(kind, rng).astype(np.uint16) * 257).save(folder / "deep.png")
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side; a viewer turns it clockwise
    picture((40, 30)).transpose(Image.Transpose.ROTATE_90).save(folder / "turned.jpg", exif=exif)
    ink = Image.new("RGBA", (16, 16))  # black throughout: only its transparency holds the pattern
    ink.putalpha(picture().point(lambda value: 255 - value))
    ink.save(folder / "ink.png")
    make_tree(folder, {".DS_Store": b"\0", "._rgba.png": b"\0", "Thumbs.db": b"", "notes.txt": "a"})


@pytest.mark.parametrize("template", ["mlp-project", "cnn-project"])
def test_a_folder_as_people_have_it(new, template, device):
    rng, photos = np.random.default_rng(1), write_images("my photos", CLASSES)
    for kind, name in enumerate(CLASSES):
        write_awkward_files(photos / name, kind, rng)
        write_awkward_files(Path("new", name), kind, rng)
    project = new(template, "--data", photos)
    said = script(project, "train.py", "--epochs", 25, "--device", device, "--out", "run")
    assert "Images: 60 train, 6 validation, 15 test" in said
    assert read_metrics(project / "run")["test"]["accuracy"] == 1
    assert "<b>" not in (project / "run/report.html").read_text(encoding="utf-8")

    script(project, "predict.py", "../new", "../my photos/中間/0.png", "--run", "run")
    answers = rows_of(project / "run/predictions.csv")
    assert len(answers) == 3 * 7 + 1
    for row in answers:
        assert row["prediction"] == Path(row["file"]).parent.name.replace("=", "'="), row


def test_given_sets_are_kept_and_images_are_decoded_once(new):
    write_images("zip/photos/Train")
    write_images("zip/photos/test", count=3, seed=1)
    project = new("mlp-project", "--data", "zip")
    script(project, "train.py", "--epochs", 1, "--out", "a")
    tested = {Path(row["image"]).parts[1] for row in rows_of(project / "a/test_predictions.csv")}
    assert tested == {"test"}
    [cache] = project.glob("data/*")
    assert cache.stat().st_size == 69 * 16 * 16
    decoded = cache.stat().st_mtime_ns
    script(project, "train.py", "--epochs", 1)
    assert cache.stat().st_mtime_ns == decoded

    broken = Path("zip/photos/test/top/1.png").resolve()
    broken.write_bytes(broken.read_bytes()[:100])
    assert f"Cannot read the image {broken}" in script(project, "train.py", ok=False)
    assert list(project.glob("data/*")) == [cache]


def test_copies_of_an_image_stay_on_one_side(new):
    for path in list(write_images("photos").rglob("*.png")):
        shutil.copy(path, path.with_suffix(".copy.png"))
    project = new("mlp-project", "--data", "photos")
    script(project, "train.py", "--epochs", 1, "--out", "run")
    names = [row["image"] for row in rows_of(project / "run/test_predictions.csv")]
    assert len(names) == 24 and len({name.replace(".copy", "") for name in names}) == 12


@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_idx_files_in_each_precision(new, precision, device):
    project = new("mlp-project", "--data", write_idx("idx", zipped=precision == "bf16"))
    flags = ("--epochs", 10, "--precision", precision, "--device", device)
    script(project, "train.py", *flags, "--out", "run")
    assert read_metrics(project / "run")["test"]["accuracy"] == 1
    assert len(rows_of(project / "run/test_predictions.csv")) == 30


def test_a_cut_off_idx_file_is_named(new):
    file = write_idx("idx", zipped=False) / "train-images-idx3-ubyte"
    file.write_bytes(file.read_bytes()[:-1])
    said = script(new("cnn-project", "--data", "idx"), "train.py", ok=False)
    assert f"{file.name}: it ends too early" in said


def test_mnist_is_downloaded_once_and_checked(new, tmp_path):
    served, project = write_idx(tmp_path / "served"), new("mlp-project", "--data", "mnist")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served))
    config = project / "config.toml"
    url = re.search(r'url = "(.*)"', config.read_text())[1]
    edit(config, url, f"http://127.0.0.1:{server.server_port}/")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        assert "does not match the known hash" in script(project, "train.py", ok=False)
        assert not list(project.glob("data/mnist/*"))
        for file in served.iterdir():
            real = re.search(f'"{file.name}" = "md5:(.*)"', config.read_text())[1]
            edit(config, real, hashlib.md5(file.read_bytes()).hexdigest())
        script(project, "train.py", "--epochs", 1)
    finally:
        server.shutdown()
        server.server_close()
    script(project, "train.py", "--epochs", 10, "--out", "run")
    assert read_metrics(project / "run")["test"]["accuracy"] == 1
