"""Reading pictures, clips and their sidecars: pixels, time, position and text."""

from scenesift.model.library.media.picture import (
    Picture,
    check_header,
    read_picture,
    read_pictures,
    render_preview,
)
from scenesift.model.library.media.sidecars import (
    MAX_SIDECAR_BYTES,
    Sidecar,
    at_offset,
    read_sidecar,
)
from scenesift.model.library.media.zones import in_zone, with_zone

__all__ = [
    "MAX_SIDECAR_BYTES",
    "Picture",
    "Sidecar",
    "at_offset",
    "check_header",
    "in_zone",
    "read_picture",
    "read_pictures",
    "read_sidecar",
    "render_preview",
    "with_zone",
]
