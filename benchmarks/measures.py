"""Each measure yields rows of the table. All but the bytes are taken on DuckDB."""

import os
import shutil
import sys
from collections.abc import Iterator
from datetime import datetime
from functools import cached_property
from pathlib import Path

from benchmarks.exports import with_more_days, with_more_events
from benchmarks.row import Row
from benchmarks.site import Site
from benchmarks.snowplow import as_snowplow
from benchmarks.usage import Usage, measure
from latehits.airflow.local import LocalAirflow
from latehits.errors import LatehitsError
from latehits.resources import resource

_COPY = """
import duckdb, sys
with duckdb.connect(sys.argv[2]) as database:
    database.execute("create table events as select * from read_parquet(?)", [sys.argv[1]])
"""
_IMPORTS = (
    "import airflow.dag_processing.dagbag, airflow.sdk, cosmos; from cosmos import DbtTaskGroup"
)
_PARSE = "; assert len(airflow.dag_processing.dagbag.DagBag().dags) == 3"

_EDITED = {
    "own/mine.sql": "{% set window = date_window('event_date') %} select event_date, page_path,"
    " count(*) as n from {{ ref('fct_pageviews') }} where event_date {{ window.reads }}"
    " group by 1, 2",
    "bare/models/one.sql": "select 1 as n",
    "bare/dbt_project.yml": "{name: b, profile: b, flags: {send_anonymous_usage_stats: false}}",
    "bare/profiles.yml": "b: {outputs: {default: {type: duckdb}}}",
}


