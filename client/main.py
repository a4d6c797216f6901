"""Where Buildozer's Android package starts."""

import os
from importlib import import_module

from scenesift_client.app.__main__ import main

if "ANDROID_ARGUMENT" in os.environ:
    # Before 3.13 Python calls Android "linux", where the app would ask SDL for X11.
    os.environ["SDL_VIDEODRIVER"] = "Android"
    # Without the last of these, Android strips positions from the photos that the app reads.
    wanted = "READ_EXTERNAL_STORAGE READ_MEDIA_IMAGES READ_MEDIA_VIDEO ACCESS_MEDIA_LOCATION"
    permissions = [f"android.permission.{name}" for name in wanted.split()]
    import_module("android.permissions").request_permissions(permissions)

main()
