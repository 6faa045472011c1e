"""A warehouse as the first release left it.

`python -m tests.release.format_1` records it again, by running that release from git's history.
"""

from pathlib import Path

import pyarrow as pa
import yaml

from tests.promise.world import REACHES, day, edge_rows
from tests.release.recording import record
from tests.support import records
from tests.support.events import write_shard
from tests.support.site import Site

RECORDING = Path(__file__).with_suffix(".json.gz")
# Days 0 to 5 are built, day 1 has since expired, and day 6 has failed. Telemetry's 1 to 4 likewise.
EXPIRED, FAILED = 1, 6
VERSIONS = [
    records.record("a", created=-40, inserted=1, battery=1),
    records.record("b", created=2, battery=2),
    records.record("a", 2, created=-35, inserted=3, battery=3),
    records.record("b", 2, created=1, inserted=4, battery=4),
]


def site_in(folder, ga4=(), kind=Site, **blocks):
    return kind(
        folder,
        ga4={**REACHES, "lookback_days": 1, "intraday_schedule": "0 * * * *", **dict(ga4)},
        telemetry={"folder": folder / "devices", "metrics": [{"name": "battery"}]},
        **blocks,
    )


def _live(folder, latehits):
    site = site_in(folder / "site", compiled_dir=folder / "compiled")
    # That release had no such setting.
    settings = yaml.safe_load(site.config.read_text())
    del settings["ga4"]["marts"]
    site.config.write_text(yaml.dump(settings))
    for number in range(FAILED):
        write_shard(site.export, day(number), edge_rows(number), format="json")
    (site.export / f"events_{day(FAILED):%Y%m%d}.json").write_text("torn")
    latehits(site, "reprocess", day(0), day(FAILED - 1))
    latehits(site, "reprocess", day(FAILED), day(FAILED), status=1)
    (site.export / f"events_{day(EXPIRED):%Y%m%d}.json").unlink()

    devices, telemetry = site.folder / "devices", ("--pipeline", "telemetry")
    for number, version in enumerate(VERSIONS[:3], 1):
        records.write_json(devices / f"{number}.json", [version])
    latehits(site, "reprocess", records.day(1), records.day(3), *telemetry)
    lacking = pa.schema([("inserted_at", pa.timestamp("us", "UTC"))])
    records.write_parquet(devices / "4.parquet", VERSIONS[3:], lacking)
    latehits(site, "reprocess", records.day(4), records.day(4), *telemetry, status=1)
    for name in ("1.json", "4.parquet"):
        (devices / name).unlink()
    return site


if __name__ == "__main__":
    record(RECORDING, "a8116f0", _live)
