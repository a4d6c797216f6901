"""The token in a home, by which its commands and its app act as the built-in user.

Whoever can open the database can do anything already, so each home may give itself one.
"""

import os
import tempfile
from pathlib import Path

from sqlalchemy.orm import Session

from scenesift.model.library.database import Database
from scenesift.model.library.people import accounts, history, tokens
from scenesift.model.library.work.presence import this_machine

OWNER = "admin"


def _is_right(db: Session, file: Path) -> bool:
    if accounts.find_user(db, OWNER, or_removed=True).removed_at:
        return not file.exists()
    try:
        token = tokens.find_token(db, file.read_text(errors="replace").strip())
    except FileNotFoundError:
        return False
    return token is not None and token.user.name == OWNER


def renew(database: Database, file: Path) -> None:
    """Replace a token that is lost, revoked or another database's. An old one is never revived."""
    with database.reading() as db:
        if _is_right(db, file):
            return
    with database.writing() as db:
        # Another process may have done this while this one waited for its turn.
        if _is_right(db, file):
            return
        owner = accounts.find_user(db, OWNER, or_removed=True)
        if owner.removed_at:
            file.unlink()
            return
        with history.recording(db, "add_token", user=owner):
            history.note(db, name=OWNER)
            _, secret = tokens.issue(db, owner, label=f"the home on {this_machine()}")
        # This file is private from its creation, and no reader sees half of it.
        descriptor, written = tempfile.mkstemp(dir=file.parent, prefix="token-")
        try:
            with os.fdopen(descriptor, "w") as private:
                private.write(secret)
            Path(written).replace(file)
        finally:
            Path(written).unlink(missing_ok=True)
