"""The map's colours, kept quiet so that pins stand out."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Palette:
    land: str
    water: str
    coast: str
    river: str
    border: str
    state: str
    name: str
    # Of layers.
    road: str
    district: str
    district_name: str


LIGHT = Palette(
    land="#EEEFE9",
    water="#A9CDEB",
    coast="#93BBDD",
    river="#B4D3EC",
    border="#9BA3B0",
    state="#CBCED1",
    name="#475569",
    road="#B39B7D",
    district="#9A6FB8",
    district_name="#5E3580",
)
DARK = Palette(
    land="#253144",
    water="#0D1A2E",
    coast="#2F496B",
    river="#2C4A70",
    border="#6B7A92",
    state="#414F65",
    name="#AEBACB",
    road="#85765F",
    district="#A585C9",
    district_name="#D9C5F0",
)
