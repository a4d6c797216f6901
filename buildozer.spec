# The Android app: `buildozer android debug`. This build is untested; see docs/field.md.

[app]
title = SceneSift
package.name = scenesift
package.domain = org.scenesift
version = 0.1.0
source.dir = client
source.include_exts = py

# What these need in turn is listed too. tests/app/test_android.py runs the app on this list alone.
requirements = python3,sqlite3,openssl,kivy,filetype,pygments,httpx,httpcore,h11,anyio,idna,certifi,typing-extensions,cattrs,attrs,platformdirs,fonticon-materialdesignicons7,noto-cjk-sans-jp-regular

orientation = landscape, portrait, landscape-reverse, portrait-reverse
fullscreen = 0
android.archs = arm64-v8a
android.minapi = 26
android.permissions = INTERNET, READ_EXTERNAL_STORAGE, READ_MEDIA_IMAGES, READ_MEDIA_VIDEO, ACCESS_MEDIA_LOCATION
# The app's folder holds a token and disaster photos, which must not go to a cloud backup.
android.allow_backup = False

[buildozer]
log_level = 2
