"""Finds numbers that stand for "missing", such as -999, by how far they lie from the others."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from scaffold.planning.suspects import sample
from scaffold.support.reader.column import Numbers
from scaffold.support.reader.numerals import Numerals
from scaffold.support.reader.options import TableError
from scaffold.support.reader.text import listing

NINES = re.compile(r"-?(9+[6-9](\.9+)?|9{3,}\.\d+|8{3,}|7{3,})|-9")
MAX_CODES = 3  # a survey has 97, 98 and 99


def check_codes(columns: Mapping[str, Numbers], real: Sequence[str]) -> list[dict[str, str]]:
    """Stop at a likely code, and warn of another extreme that repeats. `real` values are none."""
    settled = Numerals([value.rpartition("=")[2] for value in real]).values("point")
    found: dict[tuple[float, bool], list[str]] = defaultdict(list)
    for name, numbers in columns.items():
        for value, likely in _extremes(numbers):
            if value not in settled:
                found[value, likely].append(name)
    warnings = []
    for (value, likely), names in sorted(found.items(), key=lambda item: not item[0][1]):
        text = f"{value:.15g}"
        flags = f"--missing={text}"
        if any((numbers == value).any() for name, numbers in columns.items() if name not in names):
            flags = " ".join(f'--missing "{name}={text}"' for name in names)  # elsewhere it is real
        fact = f"{text} repeats in {listing(names, 3)}, far from the other values."
        if likely:
            raise TableError(
                f"{fact} Add {flags} if it means missing, or --not-missing={text} if it is real."
            )
        message = f"{fact} If it means missing, add {flags}."
        column = {"column": names[0]} if len(names) == 1 else {}
        without_values = (
            f"An extreme value repeats in {listing(names, 3)}, far from the other values. "
            "If it means missing, list it as `missing` under [reading] in config.toml."
        )
        warnings.append(
            {"id": "missing-code", "message": message, "without_values": without_values, **column}
        )
    return warnings


def _extremes(numbers: Numbers) -> list[tuple[float, bool]]:
    """Each extreme value that repeats far from all others, and whether it looks like a code."""
    if np.isnan(numbers).all():
        return []
    values = np.unique([np.nanmin(numbers), np.nanmax(numbers)])
    values = np.union1d(values, sample(numbers))
    values = values[~np.isnan(values)]
    found = []
    for inwards in (values, values[::-1]):
        nines = 0
        while nines < min(MAX_CODES, len(inwards)) and NINES.fullmatch(f"{inwards[nines]:.15g}"):
            nines += 1
        ends, rest = inwards[: max(nines, 1)], inwards[max(nines, 1) :]
        if len(rest) < (3 if nines else 9):
            continue
        gap, spread = abs(rest[0] - ends[-1]), np.ptp(rest)
        lone_negative = ends[-1] < 0 <= rest.min() and (ends[-1] == -1 or gap > spread / 20)
        whole_negative = ends[-1] < 0 and ends[-1] % 1 == 0
        likely = bool(nines or whole_negative)
        far = ends[-1] != 0 and gap > spread * (1 if likely else 3)  # amounts have long tails
        if not (far or (lone_negative and likely)):
            continue
        for value in ends:
            count = int((numbers == value).sum())
            if count >= 3 and ((likely and far) or 500 * count >= len(numbers)):
                found.append((float(value), likely))
    return found
