"""Catalogues: CSV files and workbooks with a row of text, facts and labels for each photo."""

from scenesift.model.library.importing.catalogue.columns import concept_name
from scenesift.model.library.importing.catalogue.rows import Catalogue, Row, read_catalogue

__all__ = ["Catalogue", "Row", "concept_name", "read_catalogue"]
