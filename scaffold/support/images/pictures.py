"""Decodes image files to one size, as whole numbers from 0 to 255."""

import threading
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps
from pillow_heif import register_heif_opener

from .errors import ImageError

Pixels = NDArray[np.uint8]
SAMPLE = 500  # files that stand for all in the choice of a format
HUGE = 25_000_000  # pixels. Pillow refuses 179 million, but eight threads could each hold that many
ONE_AT_A_TIME = threading.Lock()


register_heif_opener()  # phones save HEIC, and sometimes call it .jpg


@contextmanager
def opened(file: Path) -> Iterator[Image.Image]:
    unreadable = (OSError, ValueError, SyntaxError, EOFError, RuntimeError)
    try:
        with Image.open(file) as image:
            yield image
    except (*unreadable, Image.DecompressionBombError) as error:
        reason = " ".join(str(error).split())
        raise ImageError(f"Cannot read the image {file}: {reason}. Repair or remove it.") from None


def common_format(files: list[Path], longest_side: int) -> tuple[list[int], list[float]]:
    """Channels, height and width, and the levels, judged from evenly spread files."""
    sizes: Counter[tuple[int, int]] = Counter()
    extremes: list[float] = []
    in_colour = False
    for file in files[:: len(files) // SAMPLE + 1]:
        with opened(file) as image:
            width, height = image.size
            sideways = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            sizes[(width, height) if sideways else (height, width)] += 1
            if is_deep(image):
                extremes += levels_of(np.asarray(image))
        if not in_colour:
            red, green, blue = decode_image(file, [3, 16, 16], [])
            in_colour = bool((red != green).any() or (green != blue).any())
    [(size, _)] = sizes.most_common(1)
    scale = min(1, longest_side / max(size))
    shape = [3 if in_colour else 1, *(max(1, round(side * scale)) for side in size)]
    return shape, [min(extremes), max(extremes)] if extremes else []


def is_deep(image: Image.Image) -> bool:
    """More than 8 bits a pixel, which convert() would cut off at 255."""
    return image.mode.startswith(("I", "F"))


def levels_of(pixels: NDArray[Any]) -> list[float]:
    """The values of black and white. A 16-bit file often uses only 10 or 12 of its bits."""
    finite = pixels[np.isfinite(pixels)]
    low, high = float(finite.min(initial=0)), float(finite.max(initial=0))
    usual_whites = [white for white in (1, 255, 1023, 4095, 65535) if high <= white]
    return [low, min(usual_whites, default=high)]


def read_picture(file: Path, side: int, levels: list[float], mode: str = "RGB") -> Image.Image:
    """The image as a viewer shows it. A big one may come smaller, but not below `side` pixels."""
    with opened(file) as image:
        image.draft(None, (side, side))  # a big JPEG can skip most of its work
        if image.width * image.height <= HUGE:
            return as_shown(image, levels, mode)
        with ONE_AT_A_TIME, closing(image):
            return as_shown(image, levels, mode).reduce(max(1, min(image.size) // (2 * side)))


def as_shown(image: Image.Image, levels: list[float], mode: str) -> Image.Image:
    ImageOps.exif_transpose(image, in_place=True)
    if is_deep(image):
        pixels = np.asarray(image)
        grey = np.interp(np.nan_to_num(pixels), levels or levels_of(pixels), [0, 255])
        image = Image.fromarray(grey.round().astype(np.uint8))
    if image.has_transparency_data:
        image = laid_on_paper(image.convert("RGBA"))
    return image.convert(mode)


def laid_on_paper(image: Image.Image) -> Image.Image:
    """White paper, unless the drawing is white too."""
    on_white = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image)
    if np.asarray(on_white).min() < 240:
        return on_white
    return Image.alpha_composite(Image.new("RGBA", image.size, "black"), image)


def decode_image(file: Path, shape: list[int], levels: list[float]) -> Pixels:
    channels, height, width = shape
    image = read_picture(file, 2 * max(height, width), levels, "RGB" if channels == 3 else "L")
    pixels = np.asarray(image.resize((width, height)))
    return pixels.reshape(height, width, channels).transpose(2, 0, 1)


def decode_images(files: list[Path], shape: list[int], levels: list[float]) -> Iterator[Pixels]:
    """The images in order, a few at a time, so that memory stays small."""

    def decode_group(start: int) -> Pixels:
        return np.stack([decode_image(file, shape, levels) for file in files[start : start + 32]])

    # Threads speed up the decoding of big files, and only get in each other's way on tiny ones.
    is_big = files[0].is_file() and files[0].stat().st_size > 10_000
    with ThreadPoolExecutor(8 if is_big else 1) as pool:
        for first in range(0, len(files), 1024):
            yield from pool.map(decode_group, range(first, min(first + 1024, len(files)), 32))
