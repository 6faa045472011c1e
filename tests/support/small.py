"""A project of two models on latehits' own macros: real dbt and DuckDB, at a second a build."""

import shutil
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from textwrap import dedent

import duckdb

from latehits.cli.building import run_daily, run_reprocess
from latehits.cli.erase import run_erase
from latehits.dates import DateRange
from latehits.pipeline import Pipeline
from latehits.plan.request import Request
from latehits.project.dbt_project import DbtProject, files_in
from latehits.resources import resource
from latehits.run.erase.ids import given_ids
from latehits.run.status import status_of
from latehits.settings import PipelineSettings
from latehits.sources.files import DatedFiles
from latehits.timeline import Property
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.support.site import COMPILED

WINDOW = "{% set window = date_window('day') %}\n"
_FILES = {
    "dbt_project.yml": """
        name: latehits
        profile: latehits
        models: {+materialized: replace_window, +post-hook: "{{ expose_draft() }}"}
    """,
    "macros/kept.sql": """
        {% macro text(value) %}'{{ value }}'{% endmacro %}
        {% macro kept(window) %}
          {{ return(in_property_days(planned(model.name).kept, 'day')) }}
        {% endmacro %}
    """,
    "models/staged.yml": """
        models:
          - name: staged
            config:
              meta: {kept_by: kept, erasure: {pipeline: small, user: user_id, device: device_id}}
            columns: [{name: property_id}, {name: ga_session_id}]
          - name: mart
            columns:
              - {name: page, data_tests: [unique: {name: page_once, config: {severity: warn}}]}
    """,
    "models/staged.sql": WINDOW
    + """
        select '' as property_id, current_date as day, '' as device_id, '' as ga_session_id,
          '' as user_id, '' as page where false
        {% for shard in latehits_plan().get('shards', []) %}
        union all select '{{ shard.property_id }}', date '{{ shard.day }}', *
        from read_csv({{ shard.files }}, header = false, all_varchar = true)
        {% endfor %}
    """,
    "models/mart.sql": WINDOW + "from {{ ref('staged') }} where day {{ window.reads }}",
}


def day(number):
    """Day 9 is yesterday, and days 6 to 9 are the lookback."""
    return datetime.now(UTC).date() - timedelta(10 - number)


@dataclass(frozen=True, kw_only=True)
class _Project(DbtProject):
    custom: dict

    reuses_manifest = True

    def files(self):
        macros = files_in(self.folder / "macros/window")
        own = _FILES | {f"models/custom/{name}": text for name, text in self.custom.items()}
        return (
            {"profiles.yml": (self.folder / "profiles.yml").read_bytes()}
            | {f"macros/window/{name}": content for name, content in macros.items()}
            | {name: dedent(text).encode() for name, text in own.items()}
        )


class Small:
    """`properties` gives each one's folder, and `custom` the files of the owner's own models."""

    def __init__(self, folder, properties=None, custom=None):
        self.folder, self.custom = Path(folder), custom or {}
        self.properties = properties or {"default": "default"}
        self.file = self.folder / "w.duckdb"
        self.copy = self.folder / "w.duckdb.published/w.duckdb"

    def copied_to(self, folder):
        shutil.copytree(self.folder, folder, dirs_exist_ok=True)
        return Small(folder, dict(self.properties), dict(self.custom))

    def write(self, number, *lines, of="default"):
        """Each line is a device, a session, a user and a page."""
        (self.folder / of).mkdir(parents=True, exist_ok=True)
        (self.folder / of / f"{day(number)}.csv").write_text("\n".join(lines))

    def pipeline(self, **settings):
        warehouse = DuckDBWarehouse(self.file, keeps_copy=True)
        own = {"folder": resource("dbt"), "compiled_dir": COMPILED, "custom": self.custom}
        project = _Project(**own, env=warehouse.dbt_target())
        project.compile()
        properties = [
            Property(DatedFiles(self.folder / folder, r"(?P<day>[\d-]+)\.csv"), name, format="csv")
            for name, folder in self.properties.items()
        ]
        return Pipeline(
            name="small",
            properties=properties,
            project=project,
            warehouse=warehouse,
            settings=PipelineSettings(**settings),
        )

    def run(self):
        run_daily(self.pipeline(), None)

    def reprocess(self, first=1, last=9):
        run_reprocess(self.pipeline(), Request(DateRange(day(first), day(last))), "", dry_run=False)

    def do_as_status_says(self):
        run_reprocess(self.pipeline(), self.status().remedy, "", dry_run=False)

    def erase(self, *users, devices=(), of=None, file=None, **settings):
        ids = given_ids(users, devices, file, of)
        run_erase([self.pipeline(**settings)], ids, dry_run=False, yes=True)

    def status(self):
        return status_of(self.pipeline())

    def values(self, sql, file=None):
        """Sorted, and bare where there is one column."""
        with duckdb.connect(file or self.file, read_only=bool(file)) as database:
            return sorted(row if row[1:] else row[0] for row in database.execute(sql).fetchall())

    def pages(self, file=None):
        return self.values("select page from mart", file)

    def files_with(self, text):
        """Of the warehouse and all beside it, by their bytes."""
        files = [each for top in self.folder.glob("w.*") for each in (top, *top.rglob("*"))]
        holding = (each for each in files if each.is_file() and text.encode() in each.read_bytes())
        return sorted(str(each.relative_to(self.folder)) for each in holding)
