"""What the screens show and do, without Kivy. Only the UI thread touches these objects."""