class Measures:
    def __init__(self, export: Path, scratch: Path) -> None:
        self.scratch = scratch
        self.usual = Site(scratch / "usual", export)

    @cached_property
    def built(self) -> Usage:
        """From an empty warehouse, with the compile included."""
        return self.usual.reprocess()

    @cached_property
    def usual_daily_run(self) -> Usage:
        """With every shard of its window restated."""
        assert self.built
        return self.usual.daily_run(is_changed=True)

    def reprocess(self) -> Iterator[Row]:
        files = self.usual.export / "events_*.parquet"
        copy = measure(sys.executable, "-c", _COPY, files, self.scratch / "copy.duckdb")
        yield Row("a first build, against a plain copy", self.built.seconds, copy.seconds, "s", 4.5)
        yield Row("its peak memory", self.built.gigabytes, None, "GB", 2.5)

    def publishing(self) -> Iterator[Row]:
        """Each side replaces the rows of the same file. dbt by itself has no batches."""
        site = Site(self.scratch / "publishing", self.usual.export)
        site.reprocess()
        aside = Path(shutil.copy(site.warehouse, site.folder / "aside"))
        direct = site.build_directly().seconds
        aside.replace(site.warehouse)
        replacing = site.reprocess("--batch-days", len(site.days)).seconds
        yield Row("a replacing build, against dbt writing directly", replacing, direct, "s", 1.4)
        site.daily_run(is_changed=True, repeat=1)
        file, used = site.warehouse.stat().st_size / 1e6, site.bytes_in_use() / 1e6
        yield Row("the file after a daily run too, against what it holds", file, used, "MB", 1.3)
        shutil.rmtree(site.folder)

    def unchanged(self) -> Iterator[Row]:
        real = self.usual_daily_run.seconds
        idle = self.usual.daily_run(is_changed=False).seconds
        yield Row("a run with nothing changed, against a real one", idle, real, "s", 0.2)

    def edit(self) -> Iterator[Row]:
        """Each side has its one model edited before each run."""
        assert self.built
        folder, site = self.scratch / "edit", self.usual
        own, bare = folder / "own/mine.sql", folder / "bare/models/one.sql"
        for name, text in _EDITED.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        config = site.folder / "edit.yml"
        config.write_text(f"{site.config.read_text()}custom_models: {own.parent}")

        def timed(model: Path, *command: object) -> float:
            def edit() -> None:
                model.write_text(f"{model.read_text()}\n-- Edited.")

            return measure(*command, repeat=3, before_each=edit).seconds

        day = f"{{end_date: {site.days.end}}}"
        show = ["dbt", "show", "--select", "mine", "--vars", day, "--config", config]
        shown = timed(own, sys.executable, "-m", "latehits", *show)
        where = ["--project-dir", folder / "bare", "--profiles-dir", folder / "bare"]
        run = timed(bare, Path(sys.executable).with_name("dbt"), "run", *where)
        yield Row("an edited model's rows, against a bare dbt run", shown, run, "s", 2)

    def snowplow(self) -> Iterator[Row]:
        rows = as_snowplow(self.usual.export, self.scratch / "snowplow-rows")
        properties = [{"format": "snowplow", "export": str(rows)}]
        site = Site(self.scratch / "snowplow", self.usual.export, properties=properties)
        seconds = site.reprocess().seconds
        yield Row("the same events as Snowplow's, against GA4", seconds, self.built.seconds, "s")

    def events(self) -> Iterator[Row]:
        export = with_more_events(self.usual.export, self.scratch / "more-events", 10)
        site = Site(self.scratch / "events", export)
        usage = site.reprocess()
        shutil.rmtree(site.folder)
        yield Row("ten times the events", usage.seconds, self.built.seconds, "s")
        yield Row("its peak memory", usage.gigabytes, None, "GB", 6)

    def days(self) -> Iterator[Row]:
        export = with_more_days(self.usual.export, self.scratch / "more-days", 365)
        site = Site(self.scratch / "days", export)
        usage = site.reprocess()
        yield Row("a first build of a year", usage.seconds, self.built.seconds, "s")
        yield Row("its peak memory", usage.gigabytes, None, "GB", 2.5)
        name = f"a daily run at {len(site.days)} days, against at {len(self.usual.days)}"
        daily = site.daily_run(is_changed=True).seconds
        yield Row(name, daily, self.usual_daily_run.seconds, "s", 1.2)
        shutil.rmtree(site.folder)

    def bytes(self) -> Iterator[Row]:
        from benchmarks import billing  # Slow to import.

        assert self.built
        yield from billing.ga4_rows(billing.ga4_sizes(self.usual), billing.ga4_sent(self.scratch))

    def telemetry(self) -> Iterator[Row]:
        from benchmarks.billing_telemetry import telemetry_rows

        yield from telemetry_rows(self.scratch / "telemetry")

    def scheduler(self) -> Iterator[Row]:
        assert self.built
        window = self.usual.window
        # dbt by hand knows nothing of the ledger, so it gets a copy.
        copy = shutil.copy(self.usual.warehouse, self.scratch)
        bare = measure(
            *(Path(sys.executable).with_name("dbt"), "build"),
            *("--project-dir", resource("dbt"), "--profiles-dir", resource("dbt")),
            *("--target-path", self.scratch / "target", "--log-path", self.scratch / "target"),
            *("--vars", f"{{start_date: {window.start}, end_date: {window.end}}}"),
            env=os.environ
            | {
                "LATEHITS_EXPORT": str(self.usual.export),
                "LATEHITS_WAREHOUSE": str(copy),
            },
        )
        self.usual.restate_window()
        with self._airflow.serving() as api:
            run = api.wait(api.trigger("ga4_daily", date=str(window.end)))
        if run["state"] != "success":
            raise LatehitsError(f"ga4_daily failed: {run}")
        start, end = (datetime.fromisoformat(run[key]) for key in ("start_date", "end_date"))
        seconds = (end - start).total_seconds()
        yield Row("ga4_daily on a scheduler, against dbt build", seconds, bare.seconds, "s", 2.5)

    def startup(self) -> Iterator[Row]:
        assert self.built
        imports, parse = (
            measure(sys.executable, "-c", code, env=self._airflow.env(), repeat=5).seconds
            for code in (_IMPORTS, _IMPORTS + _PARSE)
        )
        yield Row("parsing the DAG files, against imports alone", parse, imports, "s", None)
        yield Row("the difference", parse - imports, None, "s", 1)
        helping = measure(sys.executable, "-m", "latehits", "--help", repeat=5)
        yield Row("latehits --help", helping.seconds, None, "s", 0.5)
        yield Row(
            "latehits status", self.usual.latehits("status", repeat=5).seconds, None, "s", 1.5
        )

    @cached_property
    def _airflow(self) -> LocalAirflow:
        airflow = LocalAirflow(self.scratch / "airflow", self.usual.config)
        airflow.migrate()
        return airflow
