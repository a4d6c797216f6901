"""SceneSift's server: photo search for disaster response teams."""
