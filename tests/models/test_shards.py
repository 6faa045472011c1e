"""Which files staging reads, for which property, and what it does when they change or break."""

import shutil

import pyarrow as pa
import pytest

from latehits.cli.building import run_daily
from latehits.cli.undo import run_undo
from latehits.demo.schema import EXPORT_SCHEMA
from latehits.errors import LatehitsError
from latehits.run.status import status_of
from tests.models.building import at, copy_of, on, planned, staging_of, values
from tests.support.events import (
    SCHEMA_2020,
    SCHEMA_2023,
    item,
    older_schema,
    page_view,
    purchase,
    write_shard,
)
from tests.support.site import Site

_GEO = EXPORT_SCHEMA.get_field_index("geo")
NEXT_YEARS_SCHEMA = EXPORT_SCHEMA.set(
    _GEO, pa.field("geo", pa.struct([("planet", pa.string()), *EXPORT_SCHEMA[_GEO].type]))
).append(pa.field("novelty", pa.string()))

# day: how its shard is saved, and the values of the fields that not every vintage has
TODAY = ("list", 3, 1, "Oslo")
VINTAGES = {
    1: ({}, TODAY),
    2: ({"schema": SCHEMA_2020}, (None, None, 0, "Oslo")),
    3: ({"schema": SCHEMA_2023}, ("list", None, 0, "Oslo")),
    4: ({"schema": NEXT_YEARS_SCHEMA}, TODAY),
    5: ({"schema": older_schema(without=["geo.city"])}, ("list", 3, 1, None)),
    6: ({"files": 3}, TODAY),
    7: ({"format": "json"}, TODAY),
    8: ({"format": "json.gz", "files": 3, "schema": SCHEMA_2020}, (None, None, 0, "Oslo")),
    9: ({"format": "json.gz"}, TODAY),
}
KINDS = {10: ("daily", "fresh", "intraday"), 11: ("fresh", "intraday"), 12: ("intraday",)}
# day: the name that its file gets, of the format before it
RENAMED = {
    1: ("parquet", "events_20240301.parquet/part-00000.parquet"),
    2: ("parquet", "event_date=2024-03-02/20991231.snappy.parquet"),
    3: ("parquet", "events_20240303"),
    7: ("json", "events_20240307.json.gz"),
    9: ("json.gz", "events_20240309/000000000000"),
}
EMPTY = {13: "parquet", 14: "json", 15: "json.gz"}
UNRELATED = [
    "events_20240301_backup.parquet",
    "events_20240301.parquet.tmp",
    "events_20240301 (copy).json",
    "old_events_20240301.parquet",
    "users_20240301.parquet",
    "pseudonymous_users_20240301.json",
    ".events_20240301.json",
    "notes.txt",
]
LAST_DAY = on(15)


def visit(day):
    """Two events, the same for every property."""
    columns = {"collected_traffic_source": {"manual_source": "list"}, "batch_page_id": 3}
    items = [item("mug", 2.5, params={"size": 3})]
    return [
        page_view(at(day), session=day),
        purchase(at(day), f"T{day}", 2.5, session=day, items=items, columns=columns),
    ]


def settings(folder):
    second = {"id": "0042", "export": folder / "second [eu]*", "start_date": on(2)}
    return {"properties": [{"id": "first"}, {**second, "timezone": "Asia/Tokyo"}]}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shards")
    site = Site(folder, ga4=settings(folder))
    for day, (options, _) in VINTAGES.items():
        write_shard(site.export, on(day), visit(day), **options)
    for day, (file_format, name) in RENAMED.items():
        aside = (site.export / f"events_202403{day:02}.{file_format}").rename(folder / "aside")
        (site.export / name).parent.mkdir(exist_ok=True)
        aside.rename(site.export / name)
    for day, kinds in KINDS.items():
        for kind in kinds:
            write_shard(site.export, on(day), [page_view(at(day), f"/{kind}", session=day)], kind)
    for day, file_format in EMPTY.items():
        write_shard(site.export, on(day), [], format=file_format)
    for name in UNRELATED:
        (site.export / name).write_text("not a shard")
    write_shard(site.export / "archive", on(13), visit(13))
    for day in (1, 2, 3):
        rows = [{**row, "user_id": "ada"} for row in visit(day)]
        write_shard(folder / "second [eu]*", on(day), rows)
    site.reprocess(on(1), LAST_DAY)
    return site


@pytest.fixture
def site(loaded, tmp_path):
    return copy_of(loaded, tmp_path, ga4=settings(tmp_path))


