"""Three-way merges of lines, with git's conflict markers."""

from codecs import BOM_UTF8

from merge3 import Merge3

from scaffold.record import Lines, Original

MARKERS = ("<<<<<<< ", ">>>>>>> ")


def merge_lines(base: Lines, yours: Lines, ours: Lines) -> Lines:
    """With an empty base, every difference between the other two is marked."""
    merger = Merge3(base, yours, ours)
    return list(merger.merge_lines(name_a="yours", name_b="scaffold", reprocess=True))


def has_conflict(file: Original | None, *sources: Original | None) -> bool:
    """Whether the file has more conflict markers than the texts that it was made from."""
    return _count_markers(file) > sum(map(_count_markers, sources))


def _count_markers(file: Original | None) -> int:
    return sum(line.startswith(MARKERS) for line in file) if isinstance(file, list) else 0


def saved_like(model: bytes, content: bytes) -> bytes:
    """The content, with the line endings and the byte order mark of the model."""
    content = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
    if 2 * model.count(b"\r\n") > model.count(b"\n"):
        content = content.replace(b"\n", b"\r\n")
    return BOM_UTF8 + content if model.startswith(BOM_UTF8) else content
