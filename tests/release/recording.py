"""Keeps a warehouse that a release has written, with its sources, in one small file."""

import gzip
import json
import os
import shlex
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import duckdb

from latehits.run.status import status_of
from tests.cli.calling import latehits

# Files are told apart by their size and modified time.
MODIFIED_AT = 1_700_000_000
_STAMPS = "format_version", "updated_at"
_LEDGER = "batches", "ledger", "loads", "checks", "targets", "publications", "erasures"


def restore(recording, site):
    """The ledger's times move up, as if the release had last run a minute ago."""
    recorded = json.loads(gzip.decompress(recording.read_bytes()))
    for name, text in recorded["files"].items():
        (site.folder / name).parent.mkdir(exist_ok=True)
        (site.folder / name).write_text(text)
        os.utime(site.folder / name, (0, MODIFIED_AT))
    with duckdb.connect(site.warehouse) as database:
        for name, table in recorded["tables"].items():
            if "." in name:
                database.execute(f"create schema if not exists {name.partition('.')[0]}")
            database.execute(table["sql"])
            rows, types = json.dumps(table["rows"]).replace("'", "''"), json.dumps([table["types"]])
            database.execute(
                f"insert into {name} select row.* from"
                f" (select unnest(from_json_strict('{rows}', '{types}')) as row)"
            )
        for sql in recorded.get("views", ()):
            database.execute(sql)
        [(last,)] = database.execute("select max(updated_at) from ops_batches").fetchall()
        seconds = int((datetime.now(UTC) - last.replace(tzinfo=UTC)).total_seconds()) - 60
        for table, column in database.execute(
            "select table_name, column_name from duckdb_columns()"
            f" where table_name[5:] in {_LEDGER} and data_type = 'TIMESTAMP'"
        ).fetchall():
            database.execute(f"update {table} set {column} = {column} + to_seconds({seconds})")
    site.history = {name: site.rows(f"from {name}") for name in ("ops_batches", "ops_loads")}
    return site


def lost_from(site, table):
    """The rows of the release's history that are no longer there as they were."""
    columns = [each for each in site.history[table][0] if each not in _STAMPS]
    kept = site.rows(f"select {', '.join(columns)} from {table}")
    return [row for row in site.history[table] if {c: row[c] for c in columns} not in kept]


def columns_of(site):
    rows = site.rows("from duckdb_columns() where schema_name ^@ 'main' and not internal")
    return {(row["table_name"], row["column_name"], row["data_type"]) for row in rows}


def do_as_status_says(site, pipeline):
    """Returns the status afterwards."""
    if command := status_of(site.pipeline(pipeline)).command:
        called = latehits(*shlex.split(command)[1:])
        assert called.status == 0, called.err
    return status_of(site.pipeline(pipeline))


def record(recording, release, live):
    """`live` gets a folder and the release's command, and returns the site that it has made."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(["git", "archive", release], capture_output=True, check=True)
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        environment = os.environ | {"PYTHONPATH": f"{folder}/plugins", "LOGNAME": "analyst"}

        def run_release(site, *arguments, status=0):
            for file in site.folder.glob("*/*.*"):
                os.utime(file, (0, MODIFIED_AT))
            assert subprocess.run(site.command(*arguments), env=environment).returncode == status

        text = json.dumps(_contents(live(Path(folder), run_release))).replace(folder, "")
    recording.write_bytes(gzip.compress(text.encode(), mtime=0))


def _contents(site):
    tables = {}
    named = "schema_name || '.' || table_name as name"
    for table in site.rows(f"select {named}, sql from duckdb_tables() order by 1"):
        rows = site.rows(f"select to_json(t) as row from {table['name']} as t order by 1")
        columns = site.rows(f"describe {table['name']}")
        tables[table["name"]] = {
            "sql": table["sql"],
            "types": {each["column_name"]: each["column_type"] for each in columns},
            "rows": [json.loads(each["row"]) for each in rows],
        }
    views = site.rows("select sql from duckdb_views() where not internal")
    sources = [*site.folder.glob("*/*.json"), *site.folder.glob("*/*.csv")]
    files = {str(each.relative_to(site.folder)): each.read_text() for each in sources}
    return {"files": files, "tables": tables, "views": [each["sql"] for each in views]}
