"""Reading a GeoJSON file, as GIS programs and web sites save them, into named shapes."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from shapely import Geometry

from scenesift.errors import TooLargeError, UnreadableFileError
from scenesift.model.library.fields import MAX_NAME_CHARACTERS
from scenesift.model.library.layers.geometry import SAVE_AS_DEGREES, read_geometry

MAX_LAYER_BYTES = 64 * 1024**2
MAX_FEATURES = 250_000

_NOT_GEOJSON = "The file is not GeoJSON. A GIS program such as QGIS can save it as that."
_BETWEEN_TEXTS = re.compile(r"[\s\x1e]*")
# WGS 84, and the datums within two metres of it: North America's, Europe's and Australasia's.
_DEGREES = re.compile(r"\b(CRS:?8[34]h?|4326|4979|4269|6318|4617|4258|4283|7844|4167)$", re.I)
# Properties that hold names, the likeliest first. Humanitarian boundaries have ADM2_EN.
_NAME_KEYS = (
    "name|title|label",
    r".*(name|nom|nombre)(_?(\d|en))?|namelsad\d*|adm\d_[a-z]{2}",
    "(ward|district|precinct|zone|sector|division)(_?(id|no|num|number))?",
)
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+")

Properties = dict[str, Any]


class Feature(NamedTuple):
    name: str | None
    shape: Geometry


def read_geojson(content: bytes, label: str | None = None) -> list[Feature]:
    """Give the features that have a shape, named by the property `label` or the likeliest one."""
    if len(content) > MAX_LAYER_BYTES:
        raise TooLargeError(f"The layer is over the limit of {MAX_LAYER_BYTES >> 20} MiB.")
    try:
        entries = [entry for text in _json_texts(content) for entry in _entries(text)]
    except json.JSONDecodeError as error:
        where = f"The GeoJSON is cut short or damaged at line {error.lineno}."
        raise UnreadableFileError(
            where if error.doc.lstrip()[:1] == "{" else _NOT_GEOJSON
        ) from error
    except UnicodeDecodeError as error:
        raise UnreadableFileError("The file is not GeoJSON in UTF-8. Save it again.") from error
    except (ValueError, RecursionError) as error:
        raise UnreadableFileError(_NOT_GEOJSON) from error
    if len(entries) > MAX_FEATURES:
        raise TooLargeError(f"The layer is over the limit of {MAX_FEATURES:,} features.")
    key = _name_key([properties for properties, _ in entries], label)
    features = []
    for number, (properties, geometry) in enumerate(entries, 1):
        try:
            shape = None if geometry is None else read_geometry(geometry)
        except UnreadableFileError as error:
            raise UnreadableFileError(f"Feature {number:,}: {error}") from error
        if shape is not None:
            features.append(Feature(as_name(properties.get(key)) if key else None, shape))
    if not features:
        raise UnreadableFileError("The layer has no points, lines or polygons.")
    return features


def as_name(value: object) -> str | None:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return None
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return _UNPRINTABLE.sub(" ", text).strip()[:MAX_NAME_CHARACTERS] or None


def _json_texts(content: bytes) -> Iterator[object]:
    """A file may be a sequence of texts, one for each feature."""
    text = content.decode(json.detect_encoding(content))
    decoder, end = json.JSONDecoder(strict=False), 0
    while (gap := _BETWEEN_TEXTS.match(text, end)) and gap.end() < len(text):
        value, end = decoder.raw_decode(text, gap.end())
        yield value


def _entries(text: object) -> Iterator[tuple[Properties, object]]:
    """Give each feature's properties and geometry."""
    match text:
        case {"crs": {"properties": {"name": str(system)}}} if not _DEGREES.search(system):
            raise UnreadableFileError(
                f"The layer's coordinate system is {as_name(system)}. {SAVE_AS_DEGREES}"
            )
        case {"type": "FeatureCollection", "features": list(members)} | list(members):
            for member in members:
                yield from _entries(member)
        case {"type": "Feature", **rest}:
            properties = rest.get("properties")
            yield properties if isinstance(properties, dict) else {}, rest.get("geometry")
        case {"type": _, "coordinates": _} | {"type": _, "geometries": _}:
            yield {}, text
        case _:
            raise UnreadableFileError(_NOT_GEOJSON)


def _name_key(rows: Sequence[Properties], label: str | None) -> str | None:
    """Choose, of the properties that look like names, the one that tells most features apart."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    if label:
        if label not in keys:
            listed = ", ".join(filter(None, map(as_name, keys[:30]))) or "none"
            raise UnreadableFileError(
                f'No feature has the property "{label}". They have: {listed}.'
            )
        return label
    pairs = {pair for row in rows for pair in row.items() if type(pair[1]) in (str, int)}
    sizes = Counter(key for key, value in pairs if str(value).strip())
    variety = Counter(key for key, value in pairs if isinstance(value, str) and value.strip())
    likely = []
    for pattern in _NAME_KEYS:
        named = [key for key in keys if sizes[key] and re.fullmatch(pattern, key, re.I)]
        likely += sorted(named, key=lambda key: -sizes[key])
    # A road's class or a colour repeats, and is no name.
    likely += [key for key in keys if variety[key] == len(rows) > 1]
    # A name that all share, such as their county's, is the last resort.
    return min(likely, key=lambda key: sizes[key] == 1, default=None)
