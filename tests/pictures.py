"""Small picture files, made on the spot."""

from io import BytesIO
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational


def random_image(seed=0, size=(96, 64)):
    """Soft patches of colour, different for each seed."""
    patches = np.random.default_rng(seed).integers(0, 256, (4, 6, 3), dtype=np.uint8)
    return Image.fromarray(patches).resize(size, Image.Resampling.BICUBIC)


def exif_tags(*, taken=None, offset=None, position=None, orientation=None, description=None):
    """`taken` is like "2024:05:14 23:30:00", `offset` "-05:00", `position` (lat, lon)."""
    exif = Image.Exif()
    exif.update(_given({Base.Orientation: orientation, Base.ImageDescription: description}))
    if times := _given({Base.DateTimeOriginal: taken, Base.OffsetTimeOriginal: offset}):
        exif[IFD.Exif] = times
    if position is not None:
        latitude, longitude = position
        exif[IFD.GPSInfo] = {
            GPS.GPSLatitudeRef: "S" if latitude < 0 else "N",
            GPS.GPSLatitude: _degrees_minutes_seconds(latitude),
            GPS.GPSLongitudeRef: "W" if longitude < 0 else "E",
            GPS.GPSLongitude: _degrees_minutes_seconds(longitude),
        }
    return exif


def encode(image, file_format, **options):
    output = BytesIO()
    image.save(output, file_format, **options)
    return output.getvalue()


def jpeg(image=None, *, seed=0, **tags):
    """A JPEG of `image`, or of the seed's random image, with the tags of `exif_tags`."""
    image = random_image(seed) if image is None else image
    exif = exif_tags(**tags)
    return encode(image, "JPEG", quality=95, exif=exif.tobytes() if exif else b"")


def _given(tags):
    return {tag: value for tag, value in tags.items() if value is not None}


def _degrees_minutes_seconds(angle):
    minutes, microseconds = divmod(round(abs(angle) * 3600e6), 60_000_000)
    return (*map(IFDRational, divmod(minutes, 60)), IFDRational(microseconds, 1_000_000))


def xmp(**properties):
    """A packet from names like `dc_title`. A list becomes an array, and text an attribute."""
    attributes, elements = "", ""
    for key, value in properties.items():
        name = key.replace("_", ":")
        if isinstance(value, list):
            items = "".join(f"<rdf:li>{escape(item)}</rdf:li>" for item in value)
            elements += f"<{name}><rdf:Bag>{items}</rdf:Bag></{name}>"
        else:
            attributes += f" {name}={quoteattr(value)}"
    return f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
  xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:xmp="http://ns.adobe.com/xap/1.0/"
  xmlns:exif="http://ns.adobe.com/exif/1.0/"{attributes}>{elements}</rdf:Description>
</rdf:RDF></x:xmpmeta><?xpacket end="w"?>""".encode()


def difference(image, expected):
    """The mean difference in levels of 255."""
    assert image.mode == "RGB"
    return np.abs(np.asarray(image, float) - np.asarray(expected.convert("RGB"), float)).mean()
