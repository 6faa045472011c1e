"""A warehouse as the first release left it, with its sources.

`python -m tests.release.format_1` records it again, by running that release from git's history.
"""

import gzip
import json
import os
import subprocess
import tempfile
from pathlib import Path

import duckdb
import pyarrow as pa

from tests.promise.world import REACHES, day, edge_rows
from tests.support import records
from tests.support.events import write_shard
from tests.support.site import Site

RELEASE = "a8116f0"
HERE = Path(__file__).parent
RECORDED = HERE / "format_1.json.gz"
# Days 0 to 5 are built, day 1 has since expired, and day 6 has failed. Telemetry's 1 to 4 likewise.
EXPIRED, FAILED = 1, 6
VERSIONS = [
    records.record("a", created=-40, inserted=1, battery=1),
    records.record("b", created=2, battery=2),
    records.record("a", 2, created=-35, inserted=3, battery=3),
    records.record("b", 2, created=1, inserted=4, battery=4),
]
_MODIFIED_AT = 1_700_000_000


def site_in(folder, **blocks):
    folder = Path(folder)
    return Site(
        folder,
        ga4={**REACHES, "lookback_days": 1, "intraday_schedule": "0 * * * *"},
        telemetry={"folder": folder / "devices", "metrics": [{"name": "battery"}]},
        **blocks,
    )


def restored(folder):
    site, recorded = site_in(folder), json.loads(gzip.decompress(RECORDED.read_bytes()))
    for name, text in recorded["files"].items():
        (site.folder / name).parent.mkdir(exist_ok=True)
        (site.folder / name).write_text(text)
        os.utime(site.folder / name, (0, _MODIFIED_AT))
    with duckdb.connect(site.warehouse) as database:
        for name, table in recorded["tables"].items():
            database.execute(table["sql"])
            rows, types = json.dumps(table["rows"]).replace("'", "''"), json.dumps([table["types"]])
            database.execute(
                f"insert into {name} select row.* from"
                f" (select unnest(from_json_strict('{rows}', '{types}')) as row)"
            )
    return site


def _run_release(site, source):
    environment = os.environ | {"PYTHONPATH": str(source / "plugins"), "LOGNAME": "analyst"}

    def latehits(*arguments, status=0):
        assert subprocess.run(site.command(*arguments), env=environment).returncode == status

    for number in range(FAILED):
        os.utime(
            *write_shard(site.export, day(number), edge_rows(number), format="json"),
            (0, _MODIFIED_AT),
        )
    (torn := site.export / f"events_{day(FAILED):%Y%m%d}.json").write_text("torn")
    os.utime(torn, (0, _MODIFIED_AT))
    latehits("reprocess", day(0), day(FAILED - 1))
    latehits("reprocess", day(FAILED), day(FAILED), status=1)
    (site.export / f"events_{day(EXPIRED):%Y%m%d}.json").unlink()

    devices = site.folder / "devices"
    for number, version in enumerate(VERSIONS[:3], 1):
        records.write_json(devices / f"{number}.json", [version])
    latehits("reprocess", records.day(1), records.day(3), "--pipeline", "telemetry")
    lacking = pa.schema([("inserted_at", pa.timestamp("us", "UTC"))])
    records.write_parquet(devices / "4.parquet", VERSIONS[3:], lacking)
    latehits("reprocess", records.day(4), records.day(4), "--pipeline", "telemetry", status=1)
    for name in ("1.json", "4.parquet"):
        (devices / name).unlink()


def _record(folder):
    source, site = folder / "source", site_in(folder / "site", compiled_dir=folder / "compiled")
    source.mkdir()
    archive = subprocess.run(["git", "archive", RELEASE], capture_output=True, check=True)
    subprocess.run(["tar", "-xC", source], input=archive.stdout, check=True)
    _run_release(site, source)
    tables = {}
    for table in site.rows("select table_name as name, sql from duckdb_tables() order by 1"):
        rows = site.rows(f"select to_json(t) as row from {table['name']} as t order by 1")
        columns = site.rows(f"describe {table['name']}")
        tables[table["name"]] = {
            "sql": table["sql"],
            "types": {each["column_name"]: each["column_type"] for each in columns},
            "rows": [json.loads(each["row"]) for each in rows],
        }
    files = {str(f.relative_to(site.folder)): f.read_text() for f in site.folder.glob("*/*.json")}
    text = json.dumps({"files": files, "tables": tables}).replace(str(folder), "")
    RECORDED.write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        _record(Path(scratch))
