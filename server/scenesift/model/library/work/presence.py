"""Which processes and machines are at work on a collection.

A host name and a process id do not name a process: containers share the one and reuse the other.
So each process has a random name too, which PostgreSQL shows beside its connections.
"""

import hashlib
import os
import secrets
import socket
from collections.abc import Iterable

import psutil
from sqlalchemy import text
from sqlalchemy.orm import Session

_THIS_PROCESS = secrets.token_hex(6)


def this_machine() -> str:
    return socket.gethostname()


def this_holder() -> str:
    """Name this process on the leases that it takes."""
    return f"{_THIS_PROCESS} {this_machine()} {os.getpid()}"


def _short(machine: str) -> str:
    # PostgreSQL keeps 63 ASCII characters of a connection's name.
    return hashlib.sha256(os.fsencode(machine)).hexdigest()[:12]


def connection_name() -> str:
    return f"scenesift {_short(this_machine())} {_THIS_PROCESS}"


def _connected(db: Session) -> set[str]:
    """Give the short names of the machines, and the random names of the processes."""
    if db.get_bind().dialect.name == "sqlite":
        return set(connection_name().split())
    names = text("SELECT application_name FROM pg_stat_activity WHERE datname = current_database()")
    return {part for name in db.scalars(names) for part in name.split()}


def _has_ended_here(holder: str) -> bool:
    name, _, pid = holder.rpartition(" ")
    if not name.endswith(this_machine()):
        return False
    try:
        return int(pid) == os.getpid() or psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def ended(db: Session, holders: Iterable[str]) -> list[str]:
    """Pick the holders that are known to be gone."""
    others = [holder for holder in holders if holder != this_holder()]
    if not others or db.get_bind().dialect.name == "sqlite":
        return list(filter(_has_ended_here, others))
    connected = _connected(db)
    return [holder for holder in others if holder.partition(" ")[0] not in connected]


def absent(db: Session, machines: Iterable[str]) -> list[str]:
    """Pick the machines on which nothing has this collection open."""
    connected = _connected(db)
    return [machine for machine in machines if _short(machine) not in connected]
