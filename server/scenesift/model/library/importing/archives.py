"""Zip archives, whose faults are a file's like any other."""

from functools import partial

from scenesift.errors import UnreadableFileError
from scenesift_client import archives

load_archive = partial(archives.load_archive, fault=UnreadableFileError)
