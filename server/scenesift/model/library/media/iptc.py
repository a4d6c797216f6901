"""The captions and keywords that older newsroom software writes into JPEG and TIFF files."""

from PIL.ImageFile import ImageFile
from PIL.IptcImagePlugin import getiptcinfo

from scenesift.model.library.media.values import Fields, decode_text, text_fields

_APPLICATION_RECORD = 2
_TITLE, _KEYWORDS, _BYLINE, _HEADLINE, _CREDIT, _CAPTION = 5, 25, 80, 105, 110, 120


def read_iptc(image: ImageFile) -> Fields:
    datasets = getiptcinfo(image) or {}

    def texts(number: int) -> list[str]:
        found = datasets.get((_APPLICATION_RECORD, number)) or []
        return [decode_text(raw) for raw in (found if isinstance(found, list) else [found]) if raw]

    return text_fields(
        subjects=texts(_TITLE) + texts(_HEADLINE),
        captions=texts(_CAPTION),
        credits=[*texts(_CREDIT), ", ".join(texts(_BYLINE))],
        keywords=texts(_KEYWORDS),
    )
