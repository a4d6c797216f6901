"""An atlas over made-up positions, with no database."""

from datetime import datetime

import numpy as np

from scenesift.model.retrieval.memory.atlas import Atlas
from scenesift.model.retrieval.memory.columns import Columns, wall_clock_seconds

START = datetime(2024, 5, 14)


class Scene:
    def __init__(self):
        self.columns = Columns()
        self.atlas = Atlas(self.columns)

    def put(self, latitudes, longitudes, ids=None):
        """Add photos, or move those of `ids`. Each was taken its id in seconds after `START`."""
        columns = self.columns
        if ids is None:
            ids = len(columns.exists) + np.arange(len(latitudes))
            columns.grow(len(columns.exists) + len(ids))
        columns.exists[ids] = True
        columns.latitude[ids], columns.longitude[ids] = latitudes, longitudes
        columns.local_seconds[ids] = wall_clock_seconds(START) + ids
        columns.utc_seconds[ids] = np.nan
        self.atlas.update(ids)
        return ids


def scatter(random, centre, degrees, count):
    """Give latitudes and longitudes, which wrap at 180°."""
    latitudes, longitudes = random.normal(centre, degrees, (count, 2)).T
    return latitudes.clip(-90, 90), (longitudes + 180) % 360 - 180
