"""Says which classes a folder or a zip holds, without opening an image."""

import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from ..core.files import check_room
from .archive import Archive
from .arrange import arrange
from .files import list_files
from .idx import idx_sets
from .layout import SETS, Labelled, Layout, listing


def survey(path: Path, label_column: str = "", groups: Sequence[str] = ()) -> Layout:
    """Of a zip, only the files that hold labels are unpacked, and not for long."""
    if path.is_dir():
        return layout_of(path, list_files(path), path.joinpath, label_column, groups)
    with Archive(path) as archive, tempfile.TemporaryDirectory() as folder:

        def fetch(name: str) -> Path:
            check_room(Path(folder), archive.members[name].file_size, f"Unpacking {name}")
            return archive.extract(name, Path(folder))

        return layout_of(path, list(archive.members), fetch, label_column, groups)


def layout_of(
    path: Path, files: list[str], fetch: Callable[[str], Path], column: str, groups: Sequence[str]
) -> Layout:
    sets = idx_sets(files, fetch)
    if not sets:
        return arrange(path, files, fetch, column, groups)
    layout = Layout("the IDX files", [])
    for given in sets:
        layout.images += [Labelled("", str(label), given.split) for label in given.labels]
    return layout


def describe(layout: Layout) -> list[str]:
    """Lines that let a user see at a glance whether the data was understood."""
    totals = Counter(image.label for image in layout.images)
    counts = [f"{label} ({totals[label]:,})" for label in sorted(totals)]
    lines = [f"{len(totals):,} classes, by {layout.origin}: {listing(counts, 12)}"]
    sizes = Counter(image.split for image in layout.images)
    if len(sizes) > 1:
        given = [f"{sizes[split]:,} {split}" for split in SETS if sizes[split]]
        lines.append(f"Given sets: {', '.join(given)}")
    return lines + remarks(layout, Path())


def remarks(layout: Layout, folder: Path) -> list[str]:
    if not layout.unlabelled:
        return layout.notes
    places = dict.fromkeys(name.rpartition("/")[0] for name in layout.unlabelled)
    taken = {image.name.rpartition("/")[0] for image in layout.images}
    if taken & set(places):  # among labelled ones, the folder would not tell which are meant
        where = f"such as {folder / layout.unlabelled[0]}"
    else:
        where = f"in {listing((str(folder / place) for place in places), 3)}"
    count = len(layout.unlabelled)
    return [f"Set aside for predict.py: {count:,} image(s) with no label, {where}", *layout.notes]
