"""Made-up data, for a project that has no example data of its own."""

import random
from pathlib import Path

from scaffold.planning import plan_table
from scaffold.projects import Data

SIDE = 32
COUNT = 25  # of each class
ROWS = 300


def draw_stripes(folder: Path) -> Data:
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
    return Data("images", {"data": {"path": str(folder.resolve()), "label_column": ""}})


def write_prices(folder: Path) -> Data:
    """A table in which the price is the area times a rate that depends on the town."""
    rng, lines = random.Random(0), ["area,town,price"]
    for _ in range(ROWS):
        area, (town, rate) = rng.uniform(30, 200), rng.choice([("north", 2), ("south", 3)])
        lines.append(f"{area:.1f},{town},{area * rate + rng.gauss(0, 10):.1f}")
    folder.mkdir(parents=True)
    (file := folder / "prices.csv").write_text("\n".join(lines), encoding="utf-8")
    copy = f"data/{file.name}"
    return Data("table", plan_table(file, {"target": "price"}).config(copy), {copy: file})


MADE_UP = {"images": draw_stripes, "table": write_prices}
