"""Finds the folders that ship with latehits."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def resource(name: str) -> Path:
    """`dbt`, `dags` or `include`: inside an installed package, and at the root of a checkout."""
    bundled = _PACKAGE / "bundled"
    return (bundled if bundled.is_dir() else _PACKAGE.parents[1]) / name
