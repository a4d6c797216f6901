"""Turns picture files into textures, in a background step and a UI-thread step."""

from io import BytesIO

from kivy.core.image import ImageData
from kivy.core.image.img_sdl2 import ImageLoaderSDL2
from kivy.graphics.texture import Texture

from scenesift_client.app.state.pictures.loading import Pictures

Textures = Pictures[ImageData, Texture]


def decode(data: bytes) -> ImageData:
    try:
        loader = ImageLoaderSDL2("", rawdata=BytesIO(data), inline=True, nocache=True)
    except Exception as error:  # Kivy raises nothing narrower.
        raise ValueError("not a JPEG, PNG or WebP picture") from error
    return loader._data[0]


def upload(pixels: ImageData) -> tuple[Texture, int]:
    texture = Texture.create_from_data(pixels)
    texture.flip_vertical()
    return texture, 4 * pixels.width * pixels.height
