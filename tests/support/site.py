"""A folder with settings, an export and a DuckDB warehouse, built as the command line builds it."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckdb
import yaml

from latehits.cli.building import run_daily, run_reprocess
from latehits.cli.options import Target
from latehits.dates import DateRange, parse_day
from latehits.facts import Check
from latehits.plan.request import Request, split_names
from latehits.settings.marts import Marts

# Compiled copies are named by their content, so all tests can share them.
COMPILED = Path(tempfile.gettempdir(), f"latehits-tests-{os.getuid()}", "compiled")
# Each model slows every build, so a test that wants the analysts' marts passes ga4=ALL_MARTS.
NO_MARTS = dict.fromkeys(Marts.model_fields, False)
ALL_MARTS = {"marts": {}}


class Site:
    """Keyword arguments are the blocks of latehits.yml. A failed build raises `LatehitsError`."""

    def __init__(self, folder, *, export=None, name="ga4", **blocks):
        self.folder = Path(folder)
        self.export = Path(export or self.folder / "export")
        self.export.mkdir(parents=True, exist_ok=True)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.warehouse = self.folder / "w.duckdb"
        self.config = self.folder / "latehits.yml"
        self.name = name
        self.configure(**blocks)

    def configure(self, **blocks):
        """Replace the settings."""
        settings = {"duckdb": {"path": self.warehouse}, "compiled_dir": COMPILED, **blocks}
        settings["ga4"] = {"export": self.export, "marts": NO_MARTS, **blocks.get("ga4", {})}
        if "telemetry" in blocks:
            settings["telemetry"] = {"folder": self.export, **blocks["telemetry"]}
        self.config.write_text(yaml.dump(settings, Dumper=_Dumper))

    def pipeline(self, name=None):
        return Target(self.config, name or self.name).compiled_pipeline()

    def state(self):
        pipeline = self.pipeline()
        with pipeline.warehouse.kept_open():
            return pipeline.state()

    def reprocess(self, start, end, *, pipeline=None, select="", reason="", **options):
        request = Request(DateRange.parse(start, end), select=split_names(select), **options)
        run_reprocess(self.pipeline(pipeline), request, reason, dry_run=False)

    def run(self, day=None, *, pipeline=None, intraday=False):
        run_daily(self.pipeline(pipeline), day and parse_day(day), intraday=intraday)

    def command(self, *arguments):
        return [
            sys.executable,
            "-m",
            "latehits",
            *map(str, arguments),
            "--config",
            str(self.config),
        ]

    def cli(self, *arguments):
        """Run `latehits` as a process of its own."""
        return subprocess.run(self.command(*arguments), capture_output=True, text=True, check=False)

    def rows(self, sql):
        with duckdb.connect(self.warehouse, config={"autoinstall_known_extensions": False}) as db:
            result = db.execute(sql)
            names = [column[0] for column in result.description]
            return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def tables(self):
        """Each table but the ledger's, as sorted JSON rows whose columns are in name order."""
        columns = self.rows(
            "select table_name, list('\"' || column_name || '\"' order by column_name) as names"
            " from duckdb_columns() where schema_name = 'main' and not internal"
            " and not starts_with(table_name, 'ops_')"
            " group by all order by all"
        )
        union = " union all ".join(
            f"select '{each['table_name']}' as name, coalesce(list_sort(list(to_json(t))), [])"
            f" as content from (select {', '.join(each['names'])} from {each['table_name']}) as t"
            for each in columns
        )
        return {each["name"]: each["content"] for each in self.rows(union)} if union else {}

    def checks(self, pipeline=None):
        """The data tests that fail, as ledger records: test, property_id, day, level, ..."""
        return [c for c in self.pipeline(pipeline).ledger.read(Check) if c.failing_rows]


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_multi_representer(Path, lambda dumper, path: dumper.represent_str(str(path)))
