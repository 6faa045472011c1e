"""Prints each figure of docs/performance.md, with both sides of a ratio measured in this run."""

import argparse
import sys
import tempfile
from datetime import date
from pathlib import Path

from benchmarks.measures import Measures
from latehits.demo.export import write_export
from latehits.errors import LatehitsError

NAMES = [
    "reprocess", "publishing", "unchanged", "startup", "edit", "scheduler", "snowplow", "events",
    "days", "bytes", "telemetry",
]  # fmt: skip


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--export", type=Path, help="Parquet shards to use, not generated ones")
    parser.add_argument("only", nargs="*", help=f"some of: {' '.join(NAMES)}")
    arguments = parser.parse_args()
    if unknown := set(arguments.only) - set(NAMES):
        parser.error(f"no such measure: {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as scratch:
        export = arguments.export.resolve() if arguments.export else Path(scratch, "export")
        if not arguments.export:
            write_export(export, date(2025, 1, 1), date(2025, 1, 30), sessions_per_day=3500)
        measures = Measures(export, Path(scratch))
        for name in arguments.only or NAMES:
            for row in getattr(measures, name)():
                print(row, flush=True)


if __name__ == "__main__":
    try:
        main()
    except LatehitsError as error:
        sys.exit(f"Error: {error}")