def events_by_day(site, property_id):
    return dict(
        values(
            site,
            "select day(event_date), count(*) from stg_ga4__events"
            f" where property_id = '{property_id}' group by 1",
        )
    )


def pages_of_kinds(site):
    return values(
        site,
        f"select page_path from fct_pageviews where event_date >= '{on(10)}' order by event_at",
    )


def test_only_shards_are_read_and_an_empty_one_is_no_error(loaded):
    assert events_by_day(loaded, "first") == dict.fromkeys(VINTAGES, 2) | dict.fromkeys(KINDS, 1)


def test_formats_and_vintages_mix_and_a_missing_field_is_null(loaded):
    assert values(
        loaded,
        "select stream_id, country, purchase_revenue_usd,"
        " collected_source, batch_page_id, len(item_params), city"
        " from stg_ga4__events as events join stg_ga4__event_items using (event_key)"
        " where events.property_id = 'first' order by events.event_date",
    ) == [("1001", "Norway", 2.5, *varying) for _, varying in VINTAGES.values()]


def test_a_day_takes_daily_else_fresh_else_intraday(loaded):
    assert pages_of_kinds(loaded) == ["/daily", "/fresh", "/intraday"]


def test_a_property_starts_at_its_own_date(loaded):
    assert events_by_day(loaded, "0042") == {2: 2, 3: 2}


def test_properties_share_no_session_transaction_or_user(loaded):
    assert values(
        loaded,
        "select property_id, stitched_user_id, transactions from fct_sessions"
        f" where session_date = '{on(2)}' order by 1",
    ) == [("0042", "ada", 1), ("first", None, 1)]
    assert values(loaded, "select property_id, revenue_usd from dim_users order by 1") == [
        ("0042", 5),
        ("first", 22.5),
    ]


def test_loaded_rows_outlive_their_shard_but_follow_a_restated_one_until_it_is_undone(site, loaded):
    (site.folder / "second [eu]*" / "events_20240302.parquet").unlink()
    shutil.rmtree(site.export / "event_date=2024-03-02")
    write_shard(site.export, on(2), [*visit(2), page_view(at(2), "/late", session=2)])
    (site.export / "events_20240303").unlink()
    write_shard(site.export, on(4), [])
    (site.export / "events_20240310.parquet").unlink()
    write_shard(site.export, on(12), [page_view(at(12), "/daily", session=12)])
    site.reprocess(on(1), LAST_DAY)

    assert events_by_day(site, "0042") == {2: 2, 3: 2}
    first = events_by_day(site, "first")
    assert [first.get(day) for day in (2, 3, 4)] == [3, 2, None]
    assert pages_of_kinds(site) == ["/daily", "/fresh", "/daily"]
    assert values(site, "select revenue_usd from dim_users order by property_id") == [5, 20]

    run_undo(site.pipeline(), None, yes=True)
    assert site.tables() == loaded.tables()


def test_damaged_days_are_named_and_keep_their_rows_while_the_others_load(site):
    before = events_by_day(site, "first")
    emptied, cut = site.export / RENAMED[7][1], site.export / "events_20240308-000000000001.json.gz"
    emptied.write_bytes(b"")
    cut.write_bytes(cut.read_bytes()[:-100])
    # A gap in the parts of a loaded day is no fault: its rows have expired, and stay.
    (site.export / "events_20240306-000000000000.parquet").unlink()
    [unloaded] = write_shard(site.export, on(15), visit(15), format="json.gz")
    unloaded.write_bytes(unloaded.read_bytes()[:-100])
    write_shard(site.export, on(14), visit(14), format="json")
    named = [str(emptied), str(cut), str(unloaded)]

    with pytest.raises(LatehitsError, match=unloaded.name):
        site.reprocess(on(14), on(15))
    assert events_by_day(site, "first") == before

    with pytest.raises(LatehitsError) as raised:
        run_daily(staging_of(site.pipeline()), LAST_DAY)

    status = status_of(site.pipeline())
    assert [name for name in named if name not in str(raised.value)] == []
    assert [fault for fault in status.faults if fault not in str(raised.value)] == []
    assert status.days_in("unreadable") == [on(7), on(8), on(15)]
    assert not status.is_up_to_date
    assert events_by_day(site, "first") == before | {14: 2}

    emptied.write_text("\n")  # As the message says to empty a day on purpose.
    assert list(planned(site, 7, 7, only_outstanding=True).shards) == [("first", on(7))]
