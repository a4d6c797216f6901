"""Reading picture files: their pixels, time, position and description."""

from scenesift.model.library.media.picture import Picture, read_picture, render_preview
from scenesift.model.library.media.zones import with_zone

__all__ = ["Picture", "read_picture", "render_preview", "with_zone"]
