"""What `scaffold new` does with a folder or a zip of images."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from scaffold.cli.common import printable
from scaffold.environment import scaffold_line
from scaffold.errors import ScaffoldError
from scaffold.projects import Data

if TYPE_CHECKING:
    from scaffold.support.images.layout import Layout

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

    column = flags.get("target") or ""
    layout = _survey(path, column)
    if template == PHOTO_PROJECT and not any(image.name for image in layout.images):
        raise ScaffoldError(f"{path} holds IDX files, not photos. Use cnn-project for those.")
    click.echo("".join(f"{printable(line)}\n" for line in describe(layout)))
    if template in FROM_SCRATCH and _are_photos(layout):
        target = ["--target", column] if column else []
        command = scaffold_line("new", PHOTO_PROJECT, "--data", path, *target)
        click.echo(f"If these are photos, a pretrained network does far better:\n  {command}\n")

    path = path.resolve()
    answers = {"data": path.name, **({"target": column} if column else {})}
    config = {"data": {"path": str(path), "label_column": column}}
    return Data("images", config, answers=answers)


def offer_photo_project(path: Path, flags: Mapping[str, Any], template: str) -> str:
    """For the guided start: the template to use for these images."""
    if template in FROM_SCRATCH and _are_photos(_survey(path, flags.get("target") or "")):
        question = f"On photos a pretrained network does far better. Use {PHOTO_PROJECT}?"
        if click.confirm(question, default=True):
            return PHOTO_PROJECT
    return template


def _survey(path: Path, column: str) -> "Layout":
    from scaffold.support.images.errors import ImageError
    from scaffold.support.images.survey import survey

    try:
        return survey(path, column)
    except ImageError as error:
        raise ScaffoldError(str(error)) from None


def _are_photos(layout: "Layout") -> bool:
    photos = sum(image.name.lower().endswith(PHOTO_SUFFIXES) for image in layout.images)
    return photos > len(layout.images) / 2
