"""Limits on guessing passwords, kept in the database so that they hold across processes."""

import hashlib
import ipaddress
import math
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from scenesift.errors import TooManyAttemptsError
from scenesift.model.library.schema import Attempt, now

WINDOW = timedelta(minutes=15)
# Failures within the window. A whole team may share one address.
MAX_FOR_NAME_AT_ADDRESS, MAX_AT_ADDRESS, MAX_FOR_NAME = 5, 100, 30
FAMILIAR_FOR = timedelta(days=180)


def _digest(name: str) -> str:
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()


def _network(address: str) -> str:
    """One IPv6 subscriber has a whole /64."""
    try:
        six = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(six.ipv4_mapped or ipaddress.IPv6Network((int(six), 64), strict=False))


def _key(name: str, address: str) -> dict[str, str]:
    return {"name_digest": _digest(name), "address": _network(address)}


def check(db: Session, name: str, address: str) -> None:
    """Refuse if a limit is reached. Whether anyone has this name plays no part."""
    key = _key(name, address)
    limits = [
        (MAX_FOR_NAME_AT_ADDRESS, "for one name from one address", key),
        (MAX_AT_ADDRESS, "from one address", {"address": key["address"]}),
    ]
    # Strangers' guesses never shut users out of the places where they have signed in before.
    if db.scalar(select(Attempt.id).filter_by(**key, succeeded=True)) is None:
        limits.append((MAX_FOR_NAME, "for one name", {"name_digest": key["name_digest"]}))
    waits = []
    for limit, scope, where in limits:
        failures = select(Attempt.made_at).filter_by(**where, succeeded=False)
        oldest = db.scalar(failures.order_by(Attempt.made_at.desc()).offset(limit - 1).limit(1))
        if oldest and (seconds := math.ceil((oldest + WINDOW - now()).total_seconds())) > 0:
            waits.append((seconds, limit, scope))
    if waits:
        seconds, limit, scope = max(waits)
        raise TooManyAttemptsError(
            f"The limit is {limit} wrong passwords in {WINDOW.seconds // 60} minutes {scope}. "
            f"Try again in {math.ceil(seconds / 60)} min.",
            seconds,
        )


def begin(db: Session, name: str, address: str) -> None:
    """Count a failure in advance, so that guesses sent together cannot all slip under a limit."""
    check(db, name, address)
    for succeeded, kept in ((False, WINDOW), (True, FAMILIAR_FOR)):
        db.execute(
            delete(Attempt).filter_by(succeeded=succeeded).where(Attempt.made_at < now() - kept)
        )
    db.add(Attempt(**_key(name, address)))


def succeed(db: Session, name: str, address: str) -> None:
    db.execute(delete(Attempt).filter_by(**_key(name, address)))
    db.add(Attempt(**_key(name, address), succeeded=True))


def forgive(db: Session, name: str) -> None:
    db.execute(delete(Attempt).filter_by(name_digest=_digest(name), succeeded=False))
