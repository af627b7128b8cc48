"""Zips, and the formats in which cameras save."""

import struct
import zipfile

import numpy as np
import pillow_heif
import pytest
from image_support import save, scene, touch

from scaffold.support.images import archive, files, pictures
from scaffold.support.images.errors import ImageError
from scaffold.support.images.pictures import decode_image
from scaffold.support.images.sources import find_images
from scaffold.support.images.survey import survey


@pytest.fixture
def zipped(tmp_path):
    def make(*extra, separator="/"):
        save(tmp_path / "one.png", scene(np.random.default_rng(0), (8, 8)))
        with zipfile.ZipFile(tmp_path / "photos.zip", "w") as file:
            for number in range(6):
                name = separator.join(["photos", "images", f"{number}.png"])
                file.writestr(name, (tmp_path / "one.png").read_bytes())
            rows = "".join(f"{number},{['猫', 'dog'][number % 2]}\n" for number in range(6))
            file.writestr("photos/labels.csv", f"id,label\n{rows}")
            for name in ("__MACOSX/photos/._0.png", *extra):
                file.writestr(name, "text")
        return tmp_path / "photos.zip"

    return make


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_a_zip_is_unpacked_once(zipped, tmp_path, separator):
    path = zipped(separator=separator)
    assert survey(path).counts("train") == {"猫": 3, "dog": 3}
    source = find_images(path, 8, tmp_path / "data")
    assert np.concatenate(list(source.pixels)).shape == (6, 3, 8, 8)
    written = source.files[0].stat().st_mtime_ns
    assert find_images(path, 8, tmp_path / "data").files[0].stat().st_mtime_ns == written


@pytest.mark.parametrize("name", ["../out.png", "a/../../out.png", "..\\out.png", "C:out.png"])
def test_a_zip_writes_nothing_outside(zipped, tmp_path, name):
    with pytest.raises(ImageError, match="unsafe path"):
        find_images(zipped(name), 8, tmp_path / "data")
    assert {path.name for path in tmp_path.iterdir()} == {"one.png", "photos.zip"}


@pytest.mark.parametrize("limit", ["MAX_FILES", "MAX_BYTES"])
def test_a_zip_past_a_limit_is_refused(zipped, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 5)
    with pytest.raises(ImageError, match="unpacks past the limit"):
        survey(zipped())


def test_a_damaged_zip_leaves_nothing(zipped, tmp_path):
    path = zipped("photos/z.txt")
    whole = path.read_bytes()
    path.write_bytes(whole.replace(b"z.txttext", b"z.txtTEXT"))
    with pytest.raises(ImageError, match="Cannot read photos/z.txt"):
        find_images(path, 8, tmp_path / "data")
    assert not list((tmp_path / "data").iterdir())
    path.write_bytes(whole[:-30])
    with pytest.raises(ImageError, match="Download it again"):
        survey(path)


def test_heic_is_read_the_right_way_up(tmp_path):
    from PIL import Image

    upright = scene(np.random.default_rng(0))
    exif = Image.Exif()
    exif[0x0112] = 6  # stored on its side, as a phone that is held upright does
    heic = pillow_heif.from_pillow(Image.fromarray(np.rot90(upright)))
    heic.save(tmp_path / "IMG_1.HEIC", quality=90, exif=exif.tobytes())
    decoded = decode_image(tmp_path / "IMG_1.HEIC", [3, 96, 128], []).transpose(1, 2, 0)
    assert np.abs(decoded.astype(int) - upright).mean() < 4


@pytest.mark.parametrize("name", ["a.jpg", "a.heic", "a.png"])
def test_an_unreadable_image_is_named(tmp_path, name):
    (tmp_path / name).write_text("<html>Not found</html>")
    with pytest.raises(ImageError, match=f"Cannot read the image .*{name}"):
        decode_image(tmp_path / name, [3, 8, 8], [])


@pytest.mark.parametrize("size", [(2**32 - 1, 28, 28), (10, 60_000, 60_000), (0, 28, 28)])
def test_an_idx_header_is_checked_before_anything_else_is_read(tmp_path, size):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(struct.pack(">4I", 0x803, *size))
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(struct.pack(">2I", 0x801, size[0]))
    with pytest.raises(ImageError, match=f"gives the size {size[0]} x {size[1]} x {size[2]}"):
        survey(tmp_path)


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_IMAGES", 7)
    with pytest.raises(ImageError, match="more than 7 files"):
        survey(touch(tmp_path, "cat/{}.png", "dog/{}.png"))


def test_a_huge_image_is_refused_by_its_header(tmp_path):
    (tmp_path / "map.pgm").write_bytes(b"P5 60000 60000 255 ")
    with pytest.raises(ImageError, match="map.pgm: .* exceeds limit"):
        decode_image(tmp_path / "map.pgm", [3, 8, 8], [])


def test_a_large_image_is_shrunk_before_the_next_is_decoded(tmp_path, monkeypatch):
    save(tmp_path / "large.png", pixels := scene(np.random.default_rng(0), (96, 128)))
    monkeypatch.setattr(pictures, "HUGE", 1000)
    small = pictures.read_picture(tmp_path / "large.png", 12, [])
    assert small.size == (32, 24)
    assert np.abs(np.asarray(small).astype(int) - pixels[2::4, 2::4]).mean() < 5
