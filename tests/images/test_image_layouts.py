"""Which classes and sets a folder holds, judged from names alone."""

import os
import random
import subprocess
import sys

import pytest
from image_support import touch

from scaffold.support.images.errors import ImageError
from scaffold.support.images.survey import describe, survey

PETS = {"cat": 4, "dog": 4}
VEHICLES = {"bus": 4, "car": 4, "train": 4}


def both(pattern):
    return [pattern.replace("*", name) for name in PETS]


def vehicles(pattern):
    return [pattern.replace("*", name) for name in VEHICLES]


TRAIN = both("train/*/{}.png")
LAYOUTS = {  # the files, then the training counts, the held-out images and the unlabelled ones
    "classes": (both("*/{}.png"), PETS, 0, 0),
    "wrapped": ([*both("a/a/*/{}.png"), "a/cover.png"], PETS, 0, 0),
    "sets": ([*TRAIN, *both("Test/*/{}.png"), *both("valid/*/{}.png")], PETS, 16, 0),
    "doubled": ([*both("seg_train/seg_train/*/{}.png"), "seg_pred/seg_pred/{}.png"], PETS, 0, 4),
    "sets in classes": ([*both("*/train/{}.png"), *both("*/test/{}.png")], PETS, 8, 0),
    "one tested class": ([*TRAIN, "test/cat/{}.png"], PETS, 4, 0),
    "letter case": ([*TRAIN, "test/Cat/{}.png", "test/DOG/{}.png"], PETS, 8, 0),
    "flat test": ([*TRAIN, "test1/{}.png", "samples/{}.png"], PETS, 0, 8),
    "test beside": ([*both("*/{}.png"), "test/{}.png"], PETS, 0, 4),
    "labelled test beside": ([*both("*/{}.png"), *both("test/*/{}.png")], PETS, 8, 0),
    "unknown": ([*TRAIN, *both("valid/*/{}.png"), "test/unknown/{}.png"], PETS, 8, 4),
    "val images": ([*both("train/*/images/{}.png"), "val/images/{}.png"], PETS, 0, 4),
    "unlabelled": ([*both("*/{}.png"), "unlabeled/{}.png"], PETS, 0, 4),
    "train is a class": (vehicles("*/{}.png"), VEHICLES, 0, 0),
    "with subfolders": ([*vehicles("*/day/{}.png"), "test/{}.png"], VEHICLES, 0, 4),
    "and a set": ([*vehicles("train/*/{}.png"), "test/train/{}.png"], VEHICLES, 4, 0),
    "car and train": (["car/{}.png", "train/{}.png"], {"car": 4, "train": 4}, 0, 0),
    "control and test": (["control/{}.png", "test/{}.png"], {"control": 4, "test": 4}, 0, 0),
    "valid is a class": ([*both("*/{}.png"), "valid/{}.png"], PETS | {"valid": 4}, 0, 0),
    "class in name": ([*both("train/*.{}.png"), "test/{}.png"], PETS, 0, 4),
    "in both sets": ([*both("train/*_{}.png"), *both("test/* ({}).png")], PETS, 8, 0),
    "number first": ([*both("0{}-*.jpg"), "logo.png"], PETS, 0, 1),
    "in pieces": (["part1/cat{}.png", "part2/dog{}.png"], PETS, 0, 0),
    "two words": (["i/great_dane_{}.jpg", "i/pug_{}.jpg"], {"great_dane": 4, "pug": 4}, 0, 0),
    "numbered": (["c1_0{}.jpg", "c2_0{}.jpg"], {"c1": 4, "c2": 4}, 0, 0),
    "accents": (["cafe\u0301/{}.png", "tea /{}.HEIC"], {"caf\xe9": 4, "tea": 4}, 0, 0),
}


