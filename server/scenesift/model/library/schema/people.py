"""Users, their access, and the record of what they did."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Base, Id, Now, link


class User(Base):
    """The row stays when a user is removed, so that their labels and verdicts are still theirs."""

    __tablename__ = "users"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    role: Mapped[str]
    password_hash: Mapped[str | None]
    created_at: Mapped[Now]
    removed_at: Mapped[datetime | None]

    @property
    def has_password(self) -> bool:
        return self.password_hash is not None


class Token(Base):
    __tablename__ = "tokens"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    digest: Mapped[str] = mapped_column(unique=True)
    user_id: Mapped[int] = link("users", index=True)
    label: Mapped[str] = mapped_column(default="")
    created_at: Mapped[Now]
    # Only those that came from signing in expire.
    expires_at: Mapped[datetime | None]

    user: Mapped[User] = relationship(lazy="joined", innerjoin=True)


class Attempt(Base):
    """One try at a password. The name is a digest, since people type passwords there too."""

    __tablename__ = "attempts"
    __table_args__ = (Index(None, "succeeded", "made_at"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    name_digest: Mapped[str] = mapped_column(index=True)
    address: Mapped[str] = mapped_column(index=True)
    succeeded: Mapped[bool] = mapped_column(default=False)
    made_at: Mapped[Now]


class Entry(Base):
    """One change that a person made. It links to nothing, so that it outlives what it names."""

    __tablename__ = "history"
    __table_args__ = (Index(None, "photo_id", "id"), Index(None, "user", "id"), IDS_NEVER_REUSED)

    id: Mapped[Id]
    at: Mapped[Now]
    user: Mapped[str]
    action: Mapped[str]
    photo_id: Mapped[int | None]
    filename: Mapped[str | None]
    details: Mapped[dict[str, Any]] = mapped_column(JSON)


class Reply(Base):
    """The first reply to a write that carried an Idempotency-Key."""

    __tablename__ = "replies"

    user_id: Mapped[int] = link("users", primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    request_digest: Mapped[str]
    status: Mapped[int]
    body: Mapped[str]
    # The photo that it tells of. It is no link, since the key must outlive the photo.
    photo_id: Mapped[int | None] = mapped_column(index=True)
    created_at: Mapped[Now] = mapped_column(index=True)
