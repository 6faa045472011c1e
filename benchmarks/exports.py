"""Larger exports made from a given one, whose copies differ in their ids."""

from pathlib import Path

import duckdb

from latehits.dates import ONE_DAY, DateRange
from latehits.errors import BadInput
from latehits.sources.export_folder import ExportFolder

_MICROS_PER_DAY = 86_400_000_000


def days_of(export: Path) -> DateRange:
    shards = ExportFolder(export).shards()
    if not shards or not all(
        each.files and (export / each.name).is_file() and each.name.endswith(".parquet")
        for each in shards.values()
    ):
        raise BadInput(f"The benchmarks need Parquet files. Name a folder of them, not {export}.")
    return DateRange.spanning(shards)


def with_more_events(export: Path, folder: Path, times: int) -> Path:
    for day in days_of(export):
        for copy in range(times):
            _copy(export, f"{day:%Y%m%d}", folder / f"events_{day:%Y%m%d}-{copy}.parquet", copy, 0)
    return folder


def with_more_days(export: Path, folder: Path, days: int) -> Path:
    """The export repeated back in time, to so many days."""
    original = days_of(export)
    for day in DateRange(original.end - (days - 1) * ONE_DAY, original.end):
        copy = (original.end - day).days // len(original)
        back = copy * len(original)
        source = f"{day + back * ONE_DAY:%Y%m%d}"
        _copy(export, source, folder / f"events_{day:%Y%m%d}.parquet", copy, back)
    return folder


def _copy(export: Path, suffix: str, target: Path, copy: int, days_back: int) -> None:
    target.parent.mkdir(exist_ok=True)
    if files := [str(file) for file in export.glob(f"events_{suffix}*.parquet")]:
        with duckdb.connect() as database:
            database.read_parquet(files).select(
                f"""* replace (
                    user_pseudo_id || '-{copy}' as user_pseudo_id,
                    event_timestamp - {days_back * _MICROS_PER_DAY} as event_timestamp
                )"""
            ).write_parquet(str(target))
