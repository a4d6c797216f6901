"""Routes that say how the server and its imports are doing."""

from scenesift.controller.api.guard import guarded_router, open_router
from scenesift.controller.api.services import Server
from scenesift.controller.inputs import RowId
from scenesift.model.library.changes import collection
from scenesift.model.library.importing import imports
from scenesift.model.library.work.status import Status, read_status
from scenesift.view.replies.status import HealthOut, ImportOut

public_router = open_router("status")
router = guarded_router("status")


@public_router.get("/health")
def health(server: Server) -> HealthOut:
    """Answer 200 when searches can be answered."""
    with server.library.database.reading() as db:
        collection(db)
    return HealthOut()


@router.get("/status")
def get_status(server: Server) -> Status:
    with server.library.database.reading() as db:
        return read_status(db)


@router.get("/imports/{import_id}")
def get_import(import_id: RowId, server: Server) -> ImportOut:
    """Say what an import has added and skipped so far."""
    with server.library.database.reading() as db:
        return ImportOut.model_validate(imports.report(db, import_id))
