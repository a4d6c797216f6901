"""What all tables share."""

from datetime import UTC, datetime
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, mapped_column


def now() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)


def link(table: str, on_delete: str = "CASCADE", **options: Any) -> Any:
    return mapped_column(ForeignKey(f"{table}.id", ondelete=on_delete), **options)


Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[datetime, mapped_column(default=now)]
Author = Annotated[int | None, link("users", "SET NULL")]
# SQLite would otherwise hand a deleted row's id to the next one.
IDS_NEVER_REUSED = {"sqlite_autoincrement": True}


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {str: Text, float: Double, list[str]: JSON}
