"""Finds a pretrained network's files: in a folder, or by name on the Hugging Face hub."""

import errno
import logging
import shutil
import textwrap
from pathlib import Path

from huggingface_hub import (
    constants,
    errors,
    get_hf_file_metadata,
    hf_hub_download,
    hf_hub_url,
    try_to_load_from_cache,
)

from .. import PROJECT
from ..core.errors import InputError
from ..core.files import replacing
from ..predicting.saved_runs import ABOUT
from ..runs import Run

FILES = ("config.json", "preprocessor_config.json", "model.safetensors")
COPY = "backbone"


def keep_backbone(name: str, run: Run) -> None:
    """The run gets a copy, so that it predicts offline."""
    folder = find_folder(name)
    if run.writes and not (run.folder / COPY / FILES[-1]).exists():
        try:
            for file in FILES:
                with replacing(run.path(f"{COPY}/{file}")) as temporary:
                    shutil.copyfile(folder / file, temporary)
        except OSError as error:
            message = f"Cannot copy the backbone to {run.folder}: {error.strerror}."
            raise InputError(message) from None


def find_folder(name: str) -> Path:
    if (PROJECT / ABOUT).is_file():  # this is a finished run's copy of the code
        return PROJECT / COPY
    folder = PROJECT / Path(name).expanduser()
    if folder.is_dir():
        for file in FILES:
            if not (folder / file).is_file():
                raise InputError(f"The backbone's folder {folder} has no {file}.")
        return folder
    try:
        return in_cache(name) or download(name)
    except Exception as error:  # noqa: BLE001 - the hub's client passes on others' errors
        raise InputError(explain(error, name, folder)) from None


def in_cache(name: str) -> Path | None:
    """All of a user's projects share one cache, and what is in it needs no network."""
    found = [try_to_load_from_cache(name, file) for file in FILES]
    paths = [Path(path) for path in found if isinstance(path, str)]
    return paths[0].parent if len(paths) == len(FILES) else None


def download(name: str) -> Path:
    """A file enters the cache only once it is whole, so a failure leaves nothing broken."""
    for file in FILES:  # this fails at once, where a download would keep trying
        get_hf_file_metadata(hf_hub_url(name, file))
    print(f"Downloading {name}, which is needed only once.")
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # explain() says it in one line
    paths = [Path(hf_hub_download(name, file)) for file in FILES]
    return paths[0].parent


def explain(error: Exception, name: str, folder: Path) -> str:
    status = error.response.status_code if isinstance(error, errors.HfHubHTTPError) else None
    if isinstance(error, errors.GatedRepoError):
        return f"To use {name}, accept its terms on the Hugging Face hub and run: hf auth login"
    if isinstance(error, errors.EntryNotFoundError) and status == 404:
        return f"{name} cannot be the backbone, because it lacks one of {', '.join(FILES)}."
    if isinstance(error, errors.HFValidationError) or status in (401, 403, 404):
        return f"The Hugging Face hub offers no model {name}, and there is no folder {folder}."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG, errno.EACCES):
        cache = constants.HF_HUB_CACHE
        return f"Cannot save {name} in {cache} ({error.strerror}): make room, or set HF_HOME."
    reason = textwrap.shorten(str(error), 150) or type(error).__name__
    if "os error" in str(error):  # the same from the client's fast downloader, which is not Python
        return f"Cannot download {name}: {reason}"
    return (
        f"Cannot reach the Hugging Face hub to download {name} ({reason}): "
        "connect to the internet once, or give --backbone a folder that holds it."
    )
