"""A whole collection as one archive, which either database and any store can take back."""

from scenesift.model.library.backup.restoring import restore
from scenesift.model.library.backup.saving import back_up
from scenesift.model.library.backup.tape import Summary, is_backup, read_header

__all__ = ["Summary", "back_up", "is_backup", "read_header", "restore"]