@pytest.mark.parametrize(("files", "training", "held_out", "aside"), LAYOUTS.values(), ids=LAYOUTS)
def test_layout(tmp_path, files, training, held_out, aside):
    if os.name == "nt" and any(" /" in name for name in files):
        pytest.skip("on Windows, a folder's name cannot end in a space")
    layout = survey(touch(tmp_path, *files, ".DS_Store", "__MACOSX/cat/{}.png"))
    assert layout.counts("train") == training
    assert layout.counts("test").total() + layout.counts("validation").total() == held_out
    assert len(layout.unlabelled) == aside


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (["train/{}.png", "test/{}.png"], "do not show two or more classes"),
        (["IMG_{}.jpg", "DSC0{}.jpg"], "do not show two or more classes"),
        (["0_{}.jpg", "1_{}.jpg"], "do not show two or more classes"),
        (["images/{}.jpg", "masks/{}.png"], "do not show two or more classes"),
        (["cat/{}.jpg"], "do not show two or more classes"),
        (["{}/only.jpg"], "A class needs several images"),
        ([*TRAIN, "test/cats/{}.png", "test/dog/{}.png"], "'cats' in test has no training images"),
        ([*TRAIN, *both("extra/*/{}.png")], "may be the training set, or a class like extra"),
        (["train.zip", "test.zip"], "Unpack test.zip first"),
        (["a/" * 60 + "1.png"], "more than 50 folders deep"),
    ],
)
def test_an_unclear_layout_stops(tmp_path, files, said):
    with pytest.raises(ImageError, match=said):
        survey(touch(tmp_path, *files))


def test_no_image_is_used_twice_or_dropped_in_silence(tmp_path):
    rng, understood = random.Random(0), 0
    words = ["train", "test", "val", "cat", "dog", "images", "unknown"]
    for case in range(150):
        folders = [rng.choices(words, k=rng.randint(0, 3)) for _ in range(rng.randint(2, 5))]
        root = touch(tmp_path / str(case), *("/".join([*path, "{}.png"]) for path in folders))
        try:
            layout = survey(root)
        except ImageError:
            continue
        understood += 1
        names = [image.name for image in layout.images] + layout.unlabelled
        assert len(names) == len(set(names))
        assert len(names) == len(list(root.rglob("*.png"))) or "Skipped" in layout.notes[0]
    assert understood > 30


def labels(head="file,label", row="{name}.png,{label}", line_end="\n"):
    rows = [
        row.format(name=n, label=["cat", "dog"][n % 2], one=n % 2, other=1 - n % 2)
        for n in range(8)
    ]
    return line_end.join([head, *rows] if head else rows)


@pytest.mark.parametrize(
    "text",
    [
        labels(),
        labels(head=""),
        labels("id,breed", "{name},{label}"),
        labels("path;kind", "C:\\data\\train\\{name}.PNG;{label}", "\r\n"),
        labels("\ufeffimage,width,Class", "train/{name}.png,64,{label}"),
        labels(",file,class_id,class_name", "{name},{name}.png,{one},{label}"),
        labels("filename, cat, dog", "{name}.png, {other}, {one}"),
        labels() + "\n99.png,cat",
    ],
)
def test_a_table_of_labels(tmp_path, text):
    touch(tmp_path, "train/{}.png", "test/{}.png", count=8)
    (tmp_path / "train.csv").write_bytes(text.encode())
    (tmp_path / "test.csv").write_text(labels("file", "{name}.png"))
    (tmp_path / "sample_submission.csv").write_text(labels(row="test/{name}.png,cat"))
    layout = survey(tmp_path)
    expected = {f"train/{n}.png": ["cat", "dog"][n % 2] for n in range(8)}
    assert {image.name: image.label for image in layout.images} == expected
    assert layout.unlabelled == [f"test/{n}.png" for n in range(8)]
    assert ("99.png" in text) == any("'99.png'" in note for note in layout.notes)


def test_a_table_gives_the_sets(tmp_path):
    touch(tmp_path, "images/{}.png", count=10)
    text = labels("file,label,split", "{name}.png,{label},train") + "\n8.png,cat,test\n9.png,,test"
    (tmp_path / "labels.csv").write_text(text)
    layout = survey(tmp_path)
    assert layout.counts("test") == {"cat": 1} and layout.unlabelled == ["images/9.png"]


def with_sets(column, *values, head="file,label", row="{n}.png,{label}"):
    """Eight images are in the first set, and two in each other."""
    sets = [values[0]] * 8 + [value for value in values[1:] for _ in range(2)]
    rows = [f"{row.format(n=n, label=list(PETS)[n % 2])},{name}" for n, name in enumerate(sets)]
    return "\n".join([f"{head},{column}", *rows])


