"""What search is timed against: a bare Faiss flat scan, and pgvector's HNSW index."""

import faiss
import numpy as np
from sqlalchemy import text
from sqlalchemy.orm import Session

from benchmarks.stopwatch import Stopwatch
from scenesift.model.features.layers import Floats
from scenesift.model.library.library import open_library
from scenesift.settings import Settings

TOP = 100
# The share of the photos that each filter keeps.
_FILTERS = {"two_thirds": 2 / 3, "a_hundredth": 0.01}


def exact_top(vectors: Floats, weights: Floats) -> set[int]:
    """Give the ids of the best photos. Row 0 is no photo."""
    return set((np.argsort(vectors[1:] @ weights)[-TOP:] + 1).tolist())


def time_faiss(watch: Stopwatch, vectors: Floats, queries: Floats) -> None:
    flat = faiss.IndexFlatIP(vectors.shape[1])
    flat.add(vectors)
    for query in queries:
        with watch.timing("faiss_flat"):
            flat.search(query[None], TOP)


def _literal(vector: Floats) -> str:
    return str(vector.astype(float).round(5).tolist())


def _load(db: Session, vectors: Floats) -> None:
    db.execute(text("CREATE EXTENSION vector"))
    db.execute(text(f"CREATE TABLE peer (id int, v halfvec({vectors.shape[1]}))"))
    cursor = db.connection().connection.cursor()
    with cursor.copy("COPY peer FROM STDIN") as copy:
        for row in enumerate(map(_literal, vectors[1:]), 1):
            copy.write_row(row)


def time_pgvector(watch: Stopwatch, settings: Settings, vectors: Floats, queries: Floats) -> None:
    """Use its default index, and the iterative scan that its manual advises under filters."""
    with open_library(settings).database.writing() as db:
        _load(db, vectors)
        db.execute(text("SET LOCAL maintenance_work_mem = '2GB'"))
        with watch.timing("pgvector_build"):
            db.execute(text("CREATE INDEX ON peer USING hnsw (v halfvec_ip_ops)"))
        db.execute(text(f"SET LOCAL hnsw.ef_search = {2 * TOP}"))
        db.execute(text("SET LOCAL hnsw.iterative_scan = relaxed_order"))
        nearest = text(
            f"SELECT id FROM peer WHERE id < :end ORDER BY v <#> CAST(:q AS halfvec) LIMIT {TOP}"
        )
        for name, share in _FILTERS.items():
            end, overlaps = int(share * len(vectors)), []
            for query in queries:
                with watch.timing(f"pgvector_{name}"):
                    found = set(db.scalars(nearest, {"end": end, "q": _literal(query)}))
                overlaps.append(len(found & exact_top(vectors[:end], query)))
            watch.figures[f"pgvector_{name}_top_100_found"] = float(np.mean(overlaps))
        db.rollback()
