"""Applying all of a search's filters, with those that need the database."""

import numpy as np
from sqlalchemy.orm import Session

from scenesift.errors import NotFoundError
from scenesift.model.library.batches.records import find_batch
from scenesift.model.library.content import photos, reviews, saved_searches
from scenesift.model.library.schema import Verdict
from scenesift.model.retrieval.memory.columns import Mask
from scenesift.model.retrieval.memory.index import Index
from scenesift.model.retrieval.memory.scan import CONFIRMED, Scores
from scenesift.model.retrieval.search.districts import in_district
from scenesift.model.retrieval.search.filters import Search, passing


def selected(db: Session, index: Index, search: Search) -> Mask:
    """Mark the photos that pass the filters, whether or not they match the query."""
    mask = passing(index.columns, search)
    if search.incident is not None:
        incident = photos.find_incident(db, search.incident)
        if incident is None:
            raise NotFoundError(f'No incident is called "{search.incident}".')
        mask &= index.incidents.get(incident.id, False)
    if search.district is not None:
        mask &= in_district(db, index, search.district)
    if search.batch is not None:
        find_batch(db, search.batch)
    if search.reviewed is not None:
        reviewed = index.columns.marked(slice(None))
        reviewed[reviews.answered(db)] = reviewed[index.verdicts.photos()] = True
        mask &= reviewed == search.reviewed
    return mask


def keep_as_asked(
    db: Session, index: Index, search: Search, wanted: Mask, scores: Scores | None
) -> None:
    """Apply to `wanted` the filters that are about matches, which leave `searched` as it is."""
    if search.confirmed is not None:
        if scores is None:
            confirmed = np.zeros(len(wanted), bool)
            confirmed[reviews.labelled_as_anything(db)] = True
            confirmed[index.verdicts.photos(Verdict.UP)] = True
        else:
            confirmed = scores == CONFIRMED
        wanted &= confirmed == search.confirmed
    if search.new_since is not None:
        wanted &= ~saved_searches.seen_by(db, search.new_since, len(wanted))
