"""The three promises, through seeded histories on the engine in memory."""

import os
from random import Random

import pytest

from latehits.plan.graph import Place
from latehits.run.status import status_of
from tests.promise.memory.history import STEPS, History, day

LENGTH = 6
HUNDREDS = int(os.environ.get("MEMORY_HISTORIES", 1000)) // 100


def live(seed, understated=None):
    rng = Random(seed)
    history = History(rng, understated)
    for step in rng.choices(STEPS, k=LENGTH):
        print(seed, step.__name__)
        step(history)
        history.check()
    history.converge()


@pytest.mark.parametrize(
    "hundred", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in range(1, HUNDREDS))]
)
def test_a_hundred_histories(hundred):
    for seed in range(100 * hundred, 100 * hundred + 100):
        live(seed)


@pytest.mark.parametrize(
    "understated",
    [("sessions", "earlier"), ("sessions", "later"), ("identity", "earlier"), ("trend", "later")],
)
def test_they_catch_a_planner_whose_reach_is_a_day_short(understated):
    with pytest.raises(AssertionError):
        for seed in range(20):
            live(seed, understated)


def test_a_day_that_lost_both_its_shard_and_its_staged_rows_is_never_up_to_date():
    history = History(Random(0))
    for name in history.exports:
        history.write(name, day(1))
    history.daily_run()
    history.warehouse.drop([Place("main", "staging")])
    del history.exports["eu"].listed[day(1)]

    history.daily_run()
    status = status_of(history.pipeline())
    assert history.staged("us", day(1)) and not history.staged("eu", day(1))
    assert (status.is_up_to_date, status.beyond_restaging) == (False, [day(1)])

    history.write("eu", day(1))
    history.converge()
