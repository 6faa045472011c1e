"""Runs the models' SQL straight on DuckDB, for cases that are about rows and not about runs.

Each table is built from all of its inputs, when a query first names it. There is no plan, no draft
and no ledger: `Site` has those.
"""

import re
from contextlib import contextmanager
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pyarrow as pa
import yaml

from latehits.builtin.feeds import feeds_of
from latehits.builtin.pipelines import bundled_project
from latehits.settings import load_settings
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.support.rendering import Renderer
from tests.support.site import ALL_MARTS, Site

_ANY_DATE = "is not null"
_yaml = cache(lambda content: yaml.load(content, yaml.CSafeLoader))


class _Disabled(Exception):
    pass


class Models:
    """Keyword arguments are the blocks of latehits.yml. Write the inputs, then call `load`.

    Tables that the settings name, such as one of spend, go into the file `warehouse`.
    """

    def __init__(self, folder, *, export=None, **blocks):
        site = Site(folder, export=export, **blocks | {"ga4": ALL_MARTS | blocks.get("ga4", {})})
        self.folder, self.export, self.warehouse = site.folder, site.export, site.warehouse
        self.site = site

    def load(self, first, last):
        """The days of the source to read."""
        self.settings = load_settings(self.site.config)
        self._days = [date.fromisoformat(str(each)) for each in (first, last)]
        project = bundled_project(self.settings)
        self._files = files = project.files()
        self._paths = {
            Path(path).stem: path
            for path in files
            if re.fullmatch(r"models/.*\.sql|seeds/.*\.csv", path)
        }
        self.described = {
            entry["name"]: entry
            for path, content in files.items()
            if re.fullmatch(r"(models|seeds)/.*\.yml", path)
            for kind in ("models", "seeds")
            for entry in _yaml(content).get(kind, [])
        }
        self._configs, self._windows, self._building, self._only_day = {}, {}, [], None
        self._db = self._connect()
        self._jinja = self._renderer(project.vars)
        return self

    def rows(self, sql):
        for name in re.findall(r"\w+", sql):
            if name in self._paths:
                self._built(name)
        return self._fetch(f"reset default_null_order; {sql}")

    def names(self):
        """Builds every model and seed that the settings enable, and lists them."""
        stored = (name for name in self._paths if not self._is_ephemeral(name))
        return [name for name in stored if self._if_enabled(self._built, name)]

    def tables(self):
        """As `Site.tables` gives them, so that this can stand for a rebuild."""
        self.names()
        return Site.tables(self)

    def failures(self, test):
        """The failing rows of a data test in dbt/tests/. None if the settings disable it."""
        [path] = (path for path in self._files if re.fullmatch(rf"tests/\w+/{test}\.sql", path))
        sql = self._if_enabled(self._render, test, path)
        return sql and self._fetch(f"{self._as_dbt}; {sql}")

    def alarms(self):
        """By the name of each test that pages or warns, its level."""
        found = (re.fullmatch(r"tests/(page|warn)/(\w+)\.sql", path) for path in self._files)
        return {each[2]: each[1] for each in found if each and self.failures(each[2]) is not None}

    def beyond_reach(self, day):
        """The models whose rows of a date differ if they read only the dates that they declare."""
        dated = {name: self._configs[name].get("date_column") for name in self.names()}
        return [
            name
            for name, column in dated.items()
            if column and "kept_by" not in self._configs[name].get("meta", {})
            for of_day in [f"where {column} = '{day}' order by all"]
            if self._fetch(f"{self._as_dbt}; from ({self.sql_on(name, day)}\n) {of_day}")
            != self._fetch(f"{self._as_dbt}; from {name} {of_day}")
        ]

    def sql_on(self, name, day):
        self._only_day = day
        try:
            return self._render(name, self._paths[name])
        finally:
            self._only_day = None

    def arrow(self, name):
        """With times in UTC, as BigQuery has them."""
        table = self._db.table(self._built(name)).to_arrow_table()
        utc = pa.timestamp("us", "UTC")
        fields = [f.with_type(utc) if pa.types.is_timestamp(f.type) else f for f in table.schema]
        return table.cast(pa.schema(fields))

    def bigquery_sql(self, name, dataset):
        """Of a model whose parents are tables in that dataset."""
        names = self._jinja.names
        before = {key: names[key] for key in ("target", "adapter", "ref")}
        adapter = SimpleNamespace(dispatch=lambda macro, _: names[f"bigquery__{macro}"])
        names.update(target={"type": "bigquery"}, adapter=adapter, ref=f"{dataset}.{{}}".format)
        try:
            return self._render(name, self._paths[name])
        finally:
            names.update(before)

    def _fetch(self, sql):
        result = self._db.execute(sql)
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def _connect(self):
        config = {"autoinstall_known_extensions": False, "threads": 1}
        connection = duckdb.connect(config=config)
        profile = _yaml(self._files["profiles.yml"])["latehits"]["outputs"]["duckdb"]
        # dbt sorts nulls as BigQuery does, and a reader as DuckDB does.
        self._as_dbt = (
            f"set default_null_order = '{profile['config_options']['default_null_order']}'"
        )
        connection.execute("set TimeZone = 'UTC'")
        if self.warehouse.exists():
            connection.execute(
                f"attach '{self.warehouse}' as given (read_only);"
                " copy from database given to memory; detach given"
            )
        return connection

    def _renderer(self, variables):
        first, last = self._days
        macros = [
            text.decode()
            for path, text in self._files.items()
            if re.fullmatch(r"(macros|tests/generic)/.*\.sql", path)
        ]
        variables = _yaml(self._files["dbt_project.yml"])["vars"] | variables
        return Renderer(
            macros,
            variables | {"start_date": first, "end_date": last},
            ref=self._ref,
            config=self._configure,
            run_query=self._run_query,
            # In place of macros/window/, which decides dates and tables.
            date_window=self._date_window,
            window_of=lambda unique_id: self._windows[unique_id.rpartition(".")[2]],
            tested_window=lambda name: self._window(self._configs[name].get("date_column")),
            in_written_months=lambda window: window["reads"],
            written_rows=lambda name: name,
            is_complete_day=self._is_loaded_day,
            published_table=lambda _: None,
            query_columns=self._columns,
            feed_shards=self._feed_shards,
        )

    def _ref(self, *names):
        name = names[-1]
        if not self._is_ephemeral(name):
            return self._built(name)
        sql = self._render(name, self._paths[name])
        del self._configs[name]  # Only a query that names it makes it a table.
        return f"({sql}\n)"

    def _is_ephemeral(self, name):
        return b"materialized='ephemeral'" in self._files[self._paths[name]]

    def _built(self, name):
        if name not in self._configs:
            try:
                (self._seed if self._paths[name].endswith(".csv") else self._model)(name)
            except BaseException:
                self._configs.pop(name, None)
                raise
        return name

    def _seed(self, name):
        self._configs[name] = {}
        file = self.folder / f".{name}.csv"
        file.write_bytes(self._files[self._paths[name]])
        self._db.execute(f"create table {name} as from read_csv(?, header = true)", [str(file)])

    def _model(self, name):
        sql = self._render(name, self._paths[name])
        self._db.execute(f"{self._as_dbt}; create or replace table {name} as ({sql}\n)")
        for hook in self._configs[name].get("post_hook", []):
            with self._as_node(name):
                self._db.execute(self._jinja.render(hook))

    def _render(self, name, path):
        self._configs.setdefault(name, {})
        with self._as_node(name):
            return self._jinja.render(self._files[path].decode())

    @contextmanager
    def _as_node(self, name):
        """A ref() builds its model in the middle of another."""
        before = {key: self._jinja.names.get(key) for key in ("model", "this")}
        self._jinja.names.update(model=self._node(name), this=name)
        self._building.append(name)
        try:
            yield
        finally:
            self._building.pop()
            self._jinja.names.update(before)

    def _node(self, name):
        columns = {each["name"]: each for each in self.described.get(name, {}).get("columns", [])}
        return SimpleNamespace(name=name, unique_id=name, columns=columns)

    def _if_enabled(self, make, *arguments):
        try:
            return make(*arguments)
        except _Disabled:
            return None

    def _configure(self, enabled=True, **options):
        if not enabled:
            raise _Disabled(f"The settings disable {self._building[-1]}.")
        self._configs[self._building[-1]] |= options
        return ""

    def _date_window(self, date_column, earlier=0, later=0, for_parents=None):
        self._configure(date_column=date_column)
        window = self._window(date_column)
        if day := self._only_day:
            first, last = day - timedelta(later), day + timedelta(earlier)
            window |= {"writes": f"= '{day}'", "reads": f"between '{first}' and '{last}'"}
        self._windows[self._building[-1]] = window
        return window

    def _window(self, date_column):
        first, last = self._days
        dates = {"ranges": [self._days], "start": first, "end": last}
        return {"date_column": date_column, "reads": _ANY_DATE, "writes": _ANY_DATE, **dates}

    def _is_loaded_day(self, property_id, day):
        counts = self._built("int_ga4__daily_counts")
        return f"({property_id}, {day}) in (select (property_id, event_date) from {counts})"

    def _run_query(self, sql):
        return _Table(self._db.execute(sql).fetchall())

    def _columns(self, sql):
        described = self._db.execute(f"describe {sql}").fetchall()
        return [SimpleNamespace(name=name, dtype=kind) for name, kind, *_ in described]

    def _feed_shards(self):
        feed = self._configs[self._building[-1]]["meta"]["feed"]
        ga4, warehouse = self.settings.ga4, DuckDBWarehouse(self.warehouse)
        first, last = self._days
        days = [first + timedelta(each) for each in range((last - first).days + 1)]
        return [
            vars(shard) | {"property_id": each.id, "source": name, "day": str(day)}
            for each in ga4.properties
            for location in [{"export": each.export or ga4.export}]
            for name, source in feeds_of(ga4, each, location, warehouse).items()
            if name.partition("/")[0] == feed
            for listed in [source.on(days) if feed == "rates" else source]
            for day, shard in sorted(listed.shards().items())
        ]


class _Table(list):
    """Rows, with as much of dbt's tables as the macros use."""

    @property
    def columns(self):
        return [SimpleNamespace(values=lambda: [row[0] for row in self])]
