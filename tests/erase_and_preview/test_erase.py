"""`latehits erase`, on the built-in models."""

from unittest.mock import patch

import pytest

from latehits.run.status import status_of
from tests.cli.calling import call
from tests.erase_and_preview.shop import (
    ANN,
    ANNS,
    GA4,
    LAPTOP,
    OTHERS,
    PHONE,
    everything,
    holders,
    without_counts,
    write_export,
)
from tests.models.building import at, copy_of, on, values
from tests.promise.world import differences
from tests.support.events import by_day, page_view, write_shard
from tests.support.models import Models
from tests.support.records import CASE_SETTINGS, day, record, write_days
from tests.support.site import Site

LIST = {"main_ops.ops_erasures"}


def erase(site, *options):
    return call(site, "erase", "--user-id", ANN, *options)


def is_up_to_date(site):
    return status_of(site.pipeline()).is_up_to_date


@pytest.fixture(scope="module")
def erased(shop, tmp_path_factory):
    """Rows are kept for undo, day 1's shard has expired, and day 2's is restated but not loaded."""
    folder = tmp_path_factory.mktemp("erased")
    site = copy_of(shop, folder, ga4=GA4)
    site.reprocess(on(3), on(3), select="fct_sessions")
    (site.export / "users_20240227.json").unlink()
    (site.export / "events_20240301.parquet").unlink()
    restated = site.export / "events_20240302.parquet"
    loaded = restated.rename(folder / "loaded")
    write_shard(site.export, on(2), [page_view(at(2), device="unasked")])
    assert any("ops_kept_" in name for name in holders(site.warehouse, "secret"))
    called = erase(site, "--yes")
    assert called.status == 0, called.err
    loaded.replace(restated)
    return site, called


def test_the_tables_equal_those_of_an_export_that_never_had_the_user(erased, tmp_path):
    site, _ = erased
    never_there = Models(tmp_path, ga4=GA4)
    write_export(never_there.export, OTHERS)
    never_there.load(on(-2), on(6))
    assert differences(without_counts(site), without_counts(never_there)) == {}
    assert values(site, "select revenue_usd from fct_transactions") == [30.0]
    exported = "select coalesce(user_id, user_pseudo_id) from dim_user_exports order by 1"
    assert values(site, exported) == ["bob", "cys"]
    assert is_up_to_date(site)


def test_the_list_alone_holds_the_ids(erased):
    site, called = erased
    assert holders(site.warehouse, "secret") == LIST
    assert b"secret" not in site.pipeline().warehouse.copy.path.read_bytes()
    assert values(site, "select kind, id from main_ops.ops_erasures order by all") == [
        ("anonymous", LAPTOP), ("anonymous", PHONE), ("user", ANN),
    ]  # fmt: skip
    assert "secret" not in called.out + called.err
    assert "7 staged row(s) on 5 day(s)" in called.out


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
    assert "dropped its kept rows" in call(site, "undo", earlier, "--yes").err


def test_erasing_again_builds_nothing(erased):
    site, _ = erased
    before = everything(site.warehouse)
    assert "erased already" in erase(site, "--yes").out
    assert everything(site.warehouse) == before


def test_no_reprocess_brings_them_back_nor_a_return_on_a_new_device(erased, tmp_path):
    site = copy_of(erased[0], tmp_path, ga4=GA4)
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
    assert erase(shop, "--property", "a", "--all-properties").status == 2
    assert everything(shop.warehouse) == before


@pytest.mark.slow
def test_a_telemetry_device_goes_and_a_record_falls_back_to_its_other_version(tmp_path):
    gone = [
        record("own", device="secret", battery=1),
        record("old", created=-40, inserted=1, device="secret"),
        record("moved", 2, created=2, inserted=3, device="secret"),
        record(None, created=2, device="secret"),
    ]
    staying = [record("other", battery=2), record("moved", created=0, inserted=2, battery=3)]
    site, twin = (Site(tmp_path / n, name="telemetry", telemetry=CASE_SETTINGS) for n in "ab")
    for each, rows in [(site, gone + staying), (twin, staying)]:
        write_days(each.export, rows)
        each.reprocess(day(1), day(3))
    (site.export / f"{day(1)}.parquet").unlink()

    assert call(site, "erase", "--user-id", "u", "--yes", "--pipeline", "telemetry").status == 2
    assert call(site, "erase", "--device-id", "secret", "--yes").status == 0
    assert holders(site.warehouse, "secret") == LIST
    assert differences(site.tables(), twin.tables()) == {}
    site.reprocess(day(1), day(3))
    assert differences(site.tables(), twin.tables()) == {}


def test_every_model_that_stages_a_source_says_where_its_ids_are(shop):
    staging = shop.pipeline().graph.staging
    assert len(staging) == 2
    assert all({"user", "device"} <= set(each.erasure) for each in staging)
