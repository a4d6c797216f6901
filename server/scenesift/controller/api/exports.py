"""Routes that hand a search's results on as a file."""

from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import Query, Response
from fastapi.responses import StreamingResponse

from scenesift.controller.api.guard import guarded_router
from scenesift.controller.api.services import Server
from scenesift.controller.inputs import DistrictFields, SearchFields
from scenesift.model.retrieval.search.results import Results
from scenesift.view.exports import FORMATS, export

router = guarded_router("export")


class ExportFields(SearchFields):
    format: Literal["geojson", "kmz", "csv", "zip"]


def _headers(results: Results, extension: str) -> dict[str, str]:
    name = f"scenesift-{datetime.now(UTC):%Y%m%d-%H%M}.{extension}"
    return {
        "Content-Disposition": f'attachment; filename="{name}"',
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
        "SceneSift-Total": str(len(results)),
        "SceneSift-Unlocated": str(results.unlocated),
    }


@router.get("/export", response_class=Response)
def get_export(fields: Annotated[ExportFields, Query()], server: Server) -> Response:
    """Every match in one file. The header SceneSift-Unlocated counts those with no position."""
    results = Results(server.library, server.searcher, fields.search())
    return StreamingResponse(
        export(results, fields.format),
        headers=_headers(results, fields.format),
        media_type=FORMATS[fields.format].media_type,
    )


@router.get("/report", response_class=Response)
def get_report(fields: Annotated[DistrictFields, Query()], server: Server) -> Response:
    """A situation report on the matches, as a PDF."""
    from scenesift.view.report import write_report

    results = Results(server.library, server.searcher, fields.search())
    report = write_report(results, server.base_maps.in_use(server.library.database), fields.layer)
    return Response(report, headers=_headers(results, "pdf"), media_type="application/pdf")
