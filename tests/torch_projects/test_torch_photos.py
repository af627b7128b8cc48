"""photo-project: a frozen backbone, fine-tuning, and a hub that fails in each way."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
import torch
from forked import script
from helpers import assert_clean_code, read_metrics
from PIL import Image, ImageOps
from torch_support import rows_of

COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}


def write_photos(root, count=12, seed=0):
    """Patches of one colour, in several proportions."""
    rng = np.random.default_rng(seed)
    for name, colour in COLOURS.items():
        Path(root, name).mkdir(parents=True)
        for number in range(count):
            patches = Image.fromarray((rng.integers(-40, 40, (4, 4, 3)) + colour).astype(np.uint8))
            patches.resize(tuple(rng.integers(40, 90, 2))).save(Path(root, name, f"{number}.jpg"))
    return Path(root)


@pytest.fixture(scope="module")
def backbones(tmp_path_factory):
    """Tiny untrained networks, saved as the hub's are."""
    from transformers import AutoConfig, AutoModelForImageClassification

    folder = tmp_path_factory.mktemp("backbones")
    layers = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    for kind, sizes in {
        "resnet": {"embedding_size": 8, "hidden_sizes": [32], "depths": [1]},
        "vit": {"hidden_size": 32, "image_size": 32, "patch_size": 8, **layers},
    }.items():
        torch.manual_seed(0)
        config = AutoConfig.for_model(kind, **sizes)
        AutoModelForImageClassification.from_config(config).save_pretrained(folder / kind)
        preparation = {"image_mean": [0.5] * 3, "image_std": [0.25] * 3}
        (folder / kind / "preprocessor_config.json").write_text(json.dumps(preparation))
    return folder


def photo_project(new, backbone, photos="photos"):
    settings = ("--set", f"backbone={backbone}", "--set", "image_size=32")
    return new("photo-project", "--data", photos, *settings)


def assert_names_the_colours(file):
    rows = rows_of(file)
    assert len(rows) == 6
    assert [row["prediction"] for row in rows] == [Path(row["file"]).parent.name for row in rows]


def test_it_is_clean_code_with_a_short_top_level(new):
    project = new("photo-project", "--data", write_photos("photos", count=3))
    assert len(list(project.glob("*.py"))) <= 7
    assert_clean_code(project)


def test_a_run_predicts_with_nothing_but_its_folder(new, backbones, device):
    shutil.copytree(backbones / "resnet", "backbone")
    write_photos("photos")
    write_photos("photos/test", count=4, seed=1)
    Path("photos/test/red/0.jpg").rename("photos/test/blue/really_red.jpg")
    shutil.make_archive("photos", "zip", "photos")
    project = photo_project(new, Path("backbone").resolve(), "photos.zip")
    script(project, "train.py", "--device", device, "--lr", 0.05, "--out", "run")
    assert read_metrics(project / "run")["test"]["accuracy"] == pytest.approx(11 / 12, abs=1e-3)
    assert "The worst mistakes" in (project / "run/report.html").read_text(encoding="utf-8")

    [features] = project.glob("data/features-*")
    written = features.stat().st_mtime_ns
    script(project, "train.py", "--device", device, "--seed", 1, "--epochs", 1)
    assert features.stat().st_mtime_ns == written
    script(project, "train.py", "--device", device, "--image-size", 40, "--epochs", 1)
    assert not features.exists()

    shutil.move(project / "run", "elsewhere")
    shutil.rmtree(project)
    shutil.rmtree("backbone")
    script("elsewhere", "predict.py", write_photos("new", 2, seed=2).resolve())
    assert_names_the_colours("elsewhere/predictions.csv")


def test_fine_tuning_moves_the_backbone_gently(new, backbones, device):
    from safetensors.torch import load_file

    write_photos("photos")
    project = photo_project(new, backbones / "vit")
    flags = ("--fine-tune", "--lr", 0.05, "--batch-size", 8, "--device", device)
    script(project, "train.py", *flags, "--out", "run")
    before = load_file(backbones / "vit/model.safetensors")["vit.embeddings.cls_token"]
    weights = torch.load(project / "run/model.pt", weights_only=True)["weights"]
    assert 0 < (weights["backbone.network.embeddings.cls_token"] - before).abs().max() < 0.005
    script(project, "predict.py", write_photos("new", 2, seed=2).resolve(), "--run", "run")
    assert_names_the_colours(project / "run/predictions.csv")


def test_start_from_follows_the_files_and_not_the_way_of_training(new, backbones):
    write_photos("photos", count=6)
    project = photo_project(new, backbones / "resnet")
    script(project, "train.py", "--epochs", 3, "--lr", 0.05, "--out", "frozen")
    further = ("--fine-tune", "--epochs", 1, "--lr", 1e-6, "--start-from")
    script(project, "train.py", *further, "frozen", "--out", "tuned")
    frozen, tuned = (torch.load(project / f"{r}/model.pt")["weights"] for r in ("frozen", "tuned"))
    assert frozen["head.1.weight"].abs().max() > 0.01
    assert torch.allclose(frozen["head.1.weight"], tuned["head.1.weight"], atol=1e-4)

    for file in list(Path("photos").rglob("*.jpg")):
        file.rename(file.with_stem(f"photo{9 - int(file.stem)}"))
    said = script(project, "train.py", *further, "tuned", ok=False)
    assert "the data or its split has changed" in said


