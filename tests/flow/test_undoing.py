"""What a failed model holds back, and what undo puts back, through dbt on the small project."""

import io
from dataclasses import replace
from unittest.mock import Mock

import pytest

from latehits.cli.building import run_daily, run_reprocess
from latehits.cli.undo import run_undo
from latehits.dates import DateRange
from latehits.errors import BadInput, LatehitsError
from latehits.plan.request import Request
from tests.support.small import WINDOW, Small, day

CUSTOM = {
    "recent.sql": "{{ config(materialized='view') }} from {{ ref('mart') }}",
    "total.sql": "{{ config(materialized='table') }} select count(*) as n from {{ ref('mart') }}",
    "fragile.sql": WINDOW
    + """select day, if(page = 'boom', error('It broke.'), page) as page
        from {{ ref('recent') }} where day {{ window.reads }}""",
    "after_fragile.sql": WINDOW + "from {{ ref('fragile') }} where day {{ window.reads }}",
}
TABLES = ["staged", "mart", "recent", "total", "fragile", "after_fragile"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    site = Small(tmp_path_factory.mktemp("built"), custom=CUSTOM)
    for number in range(5, 9):
        site.write(number, f"d,1,u,page {number}")
    site.reprocess(5, 8)
    return site


@pytest.fixture
def site(built, tmp_path):
    return built.copied_to(tmp_path)


def changed(site, built):
    return [name for name in TABLES if site.values(f"from {name}") != built.values(f"from {name}")]


def test_a_custom_model_holds_back_only_itself_and_its_dependants(site, built):
    site.write(8, "d,1,u,page 8", "d,1,u,boom")
    with pytest.raises(LatehitsError, match="fragile failed"):
        run_daily(site.pipeline(lookback_days=0), day(8))
    assert changed(site, built) == ["staged", "mart", "recent", "total"]
    pending = site.values("select pending_models from ops_ledger where status != 'built'")
    assert pending == ['["after_fragile", "fragile"]']


def test_undo_puts_back_rows_and_ledger_and_the_next_run_leaves_them(
    site, built, capsys, monkeypatch
):
    for number in (6, 7, 9):
        site.write(number, "d,1,u,wrong", f"d,1,u,page {number}")
    pipeline, dates = site.pipeline(), DateRange(day(6), day(9))
    run_reprocess(pipeline, Request(dates, batch_days=2), "", dry_run=False)
    wrong_run = site.status().runs()[0].id
    monkeypatch.setattr("sys.stdin", io.StringIO())
    with pytest.raises(BadInput, match="add --yes"):
        run_undo(pipeline, None, yes=False)
    assert changed(site, built) == TABLES

    run_undo(pipeline, None, yes=True)
    assert f"The run {wrong_run} is undone." in capsys.readouterr().out
    assert changed(site, built) == []
    ledger = """select * exclude (updated_at, is_final, operation, run_id) from ops_ledger
        where fingerprint is not null"""
    assert site.values(ledger) == built.values(ledger)
    with pytest.raises(BadInput, match="undone already"):
        run_undo(pipeline, wrong_run, yes=True)

    run_daily(replace(pipeline, build=(build := Mock())), None)
    build.assert_not_called()
    assert site.status().remedy == Request(dates, only_outstanding=True)
