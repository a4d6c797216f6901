"""Reading picture files: their pixels, time, position and description."""

from scenesift.model.library.media.picture import Picture, read_picture, render_preview
from scenesift.model.library.media.zones import with_zone

SIDECAR_SUFFIXES = (".xmp", ".srt")

__all__ = ["SIDECAR_SUFFIXES", "Picture", "read_picture", "render_preview", "with_zone"]
