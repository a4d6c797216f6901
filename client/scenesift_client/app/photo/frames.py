"""The buttons that lead from a frame to its stack, and to its clip."""

from functools import partial

from kivy.metrics import dp

from scenesift_client.api import ClientError, Photo
from scenesift_client.app.state.photo.clips import Clips
from scenesift_client.app.state.root import AppState
from scenesift_client.app.state.wording import clip_time
from scenesift_client.app.ui.base import Paragraph, Row
from scenesift_client.app.ui.controls import Button
from scenesift_client.app.ui.overlay import Dialog


def play_clip(clips: Clips, photo: Photo) -> None:
    def explain(error: ClientError) -> None:
        Dialog("Cannot play the clip", Paragraph(str(error), max_lines=5)).open()

    clips.play(photo, explain)


class FrameButtons(Row):
    def __init__(self, state: AppState) -> None:
        super().__init__(spacing=dp(8), fit="width height")
        self._state, self._clips = state, state.clips
        self._stack = Button("", lambda: None, icon="layers_outline")
        self._play = Button("", lambda: None, icon="play")

    def present(self, photo: Photo) -> None:
        offset, busy = photo.offset_seconds, self._clips.request.busy
        self._stack.text = f"{photo.stack_size:,} similar frames"
        self._play.text = "Fetching the clip…" if busy else f"Play from {clip_time(offset or 0)}"
        self._stack.action = partial(self._state.open_stack, photo)
        self._play.action = partial(play_clip, self._clips, photo)
        self._play.disabled = busy
        self.show(
            self._stack if photo.stack_size > 1 else None, None if offset is None else self._play
        )
