"""The kinds of background work, and what happens when a batch of one fails."""

import logging
from collections.abc import Callable

from sqlalchemy.exc import OperationalError

from scenesift.lazy import once
from scenesift.model.features.features import Features
from scenesift.model.library.content.encoding import adopt_features, encode_batch
from scenesift.model.library.content.intake import printable
from scenesift.model.library.content.tiling import adopt_limit, tile_batch
from scenesift.model.library.importing.reading import read_batch
from scenesift.model.library.library import Library
from scenesift.model.library.work import tasks
from scenesift.model.library.work.tasks import Kind
from scenesift.model.retrieval.meanings import Meanings
from scenesift.model.retrieval.teaching.context_trainer import ContextTrainer
from scenesift.model.retrieval.teaching.trained_scores import score_new_photos
from scenesift.model.retrieval.teaching.trainer import Trainer
from scenesift.settings import MOST_TILED

logger = logging.getLogger(__name__)


class Work:
    def __init__(self, library: Library, features: Features, most_tiled: int = MOST_TILED) -> None:
        self._database = library.database
        with library.database.writing() as db:
            adopt_features(db, features)
            tasks.retry_failed(db)
        adopt_limit(library, features.encoder, most_tiled)
        meanings = once(lambda: Meanings(features.encoder))
        self._by_kind: dict[Kind, Callable[[], None]] = {
            Kind.READ: lambda: read_batch(library),
            Kind.ENCODE: lambda: encode_batch(library, features, most_tiled=most_tiled),
            Kind.TRAIN: Trainer(library.database, features, meanings).train_next,
            Kind.CONTEXT: ContextTrainer(library.database, features, meanings).train,
            Kind.SCORE: lambda: score_new_photos(library.database, features),
            Kind.TILE: lambda: tile_batch(library, features.encoder),
        }

    def run(self, kind: Kind) -> None:
        """If the database is lost meanwhile this raises, and the caller releases the batch."""
        try:
            self._by_kind[kind]()
        except Exception as error:
            if isinstance(error, OperationalError) and error.connection_invalidated:
                raise
            logger.exception("Could not %s a batch", kind)
            cause = printable(str(error).strip().partition("\n")[0])
            with self._database.writing() as db:
                tasks.abandon(db, kind, failure=f"Could not {kind}: {cause}")
