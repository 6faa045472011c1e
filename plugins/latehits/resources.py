"""Finds the folders that ship with latehits."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def resource(name: str) -> Path:
    """Such as `dbt`: inside an installed package, and at the root of a checkout."""
    bundled = _PACKAGE / "bundled"
    return (bundled if bundled.is_dir() else _PACKAGE.parents[1]) / name
