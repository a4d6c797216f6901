"""Settings, from SCENESIFT_* environment variables or a .env file."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


class Settings(BaseSettings):
    """Each field is documented in docs/settings.md."""

    model_config = SettingsConfigDict(
        env_prefix="SCENESIFT_", env_file=".env", env_ignore_empty=True, extra="ignore"
    )

    home: Path = user_data_path("scenesift", appauthor=False)
    cache: Path = user_cache_path("scenesift", appauthor=False)
    database_url: str | None = None
    storage_url: str | None = None
    url: str | None = None
    token: str | None = Field(default=None, repr=False)
    model_folder: Path | None = None
    detector_features: Literal["encoder", "classic"] = "encoder"
    tiles: str | None = None
    tiles_attribution: str | None = None

    @field_validator("home", "cache", "model_folder")
    @classmethod
    def _make_absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @property
    def token_file(self) -> Path:
        return self.home / "token"
