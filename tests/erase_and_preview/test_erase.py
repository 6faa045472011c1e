"""`latehits erase`, with real dbt on DuckDB."""

import json
from unittest.mock import patch

import pytest

from latehits.run.flow.batch import Batch
from latehits.run.status import status_of
from tests.models.building import at, build, copy_of, on, values
from tests.promise.world import differences
from tests.support.events import by_day, page_view, write_days, write_shard
from tests.support.records import day, record
from tests.support.site import Site
from tests.telemetry.building import telemetry_site
from tests.erase_and_preview.shop import ANN, ANNS, LAPTOP, OTHERS, PHONE, call, everything, holders

LIST = {"main.ops_erasures"}
# They alone count what a shard held.
COUNTING = ("stg_ga4__events", "int_ga4__daily_counts")


def erase(site, *options):
    return call(site, "erase", "--user-id", ANN, *options)


def is_up_to_date(site):
    return status_of(site.pipeline()).is_up_to_date


def without_counts(site):
    return {name: rows for name, rows in site.tables().items() if name not in COUNTING}


@pytest.fixture(scope="module")
def never_there(tmp_path_factory):
    return without_counts(build(tmp_path_factory.mktemp("never"), OTHERS))


@pytest.fixture(scope="module")
def erased(shop, tmp_path_factory):
    """Rows are kept for undo, day 1's shard has expired, and day 2's is restated but not loaded."""
    folder = tmp_path_factory.mktemp("erased")
    site = copy_of(shop, folder, duckdb={"path": folder / "w.duckdb", "published_copy": True})
    site.reprocess(on(3), on(3))
    (site.export / "events_20240301.parquet").unlink()
    restated = site.export / "events_20240302.parquet"
    loaded = restated.rename(folder / "loaded")
    write_shard(site.export, on(2), [page_view(at(2), device="unasked")])
    assert any("ops_kept_" in name for name in holders(site.warehouse, "secret"))
    called = erase(site, "--yes")
    assert called.status == 0, called.err
    loaded.replace(restated)
    return site, called


def test_the_tables_equal_those_of_an_export_that_never_had_the_user(erased, never_there):
    site, _ = erased
    assert differences(without_counts(site), never_there) == {}
    assert values(site, "select revenue_usd from fct_transactions") == [30.0]
    assert is_up_to_date(site)


def test_the_list_alone_holds_the_ids(erased):
    site, called = erased
    assert holders(site.warehouse, "secret") == LIST
    assert holders(site.pipeline().warehouse.published_copy, "secret") == LIST
    assert values(site, "select kind, id from ops_erasures order by all") == [
        ("device", LAPTOP), ("device", PHONE), ("user", ANN),
    ]  # fmt: skip
    assert "secret" not in called.out + called.err
    assert "5 staged row(s) on 3 day(s)" in called.out


def test_the_erased_rows_are_counted_with_their_copies(erased):
    assert values(
        erased[0],
        "select source_rows, events, duplicate_rows, excluded_rows"
        " from int_ga4__daily_counts order by event_date",
    ) == [(4, 2, 0, 2), (3, 1, 0, 2), (3, 1, 0, 2), (1, 1, 0, 0)]


def test_neither_it_nor_an_earlier_run_can_be_undone(erased):
    site, _ = erased
    assert "an erasure is for good" in call(site, "undo", "--yes").err
    [earlier] = values(site, f"select run_id from ops_batches where start_date = '{on(3)}'")
    assert "dropped the rows kept until then" in call(site, "undo", earlier, "--yes").err


def test_erasing_again_builds_nothing(erased):
    site, _ = erased
    before = everything(site.warehouse)
    assert "erased already" in erase(site, "--yes").out
    assert everything(site.warehouse) == before


def test_no_reprocess_brings_them_back_nor_a_return_on_a_new_device(erased, tmp_path):
    site = copy_of(erased[0], tmp_path)
    before = site.tables()
    write_shard(site.export, on(1), by_day(ANNS + OTHERS)[on(1)])
    returning = [
        page_view(at(5), device="tablet-secret"),
        page_view(at(5, "10:01"), device="tablet-secret", user=ANN),
    ]
    write_shard(site.export, on(5), returning)
    site.reprocess(on(1), on(5))
    assert differences(site.tables(), before) == {}
    assert call(site, "undo", "--yes").status == 0
    assert holders(site.warehouse, "secret") == LIST


