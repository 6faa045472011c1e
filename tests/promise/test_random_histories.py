"""Incremental equals rebuild, after random histories on real dbt and DuckDB."""

from random import Random
from unittest.mock import patch

import pytest

from latehits.cli.building import run_reprocess
from latehits.cli.undo import run_undo
from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.run.status import status_of
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.promise.world import LONG_HISTORIES, WITH_MARTS, day, differences, random_rows
from tests.support.events import write_shard
from tests.support.site import Site

PROPERTIES = ("eu", "us")


# What a reader can compare. Each must be empty at every moment.
DISAGREEMENTS = [
    "from fct_pageviews anti join fct_sessions using (session_key) where session_key is not null",
    "select count(*) from fct_sessions except select coalesce(sum(sessions), 0) from dim_users",
    "select count(*) from fct_sessions"
    " except select coalesce(sum(sessions), 0) from fct_channel_daily",
    "select round(coalesce(sum(revenue_usd), 0), 2) from fct_transactions"
    " except select round(coalesce(sum(revenue_usd), 0), 2) from dim_users",
]


def two_properties(folder, start_date=None, **rules):
    for name in PROPERTIES:
        (folder / name).mkdir(parents=True, exist_ok=True)
    properties = [{"id": n, "export": folder / n, "start_date": start_date} for n in PROPERTIES]
    return Site(folder, ga4={**WITH_MARTS, "lookback_days": 1, "properties": properties, **rules})


