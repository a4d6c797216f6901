"""An S3 bucket as a store. The AWS_* variables give its address and credentials."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped]
from fsspec.asyn import sync_wrapper
from s3fs import S3FileSystem  # type: ignore[import-untyped]

# A file has at most 10,000 parts, so this allows 80 GiB.
_PART_BYTES = 8 * 1024**2


class Bucket(S3FileSystem):  # type: ignore[misc]
    # Writers wait for each other's calls, so an outage must be an error within seconds.
    retries = 2
    # fsspec would otherwise reuse an instance that was made with other variables.
    cachable = False

    def __init__(self) -> None:
        super().__init__(
            # A remembered listing would hide what other processes have added and removed.
            use_listings_cache=False,
            default_block_size=_PART_BYTES,
            config_kwargs={"retries": {"total_max_attempts": 2}},
        )

    async def _call_s3(self, *arguments: Any, **options: Any) -> Any:
        # s3fs turns the server's refusals into OSErrors, but not a failure to reach it.
        try:
            return await super()._call_s3(*arguments, **options)
        except BotoCoreError as error:
            raise ConnectionError(f"The S3 store is unavailable: {error}") from error

    call_s3 = sync_wrapper(_call_s3)

    def upload_whole(
        self, path: str, content: bytes | Path, on_progress: Callable[[], None]
    ) -> None:
        """An object appears whole or not at all, so it needs no draft, and a rename is a copy."""
        if isinstance(content, bytes):
            self.pipe_file(path, content)
            return
        # By default, closing after an error would publish the parts sent so far.
        target = self.open(path, "wb", autocommit=False)
        try:
            with content.open("rb") as source, target:
                while chunk := source.read(_PART_BYTES):
                    target.write(chunk)
                    on_progress()
            target.commit()
        except BaseException:
            target.discard()
            raise
