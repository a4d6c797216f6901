"""The log, as text or as JSON lines, on standard error."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from scenesift.settings import Settings

# Nothing here logs a secret, but a library's error may quote an address or a header.
_SECRETS = re.compile(r"(://[^\s:/]*:)[^\s/]+(?=@)|(Bearer )[\w.~+/=-]+|(://[^\s?]+\?)[^\s'\"]+")


def _redact(text: str) -> str:
    return _SECRETS.sub(r"\1\2\3***", text)


class _Text(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _redact(super().format(record))


class _JsonLines(logging.Formatter):
    """Adds whatever was logged as `extra={"fields": {...}}`."""

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "pid": record.process,
            "message": _redact(record.getMessage()),
            **getattr(record, "fields", {}),
        }
        if record.exc_info:
            line["exception"] = _redact(self.formatException(record.exc_info))
        return json.dumps(line)


def configure_logging(settings: "Settings | None" = None) -> None:
    """Log warnings as text, until this is called again with settings that say otherwise."""
    as_json = settings is not None and settings.log_format == "json"
    handler = logging.StreamHandler()
    handler.setFormatter(
        _JsonLines() if as_json else _Text("%(asctime)s %(levelname)s %(message)s")
    )
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(as_json)
    # Libraries stay at warnings, since below that they log addresses and statements.
    level = (settings and settings.log_level) or ("info" if as_json else "warning")
    logging.getLogger("scenesift").setLevel(level.upper())
