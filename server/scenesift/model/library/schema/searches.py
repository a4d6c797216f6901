"""Saved searches, and what each user has seen of them."""

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Author, Base, Id, Now, link


class SavedSearch(Base):
    __tablename__ = "saved_searches"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    name: Mapped[str]
    key: Mapped[str] = mapped_column(unique=True)
    # Query parameters, as `GET /search` takes them.
    filters: Mapped[dict[str, str]] = mapped_column(JSON)
    saved_by: Mapped[Author]
    saved_at: Mapped[Now]


class Opening(Base):
    """What a saved search had found by the time a user opened it, or with no user, was saved."""

    __tablename__ = "openings"
    __table_args__ = (Index(None, "saved_search_id", "user_id"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    saved_search_id: Mapped[int] = link("saved_searches")
    user_id: Mapped[int | None] = link("users")
    # One bit for each photo id, compressed.
    seen: Mapped[bytes]
    opened_at: Mapped[Now]
