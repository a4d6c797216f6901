from tests.server.conftest import settings, site

__all__ = ["settings", "site"]
