"""Whom an erasure takes, and from where, on the small project."""

from unittest.mock import patch

import pytest

from latehits.errors import BadInput, LatehitsError
from latehits.run.run import Run
from latehits.warehouses.duckdb import DuckDBWarehouse
from tests.support.small import WINDOW, Small, day

LIST = "select kind, id, property_id from main_ops.ops_erasures"
FROM_STAGING = "from {{ ref('staged') }} where day {{ window.reads }}"
CUSTOM = {
    "aliased.sql": WINDOW + "{{ config(alias='who') }} " + FROM_STAGING,
    "apart.sql": WINDOW + "{{ config(schema='crm') }} " + FROM_STAGING,
    "renamed.sql": WINDOW + "select day, [{'login': user_id}] as logins " + FROM_STAGING,
    "merged.sql": """
        {{ config(materialized='incremental', unique_key='page') }} from {{ ref('staged') }}
    """,
    "trailing_days.sql": """{% set window = date_window('day', later=1) %}
        select * replace (day + 1 as day) """
    + FROM_STAGING,
}


@pytest.fixture(scope="module")
def two_built(tmp_path_factory):
    site = Small(tmp_path_factory.mktemp("two"), {"shop": "shop", "blog": "blog"})
    site.write(8, "d1,1,1001,shop-1001", "d1,2,,shop-d1", "d2,1,2002,shop-2002", of="shop")
    site.write(8, "d1,1,1001,blog-1001", "d1,2,,blog-d1", of="blog")
    site.reprocess()
    return site


@pytest.fixture
def two(two_built, tmp_path):
    return two_built.copied_to(tmp_path)


@pytest.fixture(scope="module")
def one_built(tmp_path_factory):
    """Ann and Bob share a tablet. Rows are kept for undo, and the readers' copy has a spare."""
    site = Small(tmp_path_factory.mktemp("one"))
    site.write(7, "tablet,1,,anns-before", "tablet,1,ann-id,anns-own", "tablet,2,,anns-perhaps")
    site.write(8, "tablet,3,,bobs-before", "tablet,3,bob,bobs-own", "tablet,3,ann-id,anns-too")
    site.write(9, "tablet,4,,bobs-first", "tablet,4,bob,bobs-next", "other,1,,others")
    site.reprocess()
    site.reprocess(7, 8)
    return site


@pytest.fixture
def one(one_built, tmp_path):
    return one_built.copied_to(tmp_path)


@pytest.fixture(scope="module")
def customized(tmp_path_factory):
    site = Small(tmp_path_factory.mktemp("customized"), custom=CUSTOM)
    site.write(7, "phone,1,ann-id,anns-own", "phone,2,,anns-too", "phone,3,bob,bobs")
    site.write(9, "other,1,,others")
    site.reprocess()
    return site


STAYING = ["bobs-first", "bobs-next", "bobs-own", "others"]


def test_an_id_in_two_properties_needs_a_choice_which_is_stored(two):
    for ids in ({"devices": ["d1"]}, {}):
        with pytest.raises(BadInput, match=r"blog and shop.*--property ID, or --all-properties"):
            two.erase(*["1001"] * (not ids), **ids)
    with pytest.raises(BadInput, match="no property 'shpo'"):
        two.erase("1001", of="shpo")
    assert len(two.pages()) == 5

    two.erase("1001", of="shop")
    assert two.values(LIST) == [("anonymous", "d1", "shop"), ("user", "1001", "shop")]
    # Now only the other person has rows, and the same words must not take them.
    with pytest.raises(BadInput, match="several properties"):
        two.erase("1001")
    two.reprocess()
    assert two.pages() == ["blog-1001", "blog-d1", "shop-2002"]


def test_all_properties_takes_it_everywhere(two, capsys):
    two.erase("1001", of="")
    assert two.pages() == ["shop-2002"]
    assert ("user", "1001", "") in two.values(LIST)
    assert "every property" in capsys.readouterr().out


