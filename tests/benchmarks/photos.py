"""photo-project against fastai's fine_tune(1) with the same backbone, and growth with the photos.

python tests/benchmarks/photos.py FOLDER --peer PYTHON
python tests/benchmarks/photos.py FOLDER --growth

FOLDER has a subfolder for each class, or train and val folders of those. PYTHON belongs to an
environment with fastai and transformers. Both sides learn from the same folder of photos, are
scored on the same others, and are timed from the start of their process, with the backbone
already downloaded.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from measure import SCAFFOLD, run

from scaffold.support.images.survey import survey


def copy_photos(source, folder, count):
    """Up to `count` photos as train/CLASS and val/CLASS. Given sets are kept."""
    images = survey(source).images
    has_sets = any(image.split != "train" for image in images)
    random.Random(0).shuffle(images)
    for number, image in enumerate(images[:count]):
        held_out = image.split != "train" if has_sets else number % 5 < 2
        file = folder / ("val" if held_out else "train") / image.label
        file.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / image.name, file / f"{number}{Path(image.name).suffix}")
    return min(count, len(images))


def show(name, cost, accuracy):
    figures = f"{cost.seconds:7.1f} s{cost.cpu_seconds:7.1f} CPU s{cost.megabytes:7.0f} MB"
    print(f"{name:36}{figures}  accuracy {accuracy:.3f}", flush=True)


def ours(args, folder, count):
    photos, project = folder / f"photos-{count}", folder / f"project-{count}"
    count = copy_photos(args.folder, photos, count)
    setting = f"backbone={args.backbone}"
    run(SCAFFOLD, "new", "photo-project", project, "--data", photos, "--set", setting)
    download = f"from support.photos.hub import find_folder; find_folder({args.backbone!r})"
    run(sys.executable, "-c", download, cwd=project)
    cost = run(sys.executable, "train.py", "--out", "run", cwd=project)
    metrics = json.loads((project / "run/metrics.json").read_bytes())
    show(f"photo-project, {count:,} photos", cost, metrics["test"]["accuracy"])
    return photos, cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer", type=Path, metavar="PYTHON")
    parser.add_argument("--backbone", default="microsoft/resnet-50")
    parser.add_argument("--photos", type=int, default=400, help="use at most this many")
    parser.add_argument("--growth", action="store_true", help="all the photos, and a tenth")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        if args.growth:
            tenth = len(survey(args.folder).images) // 10
            few, many = (ours(args, folder, count)[1] for count in (tenth, 10 * tenth))
            print(f"Ten times the photos took {many.seconds / few.seconds:.1f} times as long.")
            return
        photos, cost = ours(args, folder, args.photos)
        if args.peer:
            script, out = Path(__file__).resolve().with_name("photos_fastai.py"), folder / "out"
            peer = run(args.peer.absolute(), script, photos, args.backbone, out, cwd=folder)
            show("fastai, fine_tune(1)", peer, float(out.read_text()))
            print(f"photo-project took {cost.seconds / peer.seconds:.2f} of fastai's time.")


if __name__ == "__main__":
    main()
