"""Made-up images, for a project that has no example data of its own."""

import random
from pathlib import Path

SIDE = 32
COUNT = 25  # of each class


def draw_stripes(folder: Path) -> Path:
    """Two class folders of PGM files: stripes that run across, and stripes that run down."""
    rng = random.Random(0)
    for name in ("across", "down"):
        (folder / name).mkdir(parents=True)
        for number in range(COUNT):
            shades = rng.randbytes(SIDE)
            if name == "across":
                pixels = bytes(shade for shade in shades for _ in range(SIDE))
            else:
                pixels = shades * SIDE
            header = f"P5 {SIDE} {SIDE} 255\n".encode()
            (folder / name / f"{number}.pgm").write_bytes(header + pixels)
    return folder
