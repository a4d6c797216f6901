"""Attaching a catalogue's rows, or folders' names, to the files of an import."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from scenesift.errors import InvalidInputError
from scenesift.model.library.content.intake import printable
from scenesift.model.library.fields import PhotoFields
from scenesift.model.library.importing.catalogue import Catalogue, Row, concept_name
from scenesift.model.library.importing.catalogue.matching import FileFinder
from scenesift.model.library.importing.copies import find_copies
from scenesift.model.library.importing.folders import Listing, absolute
from scenesift.model.library.media import in_zone

_DEGREES = "Write a latitude to 90 and a longitude to 180, such as -91.03 or 91°1'36\"W"


def _details(listing: Listing, path: Path) -> dict[str, Any]:
    return listing.details.setdefault(path, {"fields": {}, "labels": {}})


def label_from_folders(listing: Listing, roots: Sequence[Path]) -> None:
    """Say that each file shows what its top folder under a root is called, and nothing is absent.

    A root with no folders in it is such a folder itself. Otherwise its loose files get no label.
    An archive that is in no such folder is a root of its own.
    """
    for root in map(absolute, roots):
        depth = len(root.parts)
        by_archive: dict[Path | None, list[Path]] = defaultdict(list)
        for path in listing.files:
            if len(path.parts) > depth and path.parts[:depth] == root.parts:
                archive = listing.archives.get(path)
                is_own_root = archive and root in (archive, archive.parent)
                by_archive[archive if is_own_root else None].append(path)
        for archive, files in by_archive.items():
            if archive:
                _label_members(listing, files, archive)
            else:
                _label_under(listing, files, depth, root.name if len(by_archive) == 1 else None)


def _label_members(listing: Listing, members: list[Path], archive: Path) -> None:
    depth = len(archive.parts)
    top = {path.parts[depth] for path in members}
    # Zipping a folder puts that folder around everything.
    if len(top) == 1 and members[0].parent != archive:
        _label_under(listing, members, depth + 1, top.pop())
    else:
        _label_under(listing, members, depth, archive.stem)


def _label_under(listing: Listing, files: list[Path], depth: int, own_name: str | None) -> None:
    is_flat = all(len(path.parts) == depth + 1 for path in files)
    for path in files:
        folder = path.parts[depth] if len(path.parts) > depth + 1 else None
        if name := own_name if is_flat else folder:
            _details(listing, path)["labels"][concept_name(printable(name))] = True


def apply_catalogue(listing: Listing, catalogue: Catalogue, source: Path) -> None:
    """Match rows to files. A row that fits none, or several, is listed among the skipped files."""
    source, name = absolute(source), source.name
    listing.files = [
        path for path in listing.files if path.name != name or path.resolve() != source.resolve()
    ]
    finder = FileFinder(listing, source.parent)
    lines: dict[Path, int] = {}
    for row in catalogue.rows:
        where, found = f"{name}, line {row.line}", finder.find(row.file)
        if len(found) == 1:
            _merge(_details(listing, found[0]), row, where, lines.setdefault(found[0], row.line))
            continue
        count = f"is ambiguous: {len(found)} files have" if found else "has no match: no file has"
        reason = f"Its row ({where}) {count} that name among the imported paths."
        listing.skipped.append((Path(row.file), reason))
    _keep_first_of_copies(listing, lines, name)


def _keep_first_of_copies(listing: Listing, lines: dict[Path, int], catalogue: str) -> None:
    """Copies are one photo, so where their rows disagree, keep the first and name the others."""
    fields = {path: listing.details[path]["fields"] for path in lines}
    for first, *others in find_copies(filter(fields.get, lines), listing.archives):
        for path in others:
            kept = fields[first]
            if any(kept.get(name, value) != value for name, value in fields[path].items()):
                listing.details[path]["fields"] = {}
                reason = (
                    f"Its row ({catalogue}, line {lines[path]}) is not used: the file is a copy of "
                    f"{printable(first.name)}, which line {lines[first]} describes otherwise."
                )
                listing.skipped.append((path, reason))


def check_rows(catalogue: Catalogue, source: Path) -> None:
    """Refuse a bad value or a disagreement now, in rows whose files have yet to arrive."""
    expected, lines = Listing(), dict[str, int]()
    for row in catalogue.rows:
        name, where = row.file.casefold(), f"{source.name}, line {row.line}"
        _merge(_details(expected, Path(name)), row, where, lines.setdefault(name, row.line))


def _checked_fields(row: Row, where: str) -> dict[str, Any]:
    typed = {name: [text] if name == "tags" else text for name, text in row.fields.items()}
    try:
        fields = PhotoFields.model_validate(typed)
    except ValidationError as error:
        fault = error.errors()[0]
        column = "".join(f', {name} "{row.fields[str(name)][:40]}"' for name in fault["loc"][:1])
        message = fault["msg"].removeprefix("Value error, ")
        if fault["loc"] in (("latitude",), ("longitude",)):
            message = _DEGREES
        raise InvalidInputError(f"{where}{column}: {message}.") from error
    # Loggers keep UTC, but a photo is shown and found by its own local day.
    if fields.taken_at and fields.taken_at.tzinfo == UTC and (fields.latitude or fields.longitude):
        fields.taken_at = in_zone(fields.taken_at, fields.latitude, fields.longitude)
    return fields.model_dump(mode="json", exclude_unset=True)


def _merge(details: dict[str, Any], row: Row, where: str, first_line: int) -> None:
    for part, new in (("fields", _checked_fields(row, where)), ("labels", row.labels)):
        clashes = [name for name, value in new.items() if details[part].get(name, value) != value]
        if clashes and first_line != row.line:
            raise InvalidInputError(
                f"{where} and line {first_line} disagree on {clashes[0]} for {row.file}."
            )
        details[part] |= new
