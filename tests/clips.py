"""Small video clips and sidecars, made on the spot."""

from io import BytesIO

import av

from tests.pictures import random_image

RATE = 12
MP4_TAGS = {"movflags": "use_metadata_tags"}


def clip(
    images, *, container="mp4", codec="libx264", tags=None, options=None, prepare=None, **coding
):
    """Encode one frame for each image. `prepare` may change the stream before that."""
    output = BytesIO()
    with av.open(output, "w", format=container, container_options=options or {}) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(codec, RATE, options={k: str(v) for k, v in coding.items()})
        stream.cctx.width, stream.cctx.height = images[0].size
        stream.cctx.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.cctx.thread_count = 1
        if prepare:
            prepare(stream)
        for image in images:
            file.mux(stream.encode(av.VideoFrame.from_image(image)))
        file.mux(stream.encode())
    return output.getvalue()


def scenes(*images, seconds=2):
    """Hold each image, or each seed's random image, for a while."""
    images = [random_image(image) if isinstance(image, int) else image for image in images]
    return [image for image in images for _ in range(seconds * RATE)]


def flight_log(*entries):
    """An SRT file with one entry a second."""
    return "".join(
        f"{n + 1}\r\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\r\n{entry}\r\n\r\n"
        for n, entry in enumerate(entries)
    ).encode()
