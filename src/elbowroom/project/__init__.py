"""A project on disk: its paths, stages, commands and template."""
