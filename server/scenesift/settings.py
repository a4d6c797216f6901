"""Settings, from SCENESIFT_* environment variables or a .env file."""

from pathlib import Path
from typing import Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from scenesift.errors import NotSignedInError

# Their tiles take 1.2 GB in each API process.
MOST_TILED = 100_000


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
    closer_look_photos: int = Field(default=MOST_TILED, ge=0)
    tiles: str | None = None
    tiles_attribution: str | None = None
    log_format: Literal["text", "json"] = "text"
    log_level: Literal["info", "warning", "error"] | None = None
    metrics_token: str | None = Field(default=None, min_length=16, repr=False)

    @field_validator("home", "cache", "model_folder")
    @classmethod
    def _make_absolute(cls, path: Path | None) -> Path | None:
        return path and path.expanduser().resolve()

    @property
    def token_file(self) -> Path:
        return self.home / "token"

    def home_token(self) -> str:
        if not self.token_file.exists():
            raise NotSignedInError(
                f"{self.token_file} is missing, as it is once the user admin has been removed. "
                "Set SCENESIFT_URL and SCENESIFT_TOKEN."
            )
        return self.token_file.read_text().strip()
