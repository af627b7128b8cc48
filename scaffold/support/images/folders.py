"""Classes from the names of folders: cats/1.jpg, train/cats/1.jpg or cats/train/1.jpg."""

import re
from dataclasses import dataclass, field

from .errors import ImageError
from .layout import Labelled, Layout, listing, split_of, tidy

# Names that say "no label" wherever they stand.
UNLABELLED = re.compile(r"(.*[\W_])?(un_?labell?ed|pred|predict|predictions?)([\W_]?(set|images))?")
# Beside class folders only these are held-out sets: `valid` or `blood test` may well be a class.
HELD_OUT = re.compile(r"(test(ing)?|val(idation)?)([\W_]?(set|data|dataset|images|imgs))?[\W_]?\d?")


@dataclass
class Folder:
    files: list[str] = field(default_factory=list)
    folders: dict[str, "Folder"] = field(default_factory=dict)

    def all_files(self) -> list[str]:
        return self.files + [name for inner in self.folders.values() for name in inner.all_files()]

    def unwrapped(self, classes: frozenset[str] = frozenset()) -> "Folder":
        """Past the folders that hold just one other, as unzipping leaves them: photos/photos/."""
        if len(self.folders) != 1:
            return self
        [(name, inner)] = self.folders.items()
        if key(name) in classes or len(self.files) > len(inner.all_files()):
            return self
        return inner.unwrapped(classes)

    def classes(self) -> frozenset[str]:
        return frozenset(map(key, self.unwrapped().folders))


def key(name: str) -> str:
    return tidy(name).casefold()


def tree_of(names: list[str]) -> Folder:
    root = Folder()
    for name in names:
        folder = root
        for part in name.split("/")[:-1]:
            if part not in folder.folders:
                folder.folders[part] = Folder()
            folder = folder.folders[part]
        folder.files.append(name)
    return root


def by_folder(names: list[str]) -> Layout | None:
    """None if the folders do not sort the training images into two or more classes."""
    top = tree_of(names).unwrapped()
    layout = Layout("the folders' names", [])
    training = training_sets(top)
    if training:
        rest = {name: folder for name, folder in top.folders.items() if name not in training}
        for name in training:
            add_classes(layout, top.folders[name].unwrapped().folders, inner_sets=False)
    else:
        rest = beside_classes(top)
        classes = {name: folder for name, folder in top.folders.items() if name not in rest}
        add_classes(layout, classes, inner_sets=True)
    labels = list(layout.counts("train"))
    if len(labels) < 2:
        return None
    for name, folder in rest.items():
        add_held_out(layout, name, folder, labels)
    placed = {image.name for image in layout.images} | set(layout.unlabelled)
    loose = [name for name in names if name not in placed]
    if loose:
        layout.notes.append(
            f"Skipped {len(loose):,} image(s) outside a class folder, such as {loose[0]}."
        )
    return layout


def training_sets(top: Folder) -> list[str]:
    """The folders that are the training set, as opposed to a class that is called train."""
    named = [name for name in top.folders if split_of(name) == "train"]
    held_out = [name for name in top.folders if split_of(name) in ("validation", "test")]
    others = [name for name in top.folders if not split_of(name) and not is_unlabelled(name)]
    if not named or not others:
        return named
    inside = top.folders[named[0]].classes()
    shown = {name for held in held_out for name in top.folders[held].classes()}
    if shown & set(map(key, others)):  # test/bus shows that bus is a class
        return []
    if shown & inside:
        return named
    alike = [name for name in others if top.folders[name].classes() == inside]
    if len(alike) >= 2 or (len(others) >= 2 and not held_out):
        return []
    if held_out:
        return named
    if not inside:  # car/1.jpg and train/1.jpg
        return []
    if key(named[0]) != "train" or not top.folders[others[0]].classes():
        return named
    raise ImageError(
        f"The folder {named[0]} may be the training set, or a class like {others[0]}. "
        f"If it is the set, use that folder itself as the data. If it is a class, rename it."
    )


def is_unlabelled(name: str) -> bool:
    return bool(UNLABELLED.fullmatch(key(name)))


def beside_classes(top: Folder) -> dict[str, Folder]:
    """The folders that stand among the classes and are none: test beside cats and dogs."""
    rest = {}
    for name, folder in top.folders.items():
        holds_classes = bool(folder.classes() & set(map(key, top.folders)))
        is_set = split_of(name) in ("validation", "test") and holds_classes
        if is_set or HELD_OUT.fullmatch(key(name)):
            rest[name] = folder
    only_two = len(top.folders) == 2  # control and test are two classes
    return {} if only_two else rest


def add_classes(layout: Layout, classes: dict[str, Folder], inner_sets: bool) -> None:
    for name, folder in classes.items():
        if is_unlabelled(name):
            layout.unlabelled += folder.all_files()
            continue
        sets = {
            inner: split_of(inner) for inner in folder.folders if inner_sets and split_of(inner)
        }
        for inner, split in sets.items():  # cats/train and cats/test
            add_class(layout, folder.folders[inner], tidy(name), split)
        others = {inner: below for inner, below in folder.folders.items() if inner not in sets}
        add_class(layout, Folder(folder.files, others), tidy(name), "train")


def add_class(layout: Layout, folder: Folder, label: str, split: str) -> None:
    layout.images += [Labelled(name, label, split) for name in folder.files]
    for album, inner in folder.folders.items():
        layout.images += [Labelled(name, label, split, album) for name in inner.all_files()]


def add_held_out(layout: Layout, name: str, folder: Folder, labels: list[str]) -> None:
    """A set's images have labels only where its subfolders are the training classes."""
    known = {key(label): label for label in labels}
    inside = folder.unwrapped(frozenset(known))
    if not split_of(name) or not inside.folders:
        layout.unlabelled += folder.all_files()
        return
    layout.unlabelled += inside.files
    for inner, images in inside.folders.items():
        if key(inner) in known:
            label = tidy(inner) if tidy(inner) in labels else known[key(inner)]
            add_class(layout, images, label, split_of(name))
        elif is_unlabelled(inner) or key(inner) == "unknown":
            layout.unlabelled += images.all_files()
        else:
            raise ImageError(
                f"The class {tidy(inner)!r} in {name} has no training images. "
                f"Check its name: the training classes are {listing(labels)}."
            )
