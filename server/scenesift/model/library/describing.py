"""Attaching a catalogue's rows, or folders' names, to the files of an import."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

from pydantic import ValidationError

from scenesift.errors import InvalidInputError
from scenesift.model.library.catalogue import Catalogue, Row, concept_name
from scenesift.model.library.fields import PhotoFields
from scenesift.model.library.folders import Listing, absolute
from scenesift.model.library.intake import printable


def _details(listing: Listing, path: Path) -> dict[str, Any]:
    return listing.details.setdefault(path, {"fields": {}, "labels": {}})


def label_from_folders(listing: Listing, roots: Sequence[Path]) -> None:
    """Say that each file shows what its top folder under a root is called, and nothing is absent.

    A root with no folders in it is such a folder itself. Otherwise its loose files get no label.
    """
    for root in map(absolute, roots):
        inside = [(p, p.relative_to(root).parts) for p in listing.files if root in p.parents]
        is_flat = all(len(parts) == 1 for _, parts in inside)
        for path, parts in inside:
            if is_flat or len(parts) > 1:
                name = concept_name(printable(root.name if is_flat else parts[0]))
                _details(listing, path)["labels"][name] = True


def _folded(path: object) -> str:
    return normalize("NFC", str(path)).casefold()


def apply_catalogue(listing: Listing, catalogue: Catalogue, source: Path) -> None:
    """Match rows to files. A row that fits none, or several, is listed among the skipped files."""
    listing.files = [
        path for path in listing.files if path.name != source.name or not path.samefile(source)
    ]
    by_path, by_name = defaultdict(list), defaultdict(list)
    for path in listing.files:
        by_path[_folded(path.resolve())].append(path)
        by_name[_folded(path.name)].append(path)
    lines: dict[Path, int] = {}
    for row in catalogue.rows:
        where, target = f"{source.name}, line {row.line}", (source.parent / row.file).resolve()
        found = by_path.get(_folded(target)) or by_name.get(_folded(row.file), [])
        found = [path for path in found if path.resolve() == target][:1] or found
        if len(found) != 1:
            count = (
                f"is ambiguous: {len(found)} files have" if found else "has no match: no file has"
            )
            reason = f"Its row ({where}) {count} that name among the imported paths."
            listing.skipped.append((Path(row.file), reason))
            continue
        _merge(_details(listing, found[0]), row, where, lines.setdefault(found[0], row.line))


def _merge(details: dict[str, Any], row: Row, where: str, first_line: int) -> None:
    typed = {name: [text] if name == "tags" else text for name, text in row.fields.items()}
    try:
        fields = PhotoFields.model_validate(typed).model_dump(mode="json", exclude_unset=True)
    except ValidationError as error:
        fault = error.errors()[0]
        column = "".join(f', {name} "{row.fields[str(name)][:40]}"' for name in fault["loc"][:1])
        message = fault["msg"].removeprefix("Value error, ")
        raise InvalidInputError(f"{where}{column}: {message}.") from error
    for part, new in (("fields", fields), ("labels", row.labels)):
        clashes = [name for name, value in new.items() if details[part].get(name, value) != value]
        if clashes and first_line != row.line:
            raise InvalidInputError(
                f"{where} and line {first_line} disagree on {clashes[0]} for {row.file}."
            )
        details[part] |= new
