"""Things that happen to a pipeline, in an order that a seed decides."""

import itertools
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from latehits.cli.building import run_daily, run_reprocess
from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.pipeline import Pipeline
from latehits.plan.graph import Place
from latehits.plan.planner import Reprocess
from latehits.plan.targets import LOST
from latehits.run.flow import Flow, Run
from latehits.run.status import status_of
from latehits.run.undo import Undo
from latehits.settings import PipelineSettings
from latehits.shards import Shard
from latehits.timeline import Property
from tests.promise.memory.engine import Engine
from tests.promise.memory.models import BAD, Project, Row, rebuild
from tests.promise.memory.warehouse import Killed, MemoryWarehouse

DAYS = 10
FIRST_DAY = datetime.now(UTC).date() - timedelta(DAYS)
SETTINGS = PipelineSettings(lookback_days=1)


def day(number):
    return FIRST_DAY + timedelta(number)


@dataclass
class Export:
    name: str
    listed: dict = field(default_factory=dict)

    def shards(self):
        return dict(self.listed)


class History:
    def __init__(self, rng, understated=None):
        self.rng, self.counter = rng, itertools.count()
        self.warehouse = MemoryWarehouse()
        self.engine, self.project = Engine(self.warehouse), Project(understated=understated)
        self.exports = {name: Export(name) for name in ("eu", "us")}
        self.start_dates = dict.fromkeys(self.exports)
        self.newest = -1
        # The staged rows that have outlived their shard.
        self.expired = {}
        # After these, tables may rightly differ from each other until someone rebuilds them.
        self.is_disturbed = False
        self.arrive(4)
        self.daily_run()

    def pipeline(self):
        return Pipeline(
            name="memory",
            properties=[
                Property(self.exports[n], n, start_date=s) for n, s in self.start_dates.items()
            ],
            project=self.project,
            warehouse=self.warehouse,
            settings=SETTINGS,
            build=self.engine.build,
        )

    # What happens to the source

    def write(self, name, date, content=None, kind="daily"):
        version = f"v{next(self.counter)}"
        self.exports[name].listed[date] = Shard(date, kind, version, 1, content or version)
        self.expired.pop((name, date), None)

    def arrive(self, days=1):
        for self.newest in range(self.newest + 1, min(self.newest + 1 + days, DAYS)):  # noqa: B020
            for name in self.exports:
                if self.rng.random() < 0.9:
                    self.write(name, day(self.newest))

    def any_day(self):
        return self.rng.choice(sorted(self.exports)), day(self.rng.randint(0, self.newest))

    def restatement(self):
        self.write(*self.any_day())

    def expiry(self):
        name, date = self.any_day()
        # The loss of both a shard and its staged rows has a test of its own.
        if not self.has_lost_staging() and self.exports[name].listed.pop(date, None):
            self.expired[name, date] = self.staged(name, date)
            if self.expired[name, date] and self.rng.random() < 0.3:
                self.exports[name].listed[date] = Shard(date, "intraday", "lesser", 1, "lesser")

    def bad_shard(self):
        """It fails a blocking test in two runs, and is then restated or deleted."""
        name, date = self.any_day()
        self.write(name, date, BAD)
        self.daily_run()
        self.check()
        self.new_day()
        self.check()
        if self.rng.random() < 0.5:
            self.write(name, date)
        elif self.exports[name].listed[date].name == BAD:
            del self.exports[name].listed[date]
            self.expired[name, date] = self.staged(name, date)

    # Runs

    def daily_run(self):
        with suppress(LatehitsError):
            run_daily(self.pipeline(), day(self.newest))

    def new_day(self):
        self.arrive()
        self.daily_run()

    def reprocess(self, request=None):
        start = self.rng.randint(0, self.newest)
        dates = DateRange(day(start), day(min(start + self.rng.randint(0, 3), self.newest)))
        select = self.rng.choice([[], [], ["identity"], ["trend"], ["categories"]])
        with suppress(LatehitsError):
            request = request or Reprocess(dates, self.rng.randint(2, 4), select)
            run_reprocess(self.pipeline(), request, "", dry_run=False)

    def failure(self):
        self.restatement()
        self.engine.failing = self.rng.choice(sorted(self.project.specs))
        self.rng.choice([self.new_day, self.reprocess])()
        self.engine.failing = None

    def kill(self):
        self.restatement()
        self.warehouse.writes_until_kill = self.rng.randint(0, 20)
        with suppress(Killed):
            self.rng.choice([self.daily_run, self.reprocess])()
        self.warehouse.writes_until_kill = None

    def two_writers(self):
        """While one is drafting, another loads a newer shard and publishes it."""
        name, date = self.any_day()

        def overtake():
            self.write(name, date)
            self.reprocess(Reprocess(DateRange(date, date)))

        self.engine.meanwhile = overtake
        self.reprocess(Reprocess(DateRange(date, date)))
        self.engine.meanwhile = None

    def undo(self):
        before = self.tables()
        self.restatement()
        builds = self.engine.builds
        self.reprocess(Reprocess(DateRange(day(0), day(self.newest)), self.rng.choice([4, 30])))
        assert self.engine.builds > builds
        with suppress(BadInput):
            Undo.of(Flow(self.pipeline(), Run(uuid.uuid4().hex, "test")), None).carry_out()
        assert self.tables() == before

    # What people change

    def new_sql(self):
        name = self.rng.choice(sorted(self.project.specs))
        self.project.change(name, edition=1 - self.project.specs[name].edition)

    def new_reach(self):
        name = self.rng.choice(["identity", "sessions", "trend"])
        self.project.change(name, **{self.rng.choice(["earlier", "later"]): self.rng.randint(1, 4)})
        self.is_disturbed = True

    def dropped_table(self):
        name = self.rng.choice(
            [n for n in self.project.specs if n != "staging" or not self.expired]
        )
        self.warehouse.drop([Place("main", name)])
        self.is_disturbed = True

    def narrower_settings(self):
        if "us" in self.start_dates and self.rng.random() < 0.5:
            del self.start_dates["us"]
        else:
            self.start_dates["eu"] = day(2)

    # Checks

    def tables(self):
        specs = self.project.specs
        names = [name for name in specs if specs[name].shape in ("dated", "whole")]
        return {name: self.warehouse.data.get(Place("main", name), {}) for name in names}

    def has_lost_staging(self):
        targets = status_of(self.pipeline()).inventory.targets["staging"]
        return any(each.inputs == LOST for each in targets.values())

    def staged(self, name, date):
        return {each for each in self.tables()["staging"].get(date, ()) if each.property_id == name}

    def rebuilt(self):
        staged, sql = {}, ("staging", self.project.specs["staging"].edition)
        for name, start in self.start_dates.items():
            rows = {d: {Row(name, d, s.name, sql)} for d, s in self.exports[name].listed.items()}
            rows |= {d: each for (owner, d), each in self.expired.items() if owner == name}
            for date in (d for d in rows if rows[d] and d >= (start or d)):
                staged[date] = staged.get(date, frozenset()) | rows[date]
        return rebuild(self.project.specs, staged)

    def check(self):
        """What a reader may count on at any moment."""
        tables = self.tables()
        staged = {row[:3] for rows in tables["staging"].values() for row in rows}
        for name, table in tables.items():
            seen = {row[:3] for rows in table.values() for row in rows}
            assert all(content != BAD for _, _, content in seen), name
            if not (self.is_disturbed or self.project.specs[name].is_custom):
                assert seen == staged, name
        if status_of(self.pipeline()).is_up_to_date:
            assert tables == self.rebuilt()

    def converge(self):
        """Does as `status` says, which must take one round and leave nothing to pay for."""
        for step in status_of(self.pipeline()).steps:
            run_reprocess(self.pipeline(), step, "", dry_run=False)
        status = status_of(self.pipeline())
        assert status.steps == []
        assert self.tables() == self.rebuilt()
        sql = ("staging", self.project.specs["staging"].edition)
        is_current = all(r.sql == sql for rows in self.tables()["staging"].values() for r in rows)
        assert status.is_up_to_date == is_current

        builds = self.engine.builds
        run_daily(self.pipeline(), day(self.newest))
        assert self.engine.builds == builds


STEPS = [
    History.new_day, History.new_day, History.daily_run, History.arrive, History.restatement,
    History.expiry, History.bad_shard, History.reprocess, History.reprocess, History.failure,
    History.kill, History.two_writers, History.undo, History.new_sql, History.new_reach,
    History.dropped_table, History.narrower_settings,
]  # fmt: skip
