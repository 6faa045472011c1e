"""Incremental equals rebuild, and both equal the oracle, after any sequence of events."""

from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

from latehits.errors import LatehitsError
from latehits.run.status import status_of
from tests.promise.world import LONG_HISTORIES
from tests.support.records import day, record, write_days

from . import oracle
from .building import build, statements, telemetry_site, values

LAST_DAY = 7
# Rerunning from any one on is a step of its own.
MODELS = [
    "stg_telemetry__versions",
    "int_telemetry__daily_counts",
    "stg_telemetry__records",
    "fct_device_daily",
    "int_telemetry__device_months",
    "dim_devices",
]
FAILING_STATEMENTS = [f"create table .*{name}" for name in [*MODELS, "touched_dates"]]

days = st.integers(1, LAST_DAY)
ranges = st.tuples(days, days).map(sorted)
# Few keys and versions, so that most rows correct, repeat or tie with another.
rows = st.builds(
    record,
    st.sampled_from("abcdefgh"),
    st.integers(1, 3),
    created=st.sampled_from([1, 2, 4, 6, -29, -59, -900, -5000, 400]),
    inserted=days,
    hour=st.sampled_from([0, 12]),
    device=st.sampled_from(["d1", "d2", "d3"]),
    battery=st.none() | st.integers(0, 3),
)
changes = st.one_of(
    st.tuples(st.just("arrive"), st.lists(rows, min_size=2, max_size=6)),
    st.tuples(st.just("erase"), st.lists(st.integers(0, 99), min_size=1, max_size=3)),
)
actions = st.one_of(
    st.tuples(st.just("fail"), ranges, st.sampled_from(FAILING_STATEMENTS)),
    st.tuples(st.just("rerun"), ranges, st.lists(st.sampled_from(MODELS), min_size=1, max_size=3)),
    st.tuples(st.just("reprocess"), ranges, st.integers(2, LAST_DAY)),
    st.tuples(st.just("run"), days),
    st.tuples(st.just("expire"), days),
)


class World:
    """A source and a site. `rows` is every row that should count, expired ones too."""

    def __init__(self, folder, first_rows):
        # These keep a day from being erased whole, which would be its expiry.
        self.anchors = [record(f"day {n}", created=n) for n in range(1, LAST_DAY + 1)]
        self.erasable, self.expired = list(first_rows), set()
        self.site = telemetry_site(folder, self.rows)

    @property
    def rows(self):
        return self.anchors + self.erasable

    def arrive(self, new):
        self._rewrite(new, self.erasable.append)

    def erase(self, picks):
        """Mostly the rows that have won, whose loss shows."""
        winners = oracle.newest(self.erasable) or self.erasable
        gone = [winners[n] for n in {pick % len(winners) for pick in picks}] if winners else []
        self._rewrite(gone, self.erasable.remove)

    def _rewrite(self, changed, change):
        changed = [row for row in changed if row["inserted_at"].date() not in self.expired]
        for row in changed:
            change(row)
        dates = {row["inserted_at"].date() for row in changed}
        write_days(self.site.export, [r for r in self.rows if r["inserted_at"].date() in dates])

    def expire(self, number):
        build(self.site, number, number, MODELS[0])
        (self.site.export / f"{day(number)}.parquet").unlink(missing_ok=True)
        self.expired.add(day(number))

    def fail(self, dates, failing):
        with statements(failing), suppress(LatehitsError):
            build(self.site, *dates)

    def rerun(self, dates, models):
        for model in models:
            build(self.site, *dates, model)

    def reprocess(self, dates, batch_days):
        self.site.reprocess(*map(day, dates), batch_days=batch_days)

    def run(self, number):
        self.site.run(day(number))


def check_sequences(tmp_path_factory, random_seed, steps=6):
    @seed(random_seed)
    # A sequence takes many seconds, which is too slow to shrink.
    @settings(
        max_examples=1,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(
        st.lists(rows, min_size=15, max_size=25),
        ranges,
        st.lists(st.tuples(changes, actions), min_size=steps, max_size=steps),
    )
    def check(first_rows, first_range, sequence):
        # Hypothesis starts from the simplest values, which here would prove nothing.
        assume(len({row["primary_key"] for row in first_rows}) > 3)
        assume(len({action[0] for _, action in sequence}) > 2)
        world = World(tmp_path_factory.mktemp("incremental"), first_rows)
        build(world.site, *first_range)
        for name, *arguments in (step for pair in sequence for step in pair):
            getattr(world, name)(*arguments)
        world.run(LAST_DAY)
        assert status_of(world.site.pipeline()).is_up_to_date

        for sql, expected in oracle.expected(world.rows).items():
            assert Counter(values(world.site, sql)) == Counter(expected), sql
        rebuilt = telemetry_site(tmp_path_factory.mktemp("rebuilt"), world.rows)
        build(rebuilt, 1, LAST_DAY)
        assert world.site.tables() == rebuilt.tables()

    check()


@pytest.mark.slow
@pytest.mark.parametrize("random_seed", range(1, LONG_HISTORIES + 1))
def test_a_long_sequence(tmp_path_factory, random_seed):
    check_sequences(tmp_path_factory, random_seed)
