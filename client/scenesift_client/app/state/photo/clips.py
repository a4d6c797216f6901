"""Playing a clip from one of its frames, in the device's web browser."""

import shutil
import webbrowser
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from scenesift_client.api import ClientError, Photo
from scenesift_client.app.state.calls import Backend, Latest

# Players share no way to start at an offset, but browsers do: the #t= of an address.
_PAGE = """<!doctype html><meta charset="utf-8"><title>SceneSift</title>
<body style="margin:0;background:#000;color:#fff;font-family:sans-serif">
<video src="{name}#t={seconds:.2f}" controls autoplay style="width:100%;height:92vh"></video>
<p>If the browser cannot play it, <a href="{name}" style="color:inherit">open the file</a>."""


class Clips:
    """Only the last clip stays on the device, in a private folder that goes when the app ends."""

    def __init__(self, backend: Backend) -> None:
        self.request = Latest(backend)
        self._client = backend.client
        self._folder: TemporaryDirectory[str] | None = None
        self._frames: set[int] = set()

    def play(self, photo: Photo, failed: Callable[[ClientError], object]) -> None:
        if not self.request.busy:
            self.request.call(lambda: self._open(photo), lambda _: None, failed)

    def erase(self, photo_ids: Collection[int]) -> None:
        """Remove the clip if it was played from one of these frames. This is slow."""
        if self._folder and not self._frames.isdisjoint(photo_ids):
            shutil.rmtree(Path(self._folder.name, "clip"), ignore_errors=True)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()

    def _open(self, photo: Photo) -> None:
        suffix = ".avi" if photo.filename.lower().endswith(".avi") else ".mp4"
        try:
            self._folder = self._folder or TemporaryDirectory(ignore_cleanup_errors=True)
            folder = Path(self._folder.name, "clip")
            clip, page = folder / f"{int(photo.sha256, 16):x}{suffix}", folder / "play.html"
            if not clip.exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True, exist_ok=True)
                self._frames = set()
                self._client.save_original(photo.id, clip)
            self._frames = self._frames | {photo.id}
            page.write_text(_PAGE.format(name=clip.name, seconds=photo.offset_seconds), "utf-8")
        except OSError as error:
            raise ClientError(f"Cannot keep the clip on this device: {error.strerror}.") from error
        if not webbrowser.open(page.as_uri()):
            raise ClientError(f"This device has no browser to play the clip in. It is at {clip}")
