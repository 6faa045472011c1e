"""Things that happen to a pipeline, in an order that a seed decides."""

import itertools
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.facts import LOST
from latehits.pipeline import Pipeline
from latehits.plan.graph import Place
from latehits.plan.request import Request
from latehits.run.caller import Caller
from latehits.run.run import Run
from latehits.run.status import status_of
from latehits.run.undo import UNDO, Undo
from latehits.settings import PipelineSettings
from latehits.shards import Shard, part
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
    def __init__(self, rng, understated=None, days=4):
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
        # The shards whose loading was undone, which only a person may have loaded again.
        self.undone = set()
        self.arrive(days)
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

    def run(self, request, **caller):
        return Run(self.pipeline(), request, Caller(uuid.uuid4().hex, "test", **caller))

    # What happens to the source

    def write(self, name, date, content=None, kind="daily"):
        version = f"v{next(self.counter)}"
        parts = dict(part(file, (version, file)) for file in "abc")
        self.exports[name].listed[date] = Shard(
            date, kind, version, 1, content or version, parts=parts
        )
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

    def shrinking(self):
        """A retention job deletes one of a loaded day's files."""
        name, date = self.any_day()
        shard, staged = self.exports[name].listed.get(date), self.staged(name, date)
        if shard and len(shard.parts) > 1 and [row.content for row in staged] == [shard.name]:
            parts, rest = dict([*shard.parts.items()][1:]), f"rest of {shard.name}"
            self.exports[name].listed[date] = Shard(date, "daily", rest, 1, rest, parts=parts)
            self.expired[name, date] = staged

    def bad_shard(self):
        """It fails a blocking test in two runs, and is then restated or deleted."""
        name, date = self.any_day()
        self.write(name, date, BAD)
        self.daily_run()
        self.check()
        self.new_day()
        self.check()
        if self.rng.random() < 0.5 or self.has_lost_staging():
            self.write(name, date)
        elif self.exports[name].listed[date].name == BAD:
            del self.exports[name].listed[date]
            self.expired[name, date] = self.staged(name, date)

    # Runs

    def daily_run(self):
        before = self.staged_versions()
        with suppress(LatehitsError):
            self.run(Request(kind="daily"), day=day(self.newest)).carry_out()
        assert not (self.staged_versions() - before) & self.undone

    def new_day(self):
        self.arrive()
        self.daily_run()

    def reprocess(self, request=None):
        start = self.rng.randint(0, self.newest)
        dates = DateRange(day(start), day(min(start + self.rng.randint(0, 5), self.newest)))
        select = self.rng.choice([[], [], ["identity"], ["trend"], ["categories"]])
        request = request or Request(dates, self.rng.randint(1, 4), select)
        self.undone.clear()
        with suppress(LatehitsError):
            self.run(request).carry_out()

    def everything(self, batch_days):
        return Request(DateRange(day(0), day(self.newest)), batch_days)

    def failure(self):
        self.restatement()
        self.engine.failing = self.rng.choice(sorted(self.project.specs))
        self.rng.choice([self.new_day, self.reprocess])()
        self.engine.failing = None

    def kill(self):
        self.restatement()
        self.warehouse.writes_until_kill = self.rng.randint(0, 40)
        with suppress(Killed):
            self.rng.choice([self.daily_run, self.reprocess, self.undo_latest])()
        self.warehouse.writes_until_kill = None

    def kill_during_the_copy(self):
        def die(**_):
            raise Killed

        self.restatement()
        self.warehouse.share = lambda only_first=False: only_first or die()
        with suppress(Killed):
            self.rng.choice([self.daily_run, self.reprocess, self.undo_latest])()
        del self.warehouse.share

    def two_writers(self):
        """While one is drafting, another loads a newer shard and publishes it."""
        name, date = self.any_day()

        def overtake():
            self.write(name, date)
            self.reprocess(Request(DateRange(date, date)))

        self.engine.meanwhile = overtake
        self.reprocess(Request(DateRange(date, date)))
        self.engine.meanwhile = None

    def interleaved(self):
        """A daily run falls between two batches. Then either run is undone, or both."""
        self.restatement()
        self.undone.clear()
        run = self.run(self.everything(2))
        first, *others = run.batches()
        run.build(first)
        self.rng.choice([self.arrive, self.restatement])()
        between = self.run(Request(kind="daily"), day=day(self.newest))
        between.carry_out()
        run.listing.clear()
        run.build_until_failure(others)
        run.close()
        self.check()
        for each in self.rng.sample([run, between], self.rng.randint(0, 2)):
            self.undo_latest(each.caller.id, must=each is run)
            self.check()

    def stopped_early(self):
        """A later batch fails, and the run closes with all that it has loaded in every table."""
        self.restatement()
        name, date = self.rng.choice(sorted(self.exports)), day(self.newest)
        self.write(name, date, BAD)
        # Otherwise closing may need the bad shard, or leave stale dates' readers to be healed.
        was_sound = not (self.is_disturbed or self.is_behind())
        self.reprocess(self.everything(2))
        assert not (was_sound and self.is_behind())
        self.check()
        self.write(name, date)

    def undo(self):
        before = self.tables()
        self.restatement()
        builds = self.engine.builds
        self.reprocess(self.everything(self.rng.choice([2, 30])))
        assert self.engine.builds > builds
        self.undo_latest(must=True)
        assert self.tables() == before

    def undo_again(self):
        for _ in range(self.rng.randint(1, 3)):
            self.undo_latest()
            self.check()

    def undo_latest(self, run_id=None, must=False):
        before = self.staged_versions()
        try:
            with suppress(*[BadInput] * (not must)):
                Undo.of(self.run(UNDO), run_id).carry_out()
        finally:
            # With a run in between, one that is undone may leave a newer shard to be loaded again.
            self.undone |= set() if run_id else before - self.staged_versions()
            # What a dropped table had held was loaded before the run, so runs may heal it.
            self.undone -= {
                e.fingerprint for e in self.pipeline().state().loads if e.definition == LOST
            }
            self.note_what_has_expired()

    def note_what_has_expired(self):
        """An undo may have put back another version than the one that has expired."""
        for name, date in list(self.expired):
            staged, left = self.staged(name, date), self.exports[name].listed.get(date)
            contents = {row.content for row in staged}
            is_lesser = left and left.name == "lesser" and contents - {"lesser"}
            if not left or is_lesser or left.name.removeprefix("rest of ") in contents:
                self.expired[name, date] = staged
            else:
                del self.expired[name, date]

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
        return any(each.definition == LOST for each in self.pipeline().state().loads)

    def is_behind(self):
        return bool(self.pipeline().state().behind_on)

    def staged_versions(self):
        rows = (row for each in self.tables()["staging"].values() for row in each)
        return {row.content for row in rows} - {"lesser"}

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
        tables, status = self.tables(), status_of(self.pipeline())
        # A run that is between two batches, or was killed there, has put some dates off.
        own = (name for name in tables if not self.project.specs[name].is_custom)
        is_behind = any(t.owed_to for name in own for t in status.state.targets[name].values())
        staged = {row[:3] for rows in tables["staging"].values() for row in rows}
        for name, table in tables.items():
            seen = {row[:3] for rows in table.values() for row in rows}
            assert all(content != BAD for _, _, content in seen), name
            if not (self.is_disturbed or is_behind or self.project.specs[name].is_custom):
                assert seen == staged, name
        if status.is_up_to_date:
            assert tables == self.rebuilt()
            assert self.warehouse.copy == self.warehouse.marts()

    def converge(self):
        """Does as `status` says, which must take one round and leave nothing to pay for."""
        if request := status_of(self.pipeline()).remedy:
            self.run(request).carry_out()
        status = status_of(self.pipeline())
        assert status.remedy is None
        assert self.tables() == self.rebuilt()
        sql = ("staging", self.project.specs["staging"].edition)
        is_current = all(r.sql == sql for rows in self.tables()["staging"].values() for r in rows)
        assert status.is_up_to_date == is_current

        builds = self.engine.builds
        self.run(Request(kind="daily"), day=day(self.newest)).carry_out()
        assert self.engine.builds == builds


STEPS = [
    History.new_day, History.new_day, History.daily_run, History.arrive, History.restatement,
    History.expiry, History.bad_shard, History.reprocess, History.reprocess, History.failure,
    History.kill, History.two_writers, History.undo, History.new_sql, History.new_reach,
    History.dropped_table, History.narrower_settings, History.shrinking, History.interleaved,
    History.stopped_early, History.undo_again, History.kill_during_the_copy,
]  # fmt: skip