@pytest.mark.parametrize(
    ("column", "values", "said"),
    [
        ("split", ["train", "dev", "test"], "8 train, 2 validation, 2 test"),
        ("Usage", ["Training", "PublicTest", "PrivateTest"], "8 train, 4 test"),
        ("phase", ["TRAIN", "val", "val"], "8 train, 4 validation"),
        ("dataset", ["vienna", "sydney", "sydney"], None),
    ],
)
@pytest.mark.parametrize("classes_in", ["table", "folders"])
def test_the_sets_of_a_table_are_kept(tmp_path, column, values, said, classes_in):
    for number in range(12):
        folder = list(PETS)[number % 2] if classes_in == "folders" else "images"
        touch(tmp_path, f"{folder}/{number}.png")
    only_files = {"head": "file", "row": "{n}.png"} if classes_in == "folders" else {}
    (tmp_path / "train_test.csv" if said else tmp_path / "all.csv").write_text(
        with_sets(column, *values, **only_files)
    )
    lines = describe(survey(tmp_path))
    assert "cat (6), dog (6)" in lines[0]
    assert [line for line in lines if "Given" in line] == [f"Given sets: {said}"] * bool(said)


@pytest.mark.parametrize(
    ("values", "said"), [(["train", "test", "extra"], "by 'extra'"), ("012", "by '0', '1', '2'")]
)
def test_a_set_of_unclear_meaning_is_named(tmp_path, values, said):
    (touch(tmp_path, "{}.png", count=12) / "labels.csv").write_text(with_sets("split", *values))
    with pytest.raises(ImageError, match=said):
        survey(tmp_path)


def test_a_table_of_samples_gives_the_classes_and_a_sample_answer_does_not(tmp_path):
    touch(tmp_path, "north_{}.png", "south_{}.png", "test/{}.png")
    rows = [f"{side}_{n}.png,{list(PETS)[n % 2]}" for side in ("north", "south") for n in range(4)]
    (tmp_path / "samples.csv").write_text("\n".join(["image,label", *rows]))
    (tmp_path / "sample.csv").write_text("image,label\n0.png,cat\n1.png,cat\n2.png,cat\n3.png,cat")
    layout = survey(tmp_path)
    assert layout.counts("train") == PETS and len(layout.unlabelled) == 4


def test_an_unclear_column_is_asked_for(tmp_path):
    touch(tmp_path, "part_1/{}.png", "part_2/x{}.png", count=8)
    text = labels("image_id,dx,site", "{name},{label},arm")
    (tmp_path / "metadata.csv").write_text(text)
    with pytest.raises(ImageError, match="Give --target one of dx, site"):
        survey(tmp_path)
    with pytest.raises(ImageError, match="no column 'dxx'. Did you mean 'dx'"):
        survey(tmp_path, "dxx")
    assert survey(tmp_path, "dx").counts("train") == PETS


def test_a_table_beside_class_folders(tmp_path):
    for number in range(8):
        touch(tmp_path, f"{'ab'[number // 4]}/{number}.png")
    for text in (labels("file,camera"), "file,label\n0.png,0\n1.png,0\n6.png,1\n7.png,1"):
        (tmp_path / "notes.csv").write_text(text)
        assert survey(tmp_path).counts("train") == {"a": 4, "b": 4}
    (tmp_path / "notes.csv").write_text(labels())
    with pytest.raises(ImageError, match="give different classes"):
        survey(tmp_path)
    assert survey(tmp_path, "label").counts("train") == PETS


def test_two_labels_for_one_image_stop(tmp_path):
    (touch(tmp_path, "{}.png", count=8) / "boxes.csv").write_text(labels() + "\n0.png,dog")
    with pytest.raises(ImageError, match="only one class"):
        survey(tmp_path)


def test_what_is_printed(tmp_path):
    touch(tmp_path, *TRAIN, "val/cat/{}.png", "test/{}.png", "README.txt")
    assert describe(survey(tmp_path)) == [
        "2 classes, by the folders' names: cat (8), dog (4)",
        "Given sets: 8 train, 4 validation",
        "Set aside for predict.py: 4 image(s) with no label, in test",
        "Skipped 1 other file(s), such as README.txt.",
    ]


def test_a_survey_needs_no_library_of_the_extras():
    code = "import sys, scaffold.support.images.survey; "
    code += "print({'PIL', 'scipy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