class History:
    """`live` sees everything happen. `twin` has the same shards, but none of its ever expires."""

    def __init__(self, folder, rng):
        self.rng = rng
        self.live, self.twin = two_properties(folder / "live"), two_properties(folder / "twin")
        self.rows = {}
        self.newest = -1
        self.expired, self.unloaded = set(), set()
        self.start_date = None
        self.arrive(9)
        self.daily_run()

    def write(self, name, number, rows, kind="daily"):
        self.rows[name, number] = rows
        self.unloaded.add((name, number))
        self.expired.discard((name, number))
        for site in (self.live, self.twin):
            write_shard(site.folder / name, day(number), rows, kind)

    def arrive(self, days, kind="daily"):
        for number in range(self.newest + 1, self.newest + 1 + days):
            for name in PROPERTIES:
                if self.rng.random() < 0.9:  # Otherwise late, or a day with no traffic.
                    self.write(name, number, random_rows(number, self.rng), kind)
        self.newest += days

    def any_day(self):
        return self.rng.choice(PROPERTIES), self.rng.randint(
            2 if self.start_date else 0, self.newest
        )

    def any_range(self):
        start = self.rng.randint(0, self.newest)
        return DateRange(day(start), day(min(start + self.rng.randint(0, 4), self.newest)))

    def daily_run(self):
        self.live.run(day(self.newest))
        self.unloaded.clear()

    def new_day(self):
        self.arrive(1)
        self.daily_run()

    def outage(self):
        self.arrive(self.rng.randint(2, 4))

    def restatement(self):
        name, number = self.any_day()
        self.write(name, number, random_rows(number, self.rng))

    def fewer_rows(self):
        name, number = self.any_day()
        self.write(name, number, self.rows.get((name, number), [])[::2])

    def emptying(self):
        self.write(*self.any_day(), [])

    def intraday_then_daily(self):
        self.arrive(1, "intraday")
        self.live.reprocess(day(self.newest), day(self.newest))
        self.write(PROPERTIES[0], self.newest, random_rows(self.newest, self.rng))

    def expiry(self):
        name, number = self.rng.choice(sorted(set(self.rows) - self.unloaded - self.expired))
        self.expired.add((name, number))
        for file in (self.live.folder / name).glob(f"*{day(number):%Y%m%d}*"):
            file.unlink()

    def unreadable_shard(self):
        name, number = self.any_day()
        (self.live.folder / name / f"events_{day(number):%Y%m%d}.parquet").write_text("torn")
        with pytest.raises(LatehitsError, match=f"events_{day(number):%Y%m%d}"):
            self.live.reprocess(day(max(number - 1, 0)), day(number))
        self.write(name, number, random_rows(number, self.rng))

    def blocked_day(self):
        """Most of its rows have no time, which fails a blocking test."""
        name, number = self.any_day()
        before, rows = self.live.tables(), random_rows(number, self.rng)
        self.write(name, number, [{**row, "event_timestamp": None} for row in rows])
        with pytest.raises(LatehitsError, match="fail this blocking test"):
            self.live.reprocess(day(number), day(number))
        assert differences(self.live.tables(), before) == {}
        self.write(name, number, rows)

    def erasure(self):
        for site in (self.live, self.twin):
            erased = site.cli("erase", "--device-id", "b", "--all-properties", "--yes")
            assert erased.returncode == 0, erased.stderr
        assert self.live.rows("from stg_ga4__events where user_pseudo_id = 'b'") == []

    def run_that_stops_midway(self):
        """Its drafts are built, and it dies before it can publish them."""
        name, number = self.any_day()
        self.write(name, number, random_rows(number, self.rng))
        with (
            patch.object(DuckDBWarehouse, "publish", side_effect=SystemExit),
            pytest.raises(SystemExit),
        ):
            self.live.reprocess(day(number), day(number))

    def dropped_table(self):
        self.live.rows(f"drop table {self.rng.choice(['fct_pageviews', 'int_ga4__identity'])}")
        self.daily_run()

    def other_setting_and_back(self):
        for rules in ({"look_ahead_days": 6}, {}):
            self.live = two_properties(self.live.folder, self.start_date, **rules)
            self.live.reprocess(day(self.newest - 1), day(self.newest))

    def later_start_date(self):
        self.start_date = day(2)
        self.live = two_properties(self.live.folder, self.start_date)
        self.twin = two_properties(self.twin.folder, self.start_date)

    def undo(self):
        before = self.live.tables()
        self.write(PROPERTIES[0], self.newest, random_rows(self.newest, self.rng))
        self.live.reprocess(day(self.newest), day(self.newest))
        run_undo(self.live.pipeline(), None, yes=True)
        assert differences(self.live.tables(), before) == {}
        self.write(PROPERTIES[0], self.newest, random_rows(self.newest, self.rng))
        self.live.reprocess(day(self.newest), day(self.newest))

    def reprocess(self):
        dates = self.any_range()
        batch_days = self.rng.randint((len(dates) + 1) // 2, len(dates))
        select = self.rng.choice(["", "", "sessions", "identity", "commerce"])
        self.live.reprocess(dates.start, dates.end, batch_days=batch_days, select=select)


STEPS = [
    "new_day", "outage", "restatement", "restatement", "fewer_rows", "emptying", "expiry",
    "intraday_then_daily", "unreadable_shard", "run_that_stops_midway", "reprocess",
    "dropped_table", "other_setting_and_back", "later_start_date", "undo", "blocked_day", "erasure",
]  # fmt: skip


def dated_checks(site):
    return {(c.test, c.property_id, c.day, c.failing_rows) for c in site.checks() if c.property_id}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, LONG_HISTORIES + 1))
def test_a_history_of_every_step(tmp_path, seed):
    rng = Random(seed)
    history = History(tmp_path, rng)
    for step in rng.sample(STEPS, len(STEPS)):
        print(step)
        getattr(history, step)()
        assert [sql for sql in DISAGREEMENTS if history.live.rows(sql)] == []
    history.daily_run()
    if remedy := status_of(history.live.pipeline()).remedy:
        run_reprocess(history.live.pipeline(), remedy, "", dry_run=False)
    history.twin.reprocess(day(0), day(history.newest))

    rebuilt = history.twin.tables()
    assert rebuilt["fct_sessions"]
    assert differences(history.live.tables(), rebuilt) == {}
    assert history.live.rows("select distinct status from ops_ledger") == [{"status": "built"}]
    assert dated_checks(history.live) == dated_checks(history.twin)
