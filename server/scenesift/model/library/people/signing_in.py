"""Proving who you are with a password."""

from datetime import timedelta

from scenesift.errors import NotSignedInError
from scenesift.model.library.database import Database
from scenesift.model.library.people import accounts, attempts, history, passwords, tokens
from scenesift.model.library.schema import Token, User

# Longer than a deployment, so that a tablet's unsent work is not stranded in the field.
LIFETIME = timedelta(days=90)


def try_password(database: Database, name: str, password: str, *, address: str) -> User | None:
    """Give the user if the password is theirs. A wrong one counts against the limits."""
    name = accounts.fold_name(name)
    # A refusal waits neither for a hash nor for the writers.
    with database.reading() as db:
        attempts.check(db, name, address)
    with passwords.turn():
        with database.writing() as db:
            attempts.begin(db, name, address)
            user = accounts.named(db, name)
        if not passwords.matches(password, user.password_hash if user else None):
            return None
        with database.writing() as db:
            attempts.succeed(db, name, address)
    return user


def sign_in(database: Database, name: str, password: str, *, address: str) -> tuple[Token, str]:
    if proven := try_password(database, name, password, address=address):
        with database.writing() as db:
            user = db.get_one(User, proven.id)
            # They may have been removed, or given a new password, while the old one was checked.
            if user.password_hash == proven.password_hash:
                with history.recording(db, "sign_in", user=user):
                    label = f"signed in from {address}"
                    history.note(db, address=address)
                    return tokens.issue(db, user, label=label, lifetime=LIFETIME)
    raise NotSignedInError("The name or the password is wrong.")
