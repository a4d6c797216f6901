"""Map layers, and their polygons."""

from sqlalchemy.orm import Mapped, mapped_column

from scenesift.model.library.schema.base import IDS_NEVER_REUSED, Author, Base, Id, Now, link


class Layer(Base):
    """A GeoJSON file that is drawn on the map. `content` is its features, gzipped."""

    __tablename__ = "layers"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    name: Mapped[str]
    features: Mapped[int]
    districts: Mapped[int]
    content: Mapped[bytes] = mapped_column(deferred=True)
    added_by: Mapped[Author]
    added_at: Mapped[Now]


class District(Base):
    """A layer's polygon, as WKB. West is greater than east where it crosses 180°."""

    __tablename__ = "districts"
    __table_args__ = IDS_NEVER_REUSED

    id: Mapped[Id]
    layer_id: Mapped[int] = link("layers", index=True)
    name: Mapped[str]
    west: Mapped[float]
    south: Mapped[float]
    east: Mapped[float]
    north: Mapped[float]
    shape: Mapped[bytes] = mapped_column(deferred=True)
