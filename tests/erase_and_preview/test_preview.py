"""`latehits reprocess --preview`, with real dbt on DuckDB."""

import re
from unittest.mock import patch

import pytest

from latehits.cli.building import run_preview
from latehits.dates import DateRange
from latehits.errors import LatehitsError
from latehits.plan.request import Request
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.cli.calling import call
from tests.duckdb_file.test_readers_copy import held_open
from tests.erase_and_preview.shop import CHANGED, FROM_PAPER, GA4, ROWS, everything
from tests.models.building import at, copy_of, on
from tests.support.events import by_day, page_view, write_shard
from tests.support.small import WINDOW, Small, day


def preview(site, *options):
    return call(site, "reprocess", on(1), on(4), "--preview", *options)


def cells(text, label):
    [line] = [each for each in text.splitlines() if each.startswith(f"{label}  ")]
    return " ".join(line.removeprefix(label).split())


@pytest.fixture(scope="module")
def previewed(shop, tmp_path_factory):
    """Day 2 is restated with one session more and one less, and the settings have changed."""
    site = copy_of(shop, tmp_path_factory.mktemp("previewed"), ga4=CHANGED)
    rows = [row for row in by_day(ROWS)[on(2)] if row["user_pseudo_id"] != "cys"]
    write_shard(site.export, on(2), [*rows, page_view(at(2), FROM_PAPER, device="dis")])
    before = everything(site.warehouse)
    called = preview(site, "--batch-days", 1)
    assert called.status == 0, called.err
    return site, before, called.out


def test_it_leaves_every_table_and_the_ledger_as_they_were(previewed):
    site, before, text = previewed
    assert before["main.ops_repeat_with_other_amount"]
    assert everything(site.warehouse) == before
    assert list(site.folder.glob("*.work/previews/*")) == []
    assert "It costs a build" in text


def test_it_lists_only_the_dates_that_have_data(previewed):
    assert "By channel, before -> after, on 2024-03-01 to 2024-03-04:" in previewed[-1]


def test_it_names_the_changed_settings_and_what_matches_nothing(previewed):
    *_, text = previewed
    assert "The setting conversion_events has changed from" in text
    assert [line for line in text.splitlines() if "of these days" in line] == [
        "conversion_events: no event of these days is named begin_chekout."
        " Did you mean begin_checkout?",
        'bot_rules: rule 2 applies to no event of these days: {"browser": "Chrom"}',
        "channel_rules: rule 2 applies to no session of these days:"
        ' {"channel": "Engines", "when": {"campaign": "none such", "source_category": "search"}}',
    ]
    assert "The test repeat_with_other_amount would warn, for 1 row(s) on 2024-03-04." in text


def test_it_counts_rows_and_channels(previewed):
    *_, text = previewed
    assert cells(text, "stg_ga4__events") == "1 1 0"
    # Bob's first session gets a channel, and his next two inherit it as their last non-direct one.
    assert cells(text, "fct_sessions") == "1 1 3"
    # begin_checkout comes, and sign_up goes.
    assert cells(text, "fct_conversions") == "1 1 0"
    assert cells(text, "Print") == "0 -> 2 0 -> 1 0.00"
    assert cells(text, "Organic Search") == "2 -> 1 0 0.00"
    assert cells(text, "All channels") == "7 2 -> 3 70.00"


def test_it_names_the_changed_columns_and_shows_rows_but_no_id(previewed):
    *_, text = previewed
    [sessions] = [line for line in text.splitlines() if line.startswith("  fct_sessions changes")]
    assert " channel (1)" in sessions
    assert " last_non_direct_channel (3)" in sessions
    assert "channel 'Unassigned' -> 'Print'" in text
    assert "secret" not in text


def test_without_a_key_it_still_names_columns_and_it_keeps_tables_and_writes_a_comment(
    tmp_path, capsys
):
    def mine(columns):
        return {"mine.sql": WINDOW + f"select day, {columns} from {{{{ ref('staged') }}}}"}

    site = Small(tmp_path, custom=mine("page, user_id, 1 as old"))
    site.write(8, "a,1,ann,kept")
    site.write(9, "a,1,ann,<b>|@all")
    site.run()
    site.custom = mine("upper(page) as page, upper(user_id) as user_id, null::int as new")
    comment = tmp_path / "comment.md"
    run_preview(site.pipeline(), Request(DateRange(day(9), day(9))), keep=True, markdown=comment)
    text = capsys.readouterr().out
    assert [line.strip() for line in text.splitlines() if line.startswith("  mine")] == [
        "mine adds new",
        "mine removes old",
        "mine changes page, user_id",
        "mine: new is always null on these days. Check its source.",
        f"mine, before: day {day(9)}, page '<b>|@all', user_id (not shown)",
        f"mine, after: day {day(9)}, page '<B>|@ALL', user_id (not shown)",
    ]
    assert r"page '\<b>\|@&#8203;all'" in comment.read_text()
    schema, file = re.search(r"the schema (\w+) of (.*)", text).groups()
    assert site.values(f"select page from {schema}.mine", file) == ["<B>|@ALL", "kept"]
    assert site.values("select page from mine") == ["<b>|@all", "kept"]


@pytest.mark.parametrize("options", [(), ("--only-outstanding",)])
def test_a_truncated_shard_fails_it_by_name(shop, tmp_path, options):
    site = copy_of(shop, tmp_path, ga4=GA4)
    shard = site.export / "events_20240304.parquet"
    shard.write_bytes(shard.read_bytes()[:-100])
    called = preview(site, *options)
    assert called.status == 1
    assert "The reprocess would fail." in called.err
    assert shard.name in called.err
    assert "up to date" not in called.out


def test_it_runs_beside_a_build_without_the_erased_and_says_what_would_block(tmp_path, capsys):
    site = Small(tmp_path)
    site.write(9, "a,1,ann,hers", "b,1,,once")
    site.erase("ann")
    site.run()
    site.write(9, "a,1,ann,hers", "b,1,,once", "b,1,,twice", "c,1,,twice")
    pipeline, before = site.pipeline(test_levels={"page_once": "block"}), site.copy.read_bytes()
    lease = pipeline.warehouse.lease("small")
    assert lease.try_acquire()
    with (
        held_open(site.file, read_only=False),
        pytest.raises(LatehitsError, match=r"The reprocess would fail.\npage_once: 1 rows fail"),
    ):
        run_preview(pipeline, Request(DateRange(day(9), day(9))))
    lease.release()
    assert cells(capsys.readouterr().out, "staged") == "2 0 -"
    assert (site.pages(), site.copy.read_bytes()) == (["once"], before)


def test_what_cannot_be_previewed_is_refused_before_any_build(shop):
    with patch.object(DuckDBWarehouse, "most_shards", 3):
        too_long = preview(shop)
    assert (too_long.status, too_long.out) == (2, "")
    assert "can read 3 shards" in too_long.err
    assert preview(shop, "--dry-run").status == 2
    assert "Cannot write" in preview(shop, "--markdown", shop.config / "comment.md").err
    assert "Add --preview" in call(shop, "reprocess", on(1), on(4), "--keep").err
    assert "Nothing to preview" in preview(shop, "--only-outstanding").out
