"""Where the encoder's published files are, and fetching them once."""

import hashlib
import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from scenesift.errors import UnavailableError

REPOSITORY = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
FILE_BYTES = {"tokenizer.model": 4_241_003, "model.safetensors": 1_500_800_904}
_SHA256 = {
    "tokenizer.model": "61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2",
    "model.safetensors": "612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
}

_BY_HAND = (
    "run `scenesift prepare --to FOLDER` on a machine with internet and `scenesift prepare --from "
    f"FOLDER` on this one, or copy {' and '.join(FILE_BYTES)} from https://huggingface.co/"
    f"{REPOSITORY}/tree/{REVISION} into a folder and set SCENESIFT_MODEL_FOLDER to it"
)

# The hub's client reads this when it is imported.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@dataclass(frozen=True)
class ModelFiles:
    tokenizer: Path
    weights: Path


def _in_hub_cache() -> Path:
    from huggingface_hub.constants import HF_HUB_CACHE

    return Path(HF_HUB_CACHE, f"models--{REPOSITORY.replace('/', '--')}", "snapshots", REVISION)


def find_model(folder: Path | None) -> ModelFiles:
    """Look in `folder`, or else in the user's Hugging Face cache. Never uses the network."""
    folder = folder or _in_hub_cache()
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


def _check_hash(path: Path, name: str, fault: str) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != _SHA256[name]:
            raise UnavailableError(fault)


def check_hashes(files: ModelFiles) -> None:
    for path in (files.tokenizer, files.weights):
        _check_hash(path, path.name, f"{path.resolve()} is damaged.")


def copy_model(files: ModelFiles, folder: Path | None) -> None:
    """Copy into `folder`, or else the Hugging Face cache. A file gets its name once it is right."""
    folder = folder or _in_hub_cache()
    folder.mkdir(parents=True, exist_ok=True)
    for path in (files.tokenizer, files.weights):
        draft = folder / f"{path.name}.part"
        try:
            shutil.copyfile(path, draft)
            _check_hash(draft, path.name, f"{path} is damaged, or did not copy correctly.")
            # The drive may be pulled out as soon as the command ends.
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(folder / path.name)
        finally:
            draft.unlink(missing_ok=True)
