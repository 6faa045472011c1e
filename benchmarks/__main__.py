"""Prints each figure of docs/performance.md, with both sides of a ratio measured in this run."""

import argparse
import sys
import tempfile
from datetime import date
from pathlib import Path

from benchmarks.timing import Row, Timings
from latehits.demo.export import write_export
from latehits.errors import LatehitsError

TIMED = [
    "reprocess",
    "publishing",
    "unchanged",
    "startup",
    "edit",
    "scheduler",
    "snowplow",
    "events",
    "days",
]


def line(row: Row) -> str:
    figure, text = row.value, f"{row.value:.2f} {row.unit}"
    if row.against:
        figure = row.value / row.against
        text = f"{figure:.2f}x ({text} / {row.against:.2f} {row.unit})"
    verdict = ""
    if row.target:
        verdict = f"target {row.target:g}: {'met' if figure <= row.target else 'MISSED'}"
    return f"{row.name:48}{text:34}{verdict}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--export", type=Path, help="Parquet shards to use, not generated ones")
    parser.add_argument("only", nargs="*", help=f"some of: {' '.join(TIMED)} bytes")
    arguments = parser.parse_args()
    chosen = arguments.only or [*TIMED, "bytes"]
    if unknown := set(chosen) - {*TIMED, "bytes"}:
        parser.error(f"no such measure: {', '.join(unknown)}")

    if timed := [name for name in chosen if name in TIMED]:
        with tempfile.TemporaryDirectory() as scratch:
            export = arguments.export.resolve() if arguments.export else Path(scratch, "export")
            if not arguments.export:
                write_export(export, date(2025, 1, 1), date(2025, 1, 30), sessions_per_day=3500)
            timings = Timings(export, Path(scratch))
            for name in timed:
                for row in getattr(timings, name)():
                    print(line(row), flush=True)
    if "bytes" in chosen:
        from benchmarks import billing  # Slow to import.

        print(billing.describe(billing.measure(arguments.export and arguments.export.resolve())))


if __name__ == "__main__":
    try:
        main()
    except LatehitsError as error:
        sys.exit(f"Error: {error}")