def test_the_test_figures_and_predictions_are_in_fp32(new, backbones):
    write_photos("photos", count=6)
    project = photo_project(new, backbones / "resnet")
    script(project, "train.py", "--precision", "bf16", "--lr", 0.01, "--out", "run")
    [features] = project.glob("data/features-*")
    in_bf16 = features.read_bytes()
    script(project, "train.py", "--precision", "fp32", "--epochs", 1)
    assert features.read_bytes() == in_bf16

    tested = rows_of(project / "run/test_predictions.csv")
    script(project, "predict.py", *(f"../photos/{row['image']}" for row in tested), "--run", "run")
    figures = [float(row[f"probability_{row['predicted']}"]) for row in tested]
    answers = [float(row["probability"]) for row in rows_of(project / "run/predictions.csv")]
    assert answers == pytest.approx(figures, abs=1e-5)


def test_photos_with_the_same_square_are_copies(new, backbones):
    rng = np.random.default_rng(0)
    for file in list(write_photos("photos", count=10).rglob("*.jpg")):
        wide = Image.fromarray(rng.integers(0, 256, (5, 10, 3), np.uint8)).resize((128, 64))
        wide.save(file)
        ImageOps.mirror(wide.crop((32, 0, 96, 64))).save(file.with_suffix(".middle.png"))
    project = photo_project(new, backbones / "resnet")
    assert "30 image(s) repeat another" in script(project, "train.py", "--epochs", 1)


def test_photos_keep_their_proportions_and_vary_only_when_asked(new, backbones):
    write_photos("photos", count=3)
    project = photo_project(new, backbones / "resnet")
    square = np.zeros((64, 192), np.uint8)
    square[16:48, 80:112] = 255
    Image.fromarray(square).save(project / "wide.png")
    (project / "look.py").write_text("""
from pathlib import Path
from types import SimpleNamespace
import numpy as np
from data import Images, Photos
images = Images(None, np.zeros(1), None, SimpleNamespace(files=[Path("wide.png")], levels=[]))
for varied in (False, True):
    photos = Photos(images, 32, varied)
    print(len({photos[0][0].numpy().tobytes() for _ in range(9)}) > 1)
    if not varied:
        white = photos[0][0][0] > 127
        print(int(white.any(dim=0).sum()), int(white.any(dim=1).sum()))
""")
    assert script(project, "look.py").split() == ["False", "16", "16", "True"]


def test_bad_input_is_named_and_leaves_no_run(new, backbones):
    shutil.copytree(backbones / "resnet", "cut")
    Path("cut/model.safetensors").write_bytes(Path("cut/model.safetensors").read_bytes()[:500])
    broken = write_photos("photos").resolve() / "red/3.jpg"
    project = photo_project(new, backbones / "resnet")
    said = script(project, "train.py", "--backbone", "../cut", ok=False)
    assert "Cannot use the backbone in" in said.splitlines()[-1]
    broken.write_bytes(broken.read_bytes()[:300])
    assert f"Cannot read the image {broken}" in script(project, "train.py", ok=False)
    assert not list(project.glob("runs/*"))


@pytest.fixture
def hub(backbones):
    """A hub on this machine, with the model our/tiny and one that has no weights."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name, _, file = self.path.strip("/").partition("/resolve/main/")
            lacks = name == "our/empty" and file == "model.safetensors"
            if name not in ("our/tiny", "our/empty") or lacks:
                self.send_response(404)
                self.send_header("X-Error-Code", "EntryNotFound" if lacks else "RepoNotFound")
                self.end_headers()
                return b""
            content = (backbones / "resnet" / file).read_bytes()
            start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").split("-")[0])
            self.send_response(206 if start else 200)  # some clients resume a download
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(content).hexdigest())
            self.send_header("Content-Length", str(len(content) - start))
            self.end_headers()
            return content[start:]

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    server = HTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


FETCH = """
import sys
from support.core.errors import as_script
from support.photos.hub import find_folder
if sys.argv[2:]:  # no file may grow past this size, as on a full disk
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
with as_script():
    print(find_folder(sys.argv[1]))
"""


def test_each_failure_of_the_hub_is_one_sentence(new, hub, backbones, tmp_path):
    write_photos("photos", count=3)
    project = photo_project(new, "our/tiny")
    address = f"http://127.0.0.1:{hub.server_port}"
    settings = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path / "cache")}
    settings |= {"HF_HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "0", "no_proxy": "127.0.0.1"}
    (project / "fetch.py").write_text(f"import os\nos.environ.update({settings!r}){FETCH}")

    def refusal(*arguments):
        lines = script(project, "fetch.py", *arguments, ok=False).splitlines()
        [sentence] = [line for line in lines if not line.startswith("Downloading our/")]
        return sentence

    assert "offers no model our/tinny" in refusal("our/tinny")
    assert "there is no folder" in refusal("../no/such folder")
    assert "lacks one of" in refusal("our/empty")
    if os.name != "nt":
        assert "make room" in refusal("our/tiny", 4000)

    folder = Path(script(project, "fetch.py", "our/tiny").splitlines()[-1])
    weights = (backbones / "resnet/model.safetensors").read_bytes()
    assert (folder / "model.safetensors").read_bytes() == weights
    hub.shutdown()
    hub.server_close()
    assert script(project, "fetch.py", "our/tiny") == f"{folder}\n"
    assert "Cannot reach the Hugging Face hub" in refusal("our/other")


def test_verify_trains_a_real_backbone():
    command = [sys.executable, "-m", "scaffold", "verify", "photo-project"]
    done = subprocess.run(command, capture_output=True, text=True)
    if "Cannot reach" in done.stdout and os.getenv("CI") != "true":
        pytest.skip("the Hugging Face hub cannot be reached")
    assert done.returncode == 0 and "unchecked" not in done.stdout, done.stdout + done.stderr
