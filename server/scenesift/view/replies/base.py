"""What all replies share."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

API_ROOT = "/api/v1"


Utc = Annotated[datetime, AfterValidator(lambda time: time.replace(tzinfo=UTC))]


class Out(BaseModel):
    model_config = ConfigDict(from_attributes=True)
