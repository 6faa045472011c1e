"""What runs and undos cost and leave behind, one story to a test, on the engine in memory."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from latehits.dates import DateRange
from latehits.errors import BadInput
from latehits.facts import DayRow
from latehits.plan.graph import Place
from latehits.plan.request import Request
from latehits.report import words
from latehits.run import dry_run
from latehits.run.outcome import RunFailed
from latehits.run.status import Health, status_of
from latehits.run.undo import UNDO, Undo, undone_by
from tests.promise.memory.history import DAYS, History, day
from tests.promise.memory.models import BAD, Spec
from tests.promise.memory.warehouse import Killed

LAST = DAYS - 1


@pytest.fixture
def history():
    """Two properties, loaded up to yesterday."""
    history = History(Random(0), days=DAYS)
    for name, export in history.exports.items():
        for date in {*map(day, range(DAYS))} - export.listed.keys():
            history.write(name, date)
    history.converge()
    history.warehouse.writes.clear()
    return history


def daily(history):
    return history.run(Request(kind="daily")).carry_out()


def undo(history, run=None):
    Undo.of(history.run(UNDO), run and run.caller.id).carry_out()


def status(history):
    return status_of(history.pipeline())


def damage(history, number):
    listed = history.exports["eu"].listed
    listed[day(number)] = replace(
        listed[day(number)], fingerprint="torn", fault="x.parquet is torn."
    )


def test_a_reprocess_in_batches_writes_a_table_of_all_history_once(history):
    history.run(history.everything(batch_days=3)).carry_out()
    assert [n for (name, _), n in history.warehouse.writes.items() if name == "users"] == [1]
    assert history.tables() == history.rebuilt()


def add_totals(history, name):
    """A view of all history, over a table of totals that has never been built."""
    specs = history.project.specs
    del specs["users"], specs["lifetime"]
    specs["totals"] = Spec(("facts",))
    specs[name] = Spec(("totals",), shape="view", spans_history=True)


def test_a_table_of_all_history_becomes_a_view_only_with_all_its_totals_and_undo_restores_it(
    history,
):
    users, before = Place("main", "users"), history.tables()["users"]
    add_totals(history, "users")
    history.write("eu", day(LAST))
    daily(history)
    assert users in history.warehouse.views and users not in history.warehouse.data
    assert history.tables() == history.rebuilt()
    undo(history)
    assert users not in history.warehouse.views and history.warehouse.data[users] == before


def test_a_table_gives_way_to_a_view_of_the_same_sql(history):
    history.project.change("users", shape="view", spans_history=True)
    daily(history)
    assert Place("main", "users") in history.warehouse.views


def test_a_view_that_has_become_a_table_is_a_view_again_after_an_undo(history):
    lifetime = Place("main", "lifetime")
    history.project.change("lifetime", shape="whole", spans_history=False)
    history.converge()
    assert lifetime in history.warehouse.data
    undo(history)
    assert lifetime in history.warehouse.views and lifetime not in history.warehouse.data


def test_a_new_view_of_all_history_waits_for_that_history_and_then_adds_no_cost(history):
    add_totals(history, "cohorts")
    history.write("eu", day(LAST))
    daily(history)
    assert Place("main", "cohorts") not in history.warehouse.views
    history.converge()
    assert Place("main", "cohorts") in history.warehouse.views
    history.warehouse.writes.clear()
    history.write("eu", day(LAST))
    daily(history)
    # One day back for sessions, and two more for identity. Facts look ahead only to sessions.
    assert min(d for name, d in history.warehouse.writes if name == "totals") == day(LAST - 3)


def test_a_run_that_stops_early_builds_what_it_had_put_off(history):
    history.write("eu", day(2))
    history.write("eu", day(3), BAD)
    with pytest.raises(RunFailed, match="is_sound failed"):
        history.run(history.everything(batch_days=3)).carry_out()
    loaded = history.exports["eu"].listed[day(2)].name
    [users] = history.tables()["users"].values()
    assert loaded in {row.content for row in users}
    assert status(history).remedy.dates == DateRange(day(3), day(5))


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_daily_run_between_two_batches_can_be_undone_and_so_can_they(history, order):
    before = history.tables()
    history.write("eu", day(1))
    reprocess = history.run(Request(DateRange(day(0), day(7)), batch_days=4))
    first, second = reprocess.batches()
    reprocess.build(first)
    history.write("us", day(LAST))
    between = history.run(Request(kind="intraday"))
    between.carry_out()
    reprocess.build(second)
    reprocess.close()

    runs, changed = [reprocess, between], [("eu", day(1)), ("us", day(LAST))]
    undo(history, runs[order[0]])
    is_back = [history.staged(*each) <= before["staging"][each[1]] for each in changed]
    assert is_back == [order[0] == 0, order[0] == 1]
    history.check()
    undo(history, runs[order[1]])
    assert history.tables() == before


def test_a_shard_stays_out_however_many_runs_are_undone_after_it(history):
    history.write("us", day(LAST))
    daily(history)
    history.write("eu", day(LAST), "wrong")
    daily(history)
    undo(history)
    undo(history)
    daily(history)
    assert "wrong" not in history.staged_versions()
    assert status(history).held_days == [day(LAST)]


def test_undo_puts_a_view_back_with_the_tables(history):
    view = Place("main", "recent")
    history.project.change("recent", edition=1)
    history.run(history.everything(30)).carry_out()
    assert history.warehouse.views[view] == "1"
    undo(history)
    assert history.warehouse.views[view] == "0"


def test_resuming_after_an_undo_builds_what_was_undone(history):
    history.write("eu", day(1))
    request = history.everything(4)
    history.run(request).carry_out()
    undo(history)
    history.run(replace(request, resume=True)).carry_out()
    assert history.tables() == history.rebuilt()


def test_an_undo_that_is_run_again_keeps_the_run_that_it_first_chose(history):
    history.write("eu", day(LAST))
    daily(history)
    history.write("us", day(LAST))
    (chosen := history.run(Request(kind="daily"))).carry_out()
    task = history.run(UNDO)
    history.write("eu", day(LAST - 1))
    later = history.run(Request(kind="daily"))
    later.carry_out()
    assert Undo.of(task, None).record.run_id == chosen.caller.id

    Undo.of(task, None).carry_out()
    assert undone_by(replace(task, listing=[])) == chosen.caller.id
    with pytest.raises(BadInput, match=f"{chosen.caller.id} cannot be undone"):
        Undo.of(task, None)


def test_every_daily_run_fails_while_a_shard_is_unreadable_and_loads_the_rest(history):
    damage(history, LAST)
    history.write("us", day(LAST), "sound")
    for _ in range(2):
        with pytest.raises(RunFailed, match=r"x\.parquet is torn"):
            daily(history)
        assert status(history).health is Health.RED
    assert "sound" in history.staged_versions()
    history.write("eu", day(LAST))
    daily(history)
    assert status(history).health is Health.GREEN


def test_a_batch_that_meets_an_unreadable_shard_has_failed_and_is_not_interrupted(history):
    damage(history, 4)
    with pytest.raises(RunFailed, match=r"x\.parquet is torn"):
        history.run(history.everything(3)).carry_out()
    found = status(history)
    assert (found.health, found.runs()[0].outcome) == (Health.RED, "failed")
    assert "interrupted" not in words.verdict(found)


@pytest.mark.parametrize("retry", ["the last task", "resume"])
def test_a_file_that_is_replaced_loads_with_either_retry(history, retry):
    is_resume = retry == "resume"
    damage(history, LAST)
    run = history.run(history.everything(30) if is_resume else Request(kind="daily"))
    with pytest.raises(RunFailed):
        run.carry_out()
    history.write("eu", day(LAST))
    if is_resume:
        history.run(replace(run.request, resume=True)).carry_out()
    else:
        replace(run, listing=[]).close()
    assert history.tables() == history.rebuilt()


def test_the_command_of_status_builds_stale_and_outstanding_dates_and_no_others(history):
    history.project.change("pages", edition=1)
    history.write("eu", day(5))
    history.engine.shards_read.clear()
    history.run(status(history).remedy).carry_out()
    written = Counter(name for name, _ in history.warehouse.writes.elements())
    assert (written["staging"], written["sessions"], written["pages"]) == (1, 3, DAYS)
    assert {date for _, date in history.engine.shards_read} == {day(5)}
    assert status(history).health is Health.GREEN


def test_a_copy_that_a_kill_has_left_behind_is_outstanding(history):
    def die(only_first=False):
        if not only_first:
            raise Killed

    history.write("eu", day(LAST))
    history.warehouse.share = die
    with pytest.raises(Killed):
        daily(history)
    del history.warehouse.share
    assert "The readers' copy is behind." in words.verdict(status(history))
    daily(history)
    assert history.warehouse.copy == history.warehouse.marts()


def test_a_dry_run_and_an_undo_name_only_dates_that_have_data(history):
    run = history.run(Request(DateRange(day(LAST), day(LAST))))
    lines = dry_run.describe(run.pipeline, run.state(), run.batches())
    run.carry_out()
    history.warehouse.literal, history.warehouse.query = repr, lambda _: []  # No rows are counted.
    for said in (lines, Undo.of(history.run(UNDO), None).describe()):
        [identity] = [each for each in said if each.split()[0] == "identity"]
        assert f" {day(LAST - 3)} to {day(LAST)}" in identity


def test_a_run_lists_each_source_once(history):
    listed, export = [], history.exports["eu"]
    export.shards = lambda: listed.append(1) or dict(export.listed)
    history.write("eu", day(0))
    history.write("eu", day(LAST))
    daily(history)
    assert len(listed) == 1


def test_pruning_a_removed_property_spares_the_expired_days_of_the_others(history):
    del history.start_dates["us"]
    del history.exports["eu"].listed[day(2)]
    said = []
    replace(history.run(replace(history.everything(30), prune=True)), say=said.append).carry_out()
    assert history.staged("eu", day(2)) and not history.staged("us", day(2))
    assert any(f"The expired rows of {day(2)} stay" in each for each in said)


def test_a_daily_run_pays_only_for_what_has_changed_unless_told_otherwise(history):
    engine = history.engine
    builds, _ = engine.builds, engine.shards_read.clear()
    daily(history)
    assert engine.builds == builds
    history.write("eu", day(LAST))
    daily(history)
    assert {date for _, date in engine.shards_read} == {day(LAST)}

    run = history.run(Request(kind="daily"))
    always = run.pipeline.settings.model_copy(update={"always_rebuild_lookback": True})
    replace(run, pipeline=replace(run.pipeline, settings=always)).carry_out()
    assert {date for _, date in engine.shards_read} == {day(LAST - 1), day(LAST)}


def test_a_retry_pays_again_only_for_the_drafts_that_failed(history):
    history.write("eu", day(LAST))
    history.engine.failing, run = "facts", history.run(Request(kind="daily"))
    with pytest.raises(RunFailed, match="facts failed"):
        run.carry_out()
    history.engine.failing, _ = None, history.engine.shards_read.clear()
    replace(run).carry_out()
    assert history.engine.shards_read == []
    assert history.tables() == history.rebuilt()


def test_a_dropped_table_comes_back_whole_and_alone(history):
    history.warehouse.drop([Place("main", "users")])
    assert not status(history).is_up_to_date
    daily(history)
    assert history.tables() == history.rebuilt()
    assert {name for name, _ in history.warehouse.writes} == {"users"}


def test_rows_that_the_settings_leave_out_go_only_when_asked(history):
    before = history.tables()
    history.start_dates["eu"] = day(3)
    daily(history)
    assert history.tables() == before
    assert status(history).remedy.arguments() == f"{day(0)} {day(2)} --only-outstanding --prune"
    history.converge()
    assert not history.staged("eu", day(2))


def test_a_property_under_a_new_id_is_refused_before_it_counts_twice(history):
    history.exports["shop"] = history.exports["eu"]
    history.start_dates = {"shop": None, "us": None}
    with pytest.raises(BadInput, match=r"holds the property eu.*count twice"):
        daily(history)


def test_a_day_that_has_shrunk_keeps_its_rows_is_named_and_goes_with_prune(history):
    before, listed = history.tables(), history.exports["eu"].listed
    shard = listed[day(2)]
    left = dict([*shard.parts.items()][:1])
    listed[day(2)] = replace(shard, fingerprint="rest", name="rest", parts=left)
    daily(history)
    history.run(history.everything(30)).carry_out()
    assert history.tables() == before
    said = [each.text for each in words.advice(status(history))]
    assert any(each.startswith(f"Expired partly from eu: {day(2)}.") for each in said)

    history.run(Request(DateRange(day(2), day(2)), prune=True)).carry_out()
    assert [row.content for row in history.staged("eu", day(2))] == ["rest"]


def unloaded(days):
    history = History(Random(0), days=0)
    for name in history.exports:
        for number in range(days):
            history.write(name, day(number))
    return history


def test_a_day_is_final_once_it_leaves_the_lookback():
    history = unloaded(6)
    for newest, final in [(2, [0]), (5, [0, 1, 2, 3])]:
        history.run(Request(kind="daily"), day=day(newest)).carry_out()
        rows = history.pipeline().ledger.read(DayRow)
        assert sorted({each.day for each in rows if each.is_final}) == [*map(day, final)]


def test_a_bad_day_stops_neither_newer_days_nor_in_the_end_its_neighbours():
    history = unloaded(DAYS)
    history.write("eu", day(3), BAD)
    for _ in range(4):
        with pytest.raises(RunFailed, match="is_sound"):
            daily(history)
    assert {*map(day, range(DAYS))} - history.tables()["staging"].keys() == {day(3)}
