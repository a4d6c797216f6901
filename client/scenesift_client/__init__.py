"""SceneSift's client: a typed API client and the tablet app."""
