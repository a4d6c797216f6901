"""Where the encoder's published files are, and fetching them once."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scenesift.errors import UnavailableError

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
FILE_BYTES = {"tokenizer.model": 4_241_003, "model.safetensors": 1_500_800_904}

_BY_HAND = (
    f"copy {' and '.join(FILE_BYTES)} from https://huggingface.co/{REPOSITORY}/tree/{REVISION} "
    "into a folder on this machine and set SCENESIFT_MODEL_FOLDER to it"
)

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path


def find_model(folder: Path | None) -> ModelFiles:
    """Look in `folder`, or else in the user's Hugging Face cache. Never uses the network."""
    if folder is None:
        from huggingface_hub.constants import HF_HUB_CACHE

        snapshots = Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots")
        folder = snapshots / REVISION
    for name, size_bytes in FILE_BYTES.items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size_bytes:
            raise UnavailableError(f"{folder / name} is missing or incomplete: {_BY_HAND}.")
    return ModelFiles(*(folder / name for name in FILE_BYTES))


def fetch_model(folder: Path | None, say: Callable[[str], object] = print) -> ModelFiles:
    """Find the files, downloading them with a progress bar unless the user named a folder."""
    try:
        return find_model(folder)
    except UnavailableError:
        if folder is not None:
            raise
    from huggingface_hub import hf_hub_download

    say("Downloading the picture encoder (1.5 GB). This is needed only once.")
    try:
        for name in FILE_BYTES:
            hf_hub_download(REPOSITORY, name, revision=REVISION)
    # The hub raises its own errors, the operating system's and those of its HTTP client.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise UnavailableError(
            f"Could not download the encoder (1.5 GB). Connect to the internet once, or {_BY_HAND}."
            f" Cause: {cause}"
        ) from error
    return find_model(None)