def test_an_id_in_one_property_stays_that_propertys_however_often_it_is_given(two, capsys):
    for _ in range(2):
        two.erase("2002")
    assert "In: shop." in capsys.readouterr().out
    two.write(9, "d2,1,2002,blog-2002", of="blog")
    two.write(9, "d2,1,2002,shop-again", of="shop")
    two.run()
    assert two.values("select page from mart where user_id = '2002'") == ["blog-2002"]


def test_the_erased_stay_out_of_a_property_that_is_renamed(two):
    two.erase("1001", of="shop")
    two.properties["store"] = two.properties.pop("shop")
    two.do_as_status_says()
    assert two.values("select property_id, page from mart") == [
        ("blog", "blog-1001"), ("blog", "blog-d1"), ("store", "shop-2002"),
    ]  # fmt: skip


def test_whoever_else_signs_in_on_the_device_stays_and_no_byte_of_her_rows_does(one, tmp_path):
    assert len(one.files_with("anns-")) == 3
    one.erase("ann-id")
    assert one.pages() == one.pages(one.copy) == STAYING
    assert one.files_with("anns-") == []
    # Both are the list, which keeps her out of later loads.
    assert one.files_with("ann-id") == ["w.duckdb", "w.duckdb.work/erased.parquet"]
    assert one.values(LIST) == [("anonymous", "tablet", "default"), ("user", "ann-id", "default")]
    assert one.status().is_up_to_date

    one.values(f"copy main_ops.ops_erasures to '{tmp_path}/list.csv'")
    anew = one.copied_to(tmp_path.with_name(f"{tmp_path.name}-anew"))
    anew.file.unlink()
    anew.erase(file=tmp_path / "list.csv")
    anew.reprocess()
    assert anew.pages() == anew.pages(anew.copy) == STAYING


def test_a_device_goes_with_all_who_used_it(one):
    one.erase(devices=["tablet"])
    assert one.pages() == ["others"]


@pytest.mark.parametrize(
    "step", [(Run, "build"), (DuckDBWarehouse, "scrub"), (DuckDBWarehouse, "_share")], ids=str
)
def test_wherever_it_is_killed_the_next_daily_run_finishes_it(one, step):
    (one.folder / f"default/{day(7)}.csv").unlink()
    dead = patch.object(DuckDBWarehouse, "share")  # A killed process runs no `finally`.
    with dead, patch.object(*step, side_effect=SystemExit), pytest.raises(SystemExit):
        one.erase("ann-id")
    assert one.files_with("anns-")
    assert not one.status().is_up_to_date

    one.run()
    assert one.pages() == one.pages(one.copy) == STAYING
    assert one.files_with("anns-") == []
    assert one.status().is_up_to_date


def test_a_blocking_test_that_stops_it_says_so_and_the_same_command_finishes_it(one):
    one.write(6, "phone,1,,anns-phone", "phone,1,ann-id,twice", "a,1,,twice", "b,1,,twice")
    one.run()
    with pytest.raises(LatehitsError, match=r"(?s)page_once.*still hold the ids"):
        one.erase("ann-id", test_levels={"page_once": "block"})
    assert not one.status().is_up_to_date
    one.erase("ann-id")
    assert one.pages(one.copy) == [*STAYING, "twice", "twice"]
    assert one.files_with("anns-") == []


def test_removed_models_lose_her_too_and_a_table_that_cannot_stops_success(customized, tmp_path):
    site = customized.copied_to(tmp_path)
    site.custom = {}
    with pytest.raises(LatehitsError, match=r"NOT finished.* still in main\.renamed\. "):
        site.erase("ann-id")
    assert not site.status().is_up_to_date

    site.values("drop table renamed")
    site.erase("ann-id")
    for table in ("who", "main_crm.apart", "merged", "trailing_days"):
        assert site.values(f"select page from {table}", site.copy) == ["bobs", "others"], table
    assert site.files_with("anns-") == []
    assert site.status().is_up_to_date


def test_so_do_a_merged_table_and_one_whose_reach_was_longer(customized, tmp_path):
    site = customized.copied_to(tmp_path)
    site.custom["trailing_days.sql"] = WINDOW + FROM_STAGING
    site.erase("ann-id")
    assert site.files_with("anns-") == []
    assert site.values("select page from merged") == ["bobs", "others"]
