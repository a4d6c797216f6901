"""The overview's colours, kept quiet so that pins stand out."""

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


LIGHT = Palette(
    land="#EEEFE9",
    water="#A9CDEB",
    coast="#93BBDD",
    river="#B4D3EC",
    border="#9BA3B0",
    state="#CBCED1",
    name="#475569",
)
DARK = Palette(
    land="#253144",
    water="#0D1A2E",
    coast="#2F496B",
    river="#2C4A70",
    border="#6B7A92",
    state="#414F65",
    name="#AEBACB",
)
