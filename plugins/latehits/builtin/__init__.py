"""Assembles the two built-in pipelines from the settings."""