def test_a_dry_run_and_a_refusal_write_nothing(shop):
    before = everything(shop.warehouse)
    dry = erase(shop, "--device-id", "misspelled", "--dry-run")
    assert "1 user(s) and 3 device(s)" in dry.out
    assert "1 of the 2 id(s) given are in no staged row" in dry.out
    with patch("typer.confirm", return_value=False):
        assert erase(shop).status == 2
    assert everything(shop.warehouse) == before


def test_after_a_kill_the_daily_run_finishes_it_and_keeps_nothing(shop, never_there, tmp_path):
    site = copy_of(shop, tmp_path)
    (site.export / "events_20240301.parquet").unlink()
    with patch.object(Batch, "carry_out", side_effect=SystemExit(137)):
        assert erase(site, "--yes").status == 137
    assert not is_up_to_date(site)

    site.run(on(4))
    assert differences(without_counts(site), never_there) == {}
    assert holders(site.warehouse, "secret") == LIST
    assert is_up_to_date(site)
    assert "while an erasure is unfinished" in call(site, "undo", "--yes").err


def test_a_blocking_test_that_stops_it_says_so_and_the_same_command_finishes_it(shop, tmp_path):
    site = copy_of(shop, tmp_path, ga4={"test_levels": {"repeat_with_other_amount": "block"}})
    arguments = "erase", "--device-id", LAPTOP, "--yes"
    stopped = call(site, *arguments)
    assert stopped.status == 1
    assert "NOT finished" in stopped.err
    assert not is_up_to_date(site)

    site.configure()
    assert call(site, *arguments).status == 0
    assert holders(site.warehouse, LAPTOP) == LIST
    assert values(site, f"select count(*) from stg_ga4__events where user_id = '{ANN}'") == [2]


def test_a_telemetry_device_goes_and_a_record_falls_back_to_its_other_version(tmp_path):
    gone = [
        record("own", device="secret", battery=1),
        record("old", created=-40, inserted=1, device="secret"),
        record("moved", 2, created=2, inserted=3, device="secret"),
        record(None, created=2, device="secret"),
    ]
    staying = [record("other", battery=2), record("moved", created=0, inserted=2, battery=3)]
    site = telemetry_site(tmp_path / "live", gone + staying)
    twin = telemetry_site(tmp_path / "twin", staying)
    for each in (site, twin):
        each.reprocess(day(1), day(3))
    (site.export / f"{day(1)}.parquet").unlink()

    assert call(site, "erase", "--user-id", "u", "--yes", "--pipeline", "telemetry").status == 2
    assert call(site, "erase", "--device-id", "secret", "--yes").status == 0
    assert holders(site.warehouse, "secret") == LIST
    assert differences(site.tables(), twin.tables()) == {}
    site.reprocess(day(1), day(3))
    assert differences(site.tables(), twin.tables()) == {}


def test_user_exports_lose_the_user_and_her_devices_on_days_without_events_too(tmp_path):
    site = Site(tmp_path, ga4={"marts": {"user_exports": True}})
    write_days(site.export, ANNS + OTHERS)
    shards = {
        "users_20240227.json": [{"user_id": ANN}, {"user_id": "bob"}],
        "pseudonymous_users_20240306.json": [{"pseudo_user_id": PHONE}, {"pseudo_user_id": "cys"}],
    }
    for name, rows in shards.items():
        (site.export / name).write_text("\n".join(map(json.dumps, rows)))
    site.reprocess(on(1), on(4))
    assert "main.dim_user_exports" in holders(site.warehouse, "secret")
    (site.export / "users_20240227.json").unlink()

    assert erase(site, "--yes").status == 0
    assert holders(site.warehouse, "secret") == LIST
    assert values(
        site, "select coalesce(user_id, user_pseudo_id) from dim_user_exports order by 1"
    ) == ["bob", "cys"]
    assert is_up_to_date(site)


def test_every_model_that_stages_a_source_says_where_its_ids_are(shop):
    staging = [each for each in shop.pipeline().graph.models.values() if each.keeps_rows]
    assert staging
    assert all({"user", "device"} <= set(each.erasure) for each in staging)
