"""Opening a video clip within its limits, and decoding as few of its frames as will do."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import BinaryIO

import av
import numpy as np
from av.container import InputContainer
from av.stream import Discard, Disposition
from PIL import Image

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.media.decoding import MAX_MEGAPIXELS, Decoded, fitted, upright
from scenesift.model.library.media.formats import ClipFormat

MAX_CLIP_HOURS = 4
# 8K is 35.
MAX_FRAME_MEGAPIXELS = 40
# Cameras store a whole picture every second or two. Where they are rarer, all must be decoded.
_KEY_GAP_SECONDS = 2.1
_TOLERATED_DAMAGE = 0.1
_OPTIONS = {
    # FFmpeg reads through our file object, so it needs no way to open a path or an address.
    "protocol_whitelist": "none",
    # It decodes a frame to learn the size, which must succeed for our own limit to be named.
    "max_pixels": str(MAX_MEGAPIXELS * 1_000_000),
}
# The signs of a display matrix's upper left corner, and the EXIF orientation that they amount to.
_ORIENTATIONS = {
    (-1, 0, 0, 1): 2,
    (-1, 0, 0, -1): 3,
    (1, 0, 0, -1): 4,
    (0, 1, 1, 0): 5,
    (0, 1, -1, 0): 6,
    (0, -1, -1, 0): 7,
    (0, -1, 1, 0): 8,
}


def _damaged() -> UnreadableFileError:
    return UnreadableFileError("The clip is cut short or damaged.")


def _check_length(seconds: float) -> None:
    if seconds > MAX_CLIP_HOURS * 3600:
        raise TooLargeError(f"The clip is longer than the limit of {MAX_CLIP_HOURS} hours.")


class Clip:
    def __init__(self, container: InputContainer, media_type: str, size_bytes: int) -> None:
        covers = Disposition.attached_pic
        streams = [stream for stream in container.streams.video if not stream.disposition & covers]
        if not streams:
            raise UnreadableFileError("The clip has no pictures, or is cut short or damaged.")
        if not streams[0].cctx:
            raise UnreadableFileError("The clip's codec is not known, or its header is damaged.")
        self._container, self._stream, self._media_type = container, streams[0], media_type
        self._decoder = streams[0].cctx
        self._tick_seconds = float(self._stream.time_base)
        self._start = self._stream.start_time or 0
        self.tags = container.metadata
        own_seconds = (self._stream.duration or 0) * self._tick_seconds
        self.seconds = own_seconds or (container.duration or 0) / av.time_base
        _check_length(self.seconds)
        if self._decoder.width * self._decoder.height > MAX_FRAME_MEGAPIXELS * 1_000_000:
            raise TooLargeError(
                f"The clip is over the limit of {MAX_FRAME_MEGAPIXELS} megapixels a frame."
            )
        if any(entry.pos + entry.size > size_bytes for entry in self._stream.index_entries[-1:]):
            raise _damaged()
        self._decoder.options = {"max_pixels": str(MAX_FRAME_MEGAPIXELS * 1_000_000)}
        for stream in container.streams:
            stream.discard = Discard.default if stream.index == self._stream.index else Discard.all

    def offset_of(self, frame: av.VideoFrame) -> float:
        return max(round(self._seconds_at(frame.best_effort_timestamp), 3), 0.0)

    def _seconds_at(self, timestamp: int | None) -> float:
        return ((timestamp or 0) - self._start) * self._tick_seconds

    def sample(self, step_seconds: float) -> Iterator[av.VideoFrame]:
        """Yield at most one frame for each step of the clip's length."""
        last_step = -1.0
        for frame in self._decode(step_seconds if self._has_close_keys() else None):
            _check_length(self.offset_of(frame))
            if (step := self.offset_of(frame) // step_seconds) > last_step:
                last_step = step
                yield frame

    def _has_close_keys(self) -> bool:
        # Trimming a clip leaves discarded frames in it, and perhaps no other key.
        keys = [e for e in self._stream.index_entries if e.is_keyframe and not e.is_discard]
        times = [0, *(self._seconds_at(key.timestamp) for key in keys), self.seconds]
        longest = max(later - earlier for earlier, later in pairwise(times))
        return bool(keys) and longest <= _KEY_GAP_SECONDS

    def _decode(self, key_step_seconds: float | None) -> Iterator[av.VideoFrame]:
        """Decode one key for each step, or with no step every frame that others are built on."""
        if key_step_seconds is None:
            self._decoder.thread_type = "AUTO"
            # In a time-lapse, each frame counts.
            is_smooth = self._stream.frames > 10 * self.seconds
            self._decoder.skip_frame = "NONREF" if is_smooth else "DEFAULT"
        tried = failed = 0
        last_step = -1.0
        for packet in self._container.demux(self._stream):
            # An empty packet would tell the decoder that the clip has ended.
            if not packet.size:
                continue
            if key_step_seconds:
                timestamp = packet.dts if packet.pts is None else packet.pts
                step = max(self._seconds_at(timestamp), 0) // key_step_seconds
                if not packet.is_keyframe or packet.is_discard or step <= last_step:
                    continue
                last_step = step
            tried += 1
            try:
                yield from self._decoder.decode(packet)
                if key_step_seconds:
                    yield from self._drain()
            except av.FFmpegError:
                failed += 1
        yield from self._drain()
        if failed > _TOLERATED_DAMAGE * tried:
            raise _damaged()

    def _drain(self) -> list[av.VideoFrame]:
        try:
            return self._decoder.decode(None)
        except av.FFmpegError:
            return []
        finally:
            self._decoder.flush_buffers()

    def frame_at(self, offset_seconds: float) -> av.VideoFrame:
        # An offset is rounded to the millisecond, so may fall just short of its own key.
        timestamp = self._start + int((offset_seconds + 0.001) / self._tick_seconds)
        self._container.seek(timestamp, stream=self._stream)
        for frame in self._decode(None):
            if self.offset_of(frame) >= offset_seconds:
                return frame
        raise _damaged()

    def render(self, frame: av.VideoFrame, *, short_side: int, long_side: int) -> Decoded:
        """Make an upright picture with square pixels that fits within both lengths."""
        stretch = min(max(float(self._stream.sample_aspect_ratio or 1), 0.25), 4)
        size = max(round(frame.width * stretch), 1), frame.height
        width, height = fitted(size, short_side, long_side)
        image: Image.Image = frame.to_image(width=width, height=height, interpolation="BICUBIC")
        return upright(Decoded(image, self._media_type, *size, {}), _orientation(frame))


def _orientation(frame: av.VideoFrame) -> int:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 1
    a, b, c, d = np.sign(np.frombuffer(bytes(matrix), np.int32)[[0, 1, 3, 4]]).tolist()
    return _ORIENTATIONS.get((a, b, c, d), 1)


@contextmanager
def open_clip(file: BinaryIO, clip_format: ClipFormat) -> Iterator[Clip]:
    """Read the clip's header, or raise `UnreadableFileError` with the reason."""
    size_bytes = file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(8)
    # An AVI's index is at its end, so only its stated length shows that it was cut.
    if head.startswith(b"RIFF") and int.from_bytes(head[4:], "little") > size_bytes:
        raise _damaged()
    file.seek(0)
    try:
        # Naming the demuxer keeps FFmpeg from taking the file for a playlist.
        with av.open(file, "r", format=clip_format.demuxer, options=_OPTIONS) as container:
            yield Clip(container, clip_format.media_type, size_bytes)
    except av.FFmpegError as error:
        raise _damaged() from error
