"""Near copies get one group, and images that only resemble each other do not."""

import numpy as np
import pytest
from image_support import save, scene
from PIL import Image
from sklearn.datasets import load_digits

from scaffold.support.images import copies
from scaffold.support.images.copies import exact_copies, group_copies, merge_groups
from scaffold.support.images.sources import find_images


def groups_in(folder):
    source = find_images(folder, 32, folder)
    groups, notes = group_copies([np.concatenate(list(source.pixels))], source.labels)
    groups = merge_groups(groups, source.albums)
    return dict(zip(source.names, groups.tolist(), strict=True)), notes


def test_saved_again_resized_and_brightened(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(30):
        pixels, stem = scene(rng), f"{tmp_path}/{number % 2}/{number}"
        save(f"{stem}_.png", pixels)
        save(f"{stem}_poor.jpg", pixels, quality=20)
        save(f"{stem}_small.jpg", np.asarray(Image.fromarray(pixels).resize((48, 36))))
        save(f"{stem}_bright.png", pixels * 1.1 + 5)
    groups, notes = groups_in(tmp_path)
    assert len(set(groups.values())) == 30 and not notes
    assert len({(name.split("_")[0], group) for name, group in groups.items()}) == 30


@pytest.mark.parametrize("size", [(96, 96), (80, 128)], ids=["square", "wide"])
@pytest.mark.parametrize("copies_each", [1, 7])
def test_mirrored_and_turned_then_resized_and_saved_again(tmp_path, size, copies_each):
    rng, turns = np.random.default_rng(0), list(Image.Transpose)
    for number in range(28):
        pixels, stem = scene(rng, size), f"{tmp_path}/{number % 2}/{number}"
        save(f"{stem}_.png", pixels)
        for turn in np.roll(turns, number)[:copies_each]:
            copy = Image.fromarray(pixels).transpose(turn)
            copy = copy.resize((copy.width * 2 // 3, copy.height * 2 // 3))
            save(f"{stem}_{turn}.jpg", np.asarray(copy), quality=50)
    groups, notes = groups_in(tmp_path)
    assert len(set(groups.values())) == 28 and not notes
    assert len({(name.split("_")[0], group) for name, group in groups.items()}) == 28


def test_turned_digits_join_their_original_and_no_other_writers():
    digits = load_digits()
    pixels = (digits.images[:, None] * 15).astype(np.uint8)
    sides = (pixels, pixels[..., ::-1])
    turned = np.concatenate([np.rot90(side, n, axes=(2, 3)) for side in sides for n in range(4)])
    labels = np.tile(digits.target, 8).tolist()
    for groups in (group_copies([turned], labels)[0], exact_copies(turned, labels)):
        by_turn = groups.reshape(8, -1)
        assert (by_turn == by_turn[0]).all() and len(set(groups)) >= len(pixels) - 2


def test_a_turn_that_changes_the_class_makes_no_copy():
    six = scene(np.random.default_rng(0), (16, 16)).transpose(2, 0, 1)
    assert group_copies([np.stack([six, six[:, ::-1, ::-1]])], [6, 9])[0].tolist() == [0, 1]


def test_the_frames_of_a_moving_camera_are_one_group():
    rng = np.random.default_rng(0)
    clips = [scene(rng, (64, 124)) for _ in range(12)]
    frames = [clip[:, shift : shift + 64] for clip in clips for shift in range(60)]
    groups, _ = group_copies([np.stack(frames).transpose(0, 3, 1, 2)], [0] * len(frames))
    assert [len(set(clip)) for clip in groups.reshape(12, 60)] == [1] * 12
    assert len(set(groups)) == 12


@pytest.mark.parametrize(("subfolders", "expected"), [(2, 40), (5, 10)])
def test_many_subfolders_of_a_class_are_clips(tmp_path, subfolders, expected):
    rng = np.random.default_rng(0)
    for number in range(40):
        save(tmp_path / f"{number // 20}/{number % subfolders}/{number}.png", scene(rng, (8, 8)))
    assert len(set(groups_in(tmp_path)[0].values())) == expected


def test_digits_stay_apart():
    digits = load_digits()
    groups, notes = group_copies([(digits.images[:, None] * 15).astype(np.uint8)], digits.target)
    assert len(set(groups)) >= len(groups) - 2 and not notes


def test_a_fixed_camera_does_not_make_a_class_one_group():
    rng = np.random.default_rng(0)
    pixels = scene(rng, (32, 32)).transpose(2, 0, 1) // 2 + rng.integers(0, 4, (40, 3, 32, 32))
    groups, notes = group_copies([pixels.astype(np.uint8)], ["good"] * 20 + ["scratched"] * 20)
    assert len(set(groups)) == 40
    assert "Most images of good, scratched are nearly the same picture" in notes[0]


def test_exact_copies_are_a_group_even_across_classes():
    pixels = np.random.default_rng(0).integers(0, 256, (6, 1, 4, 4), np.uint8)
    pixels[5] = pixels[0]
    assert group_copies([pixels], list("aaabbc"))[0].tolist() == [0, 1, 2, 3, 4, 0]


@pytest.mark.parametrize("count", [300, 3000])
def test_each_image_is_compared_with_a_fixed_number_of_others(count):
    all_the_same = np.ones((count, 256), np.float32)
    pairs = copies.candidates(all_the_same, np.random.default_rng(0))
    assert sum(len(first) for first, *_ in pairs) <= 32 * count
