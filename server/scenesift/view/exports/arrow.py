"""The icon of a photo whose view direction is known."""

from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw


@cache
def arrow_png() -> bytes:
    """It points up from the camera, at its middle. It is white, so that a style can colour it."""
    icon = Image.new("RGBA", (256, 256))
    draw = ImageDraw.Draw(icon)
    draw.polygon([(128, 4), (176, 128), (80, 128)], "white", "black", 8)
    draw.circle((128, 128), 48, "white", "black", 8)
    output = BytesIO()
    icon.reduce(4).save(output, "PNG")
    return output.getvalue()
