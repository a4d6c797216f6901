"""The filters that come from the team's work: marks, review, arrival, batch and district."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from scenesift_client.api import Damage, Search
from scenesift_client.app.state.search.dates import ANY_TIME, Period, Recent, instants
from scenesift_client.app.state.wording import DAMAGE, damage_text

ARRIVALS = (
    ANY_TIME,
    Recent("Last hour", timedelta(hours=1)),
    Recent("Last 24 h", timedelta(hours=24)),
)


class Named(NamedTuple):
    id: int
    name: str


@dataclass(frozen=True)
class Filters:
    priority: bool | None = None
    damage: tuple[Damage, ...] = ()
    confirmed: bool | None = None
    reviewed: bool | None = None
    arrived: Period = ANY_TIME
    batch: Named | None = None
    district: Named | None = None
    new_since: str | None = None

    def narrow(self, search: Search, now: datetime) -> Search:
        arrived_from, arrived_to = instants(self.arrived, now)
        return replace(
            search,
            priority=self.priority,
            damage=self.damage,
            confirmed=self.confirmed,
            reviewed=self.reviewed,
            arrived_from=arrived_from,
            arrived_to=arrived_to,
            batch=self.batch.id if self.batch else None,
            district=self.district.id if self.district else None,
            new_since=self.new_since,
        )

    def labels(self) -> dict[str, str]:
        """Put each filter that is set into words, by the name of its field."""
        words = {
            "new_since": "New since last opened",
            "district": self.district.name if self.district else "",
            "priority": "Priority" if self.priority else "Not priority",
            "damage": damage_text(self.damage),
            "confirmed": "Confirmed only" if self.confirmed else "Not confirmed",
            "reviewed": "Reviewed" if self.reviewed else "Not yet reviewed",
            "arrived": f"Arrived: {self.arrived.label}",
            "batch": self.batch.name if self.batch else "",
        }
        return {name: text for name, text in words.items() if self.without(name) != self}

    def without(self, name: str) -> "Filters":
        return replace(self, **{name: getattr(NO_FILTERS, name)})

    def toggled(self, name: str, value: Any) -> "Filters":
        on = getattr(self, name) == value
        return self.without(name) if on else replace(self, **{name: value})

    def toggled_grade(self, grade: Damage) -> "Filters":
        chosen = set(self.damage) ^ {grade}
        return replace(self, damage=tuple(each for each in DAMAGE if each in chosen))


NO_FILTERS = Filters()
