"""What `scaffold new` does with a folder or a zip of images."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scaffold.cli.common import printable
from scaffold.cli.remake import as_flags
from scaffold.environment import scaffold_line
from scaffold.errors import ScaffoldError
from scaffold.projects import Data
from scaffold.support.core.errors import InputError
from scaffold.support.core.files import readable

if TYPE_CHECKING:
    from scaffold.support.images.layout import Layout

IMAGE_FLAGS = ("target", "group", "shuffle")
"""The flags for a table that also apply to a table beside images."""
PHOTO_PROJECT = "photo-project"
FROM_SCRATCH = ("cnn-project", "mlp-project")
PHOTO_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".heic", ".heif", ".webp", ".avif")


def holds_images(path: Path) -> bool:
    """True of any folder, and of a zip with images in it. A workbook is a zip too."""
    if path.is_dir():
        return True
    if path.suffix.lower() != ".zip":
        return False
    import zipfile

    from scaffold.support.images.files import is_image

    try:
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile):
        return True  # the survey says what is wrong with it
    return any(is_image(name) or "idx3" in name or name.endswith(".zip") for name in names)


def image_data(path: Path, flags: Mapping[str, Any], template: str) -> Data:
    """Print the classes and their counts, and return what a project needs to find them again."""
    from scaffold.support.images.survey import describe

    given = {name: flags[name] for name in IMAGE_FLAGS if flags.get(name)}
    layout = _survey(path, flags)
    group = _find_group(layout, flags)
    if template == PHOTO_PROJECT and not any(image.name for image in layout.images):
        raise ScaffoldError(f"{path} holds IDX files, not photos. Use cnn-project for those.")
    click.echo("".join(f"{printable(line)}\n" for line in describe(layout)))
    if template in FROM_SCRATCH and _are_photos(layout):
        command = scaffold_line("new", PHOTO_PROJECT, "--data", path, *as_flags(given))
        click.echo(f"If these are photos, a pretrained network does far better:\n  {command}\n")

    path = path.resolve()
    columns = {"label_column": given.get("target", ""), "group_column": group}
    config = {"data": {"path": readable(str(path)), **columns}}
    return Data("images", config, answers={"data": path.name, **given})


def _find_group(layout: "Layout", flags: Mapping[str, Any]) -> str | list[str]:
    """The column whose images stay together, chosen as for a table. Its note joins the layout's."""
    if not layout.tables:
        if flags.get("group"):
            raise ScaffoldError("--group names a column, but no table names these images.")
        return ""
    from scaffold.planning.roles import ID_NAME, Role
    from scaffold.planning.splitting import count_groups, find_split
    from scaffold.support.reader.options import LEFT_OUT, TableError

    problems, classes = [], len({image.label for image in layout.images})
    for given in layout.tables:
        # The model sees none of the columns, and as IDs they cannot order the images in time.
        others = [name for name in given.other_columns if name not in layout.class_columns]
        roles = dict.fromkeys(others, Role(LEFT_OUT, "ID"))
        # A repeating ID, such as a lesion's, is a group too, unless it only numbers the classes.
        ids = [
            n for n in others if ID_NAME.search(n) and count_groups(given.table[n]) > 2 * classes
        ]
        try:
            _, columns = find_split(given.table, roles, flags, [], lambda: False)
            if ids and not columns and not flags.get("shuffle"):
                _, columns = find_split(given.table, roles, {"group": ids[0]}, [], lambda: False)
        except TableError as error:  # another table may have the column
            problems.append(str(error))
            continue
        if columns:
            layout.notes.append(given.table.file.notes[-1])
            return columns if len(columns) > 1 else columns[0]
    if problems:
        raise ScaffoldError(problems[0])
    return ""


def offer_photo_project(path: Path, flags: Mapping[str, Any], template: str) -> str:
    """For the guided start: the template to use for these images."""
    if template in FROM_SCRATCH and _are_photos(_survey(path, flags)):
        question = f"On photos a pretrained network does far better. Use {PHOTO_PROJECT}?"
        if click.confirm(question, default=True):
            return PHOTO_PROJECT
    return template


def _survey(path: Path, flags: Mapping[str, Any]) -> "Layout":
    from scaffold.support.images.survey import survey

    groups = flags["group"].split(",") if flags.get("group") else []
    try:
        return survey(path, flags.get("target") or "", groups)
    except InputError as error:
        raise ScaffoldError(str(error)) from None


def _are_photos(layout: "Layout") -> bool:
    photos = sum(image.name.lower().endswith(PHOTO_SUFFIXES) for image in layout.images)
    return photos > len(layout.images) / 2
