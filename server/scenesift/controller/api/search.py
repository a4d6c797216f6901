"""Routes that find photos."""

from io import BytesIO
from typing import Annotated

from fastapi import Query, UploadFile
from PIL import Image
from pydantic import Field

from scenesift.controller.api.guard import guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.inputs import DEFAULT_PAGE, PageFields, PageSize, SearchFields
from scenesift.model.library.media import read_picture
from scenesift.model.retrieval.search.coverage import Coverage
from scenesift.model.retrieval.search.filters import Area
from scenesift.model.retrieval.search.pins import MAX_ZOOM
from scenesift.view.replies.searches import (
    ByPhotoOut,
    ConceptCountOut,
    ConceptCountsOut,
    PinsOut,
    SearchOut,
)

router = guarded_router("search")


class PinFields(SearchFields):
    zoom: int = Field(2, ge=0, le=MAX_ZOOM, description="The map's zoom, for 256-pixel tiles.")
    view: str = Field("", description="Leave out what is outside west,south,east,north.")

    def area_in_view(self) -> Area | None:
        return Area.parse(self.view) if self.view else None


@router.get("/search")
def search(fields: Annotated[PageFields, Query()], server: Server) -> SearchOut:
    """List the photos that match, a page at a time."""
    page = server.searcher.page(fields.search(), limit=fields.limit, cursor=fields.cursor or None)
    return SearchOut.of(page)


@router.get("/search/pins")
def search_pins(fields: Annotated[PinFields, Query()], server: Server) -> PinsOut:
    """Cluster the matches for a map."""
    view = fields.area_in_view()
    return PinsOut(pins=server.searcher.pins(fields.search(), zoom=fields.zoom, view=view))


@router.get("/search/coverage")
def search_coverage(fields: Annotated[PinFields, Query()], server: Server) -> Coverage:
    """Say where photos were taken, whether or not they match."""
    return server.searcher.coverage(fields.search(), zoom=fields.zoom, view=fields.area_in_view())


@router.get("/search/concepts")
def search_concepts(fields: Annotated[SearchFields, Query()], server: Server) -> ConceptCountsOut:
    """Count the matches that each further concept would keep."""
    counts = server.searcher.concept_counts(fields.search())
    return ConceptCountsOut(concepts=[ConceptCountOut(concept=c, count=n) for c, n in counts])


@router.post("/search/by-photo")
def search_by_photo(file: UploadFile, server: Server, limit: PageSize = DEFAULT_PAGE) -> ByPhotoOut:
    """Find photos like this one and score its concepts, without storing it."""
    picture = Image.open(BytesIO(read_picture(file.file).thumbnail))
    page, concepts = server.searcher.by_picture(picture, limit=limit)
    return ByPhotoOut.of(page, concepts=concepts)
